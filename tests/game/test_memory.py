import copy
import json
import pickle

import gymnasium
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.game.games import believed_units, headers_of, minds_of
from gridwar_env.game.tracker import NEARBY_SHARE
from tests.boards import WIDE_RANGES, drawn, future, snapshot
from tests.paths import FORMATS

RIGHT, LEFT = gw.Direction.RIGHT, gw.Direction.LEFT


def remembered(game):
    return game.events, game.belief.tolist()


def played(count=8, moves=150, fog="blind", **rules):
    games = gw.GameBatch(count, 0, fog=fog, **rules)
    games.play_out("greedy:memory=true", moves=moves)
    return games


@pytest.mark.parametrize("fog", ["blind", 1])
def test_the_events_are_the_turns_from_the_players_own_last_move_on(fog):
    game, chance = (
        gw.Game(seed=3, max_rounds=12, fog=fog, map="x o x o o\nx o x x o\nx x ^ o o"),
        np.random.default_rng(0),
    )
    expected, kinds = [[], []], set()
    while not game.over:
        player, cell, owner, units = game.player, game.active, game.owner, game.units
        if player is None:
            cell = tuple(chance.choice(np.argwhere(game.pending)).tolist())
            game.activate(cell)
            for own in expected if not units[cell] else ():
                own.append((cell, owner[cell], True, None, False, 0))
            continue
        assert [(*each[:5], pytest.approx(each.before)) for each in game.events] == expected[player]
        kinds |= {(each.skipped, bool(each.target), each.captured) for each in game.events}
        way = chance.choice(game.legal_directions())
        target = tuple(np.add(cell, [(0, 0), (-1, 0), (0, 1), (1, 0), (0, -1)][way]).tolist())
        game.move(way, advance=False)
        expected[player] = []
        for witness, own in enumerate(expected):
            fight = (
                target,
                game.owner[target] == player,
                units[cell if witness == player else target],
            )
            own.append(
                (cell, player, False, *(fight if owner[target] != player else (None, False, 0)))
            )
    assert len(kinds) == 4


def test_a_batch_pads_the_events_and_the_observation_marks_them():
    games = played(30)
    events, (seen, _) = games.events, games.observe("events")
    np.testing.assert_array_equal(seen[:, :17], games.observe()[0])
    for number, game in enumerate(games):
        own, planes = game.events, seen[number, 17:, :, :: 1 - 2 * game.player]
        assert events.cell[number].tolist() == [list(each.cell) for each in own] + [[-1, -1]] * (
            events.length.max() - len(own)
        )
        assert planes[0][own[-1].cell] == 1
        assert {*map(tuple, np.argwhere(planes[0]))} == {each.cell for each in own}
        assert {*map(tuple, np.argwhere(planes[3]))} == {each.target for each in own} - {None}
        assert {*map(tuple, np.argwhere(planes[4]))} <= {e.target for e in own if e.captured}
    assert seen[:, 17 + 5].any()


def test_a_player_who_waits_long_keeps_the_latest_events():
    game = gw.Game.from_position([[0, 1, 0], [1, 1, 1]], [[0, 1, 0], [0, 0, 0]], (0, 1), fog=1)
    headers_of(game)["keeps_events"] = True
    turns = []
    for _ in range(40):
        turns.append(game.active)
        game.move(0)
    moves = [each.cell for each in game.events if not each.skipped]
    assert (len(game.events), moves) == (12, turns[-len(moves) :])


def test_without_fog_there_is_no_memory_and_no_larger_state():
    games = played(fog=None)
    assert games._states.shape[1] == 1760
    np.testing.assert_array_equal(games.belief, games.units)
    with pytest.raises(ValueError, match="only a game under fog records events"):
        _ = games[0].events
    with pytest.raises(ValueError, match="'events' needs fog"):
        gw.BatchEnv(2, observation="events")


@pytest.mark.parametrize("fog", ["blind", 1, 2])
def test_a_belief_has_the_true_board_and_the_seen_stacks_and_changes_no_game(fog):
    rules = {"size": (5, 9), "terrain": 0.2, **WIDE_RANGES}
    games, clear = (gw.GameBatch(40, 0, fog=each, **rules) for each in (fog, None))
    agent, ids = gw.make_agent("champion-v2"), np.arange(40)
    for _ in range(400):
        actions = agent.act_batch(clear, ids)
        for each in (games, clear):
            each.step(actions, agent.fractions)
        belief, is_seen = games.belief, games.visible
        assert (belief[is_seen] == games.units[is_seen]).all()
        assert (belief >= 0).all()
    np.testing.assert_array_equal(games.units, clear.units)
    for field in ("owned", "supplied", "supplied_cities"):
        assert (minds_of(games)[field] == headers_of(games)[field][:, None]).all()
    believed = games.replace(units=games.belief, fog=None)
    live = ~games.over
    assert (agent.act_batch(games, ids) == agent.act_batch(believed, ids))[live].mean() > 0.9


def test_a_won_fight_tells_the_size_of_the_loser():
    beliefs = []
    for defenders in (2, 5):
        game = drawn(f"x. [x9] o{defenders} \n x. x. o.", fog="blind")
        game.move(RIGHT, advance=False)
        beliefs.append(game.belief[1, 2])
    assert beliefs[1] - beliefs[0] == pytest.approx((0.6 - NEARBY_SHARE) * 3)
    held = drawn("x1 x9 [o5] o. \n x. x. o. o.", fog="blind")
    held.move(LEFT, advance=False)
    assert believed_units(held)[0, 0, 0, 2] == pytest.approx(held.units[0, 2])


def test_the_tracker_is_nearer_the_truth_than_a_guess_and_worlds_lie_around_it():
    games = played(200, 300)
    games = games[~games.over]
    guess = np.mean([games.determinize(seed).units for seed in range(30)], axis=0)
    assert abs(games.belief - games.units).mean() < 0.75 * abs(guess - games.units).mean()
    worlds = np.array([games.determinize(seed, memory=True).units for seed in range(200)])
    assert abs(worlds.mean(axis=0) - games.belief).mean() < 0.1 < worlds.std(axis=0).mean()


@pytest.mark.parametrize("name", ["greedy", "champion-v1", "champion", "expectimax:worlds=2"])
def test_an_agent_with_memory_beats_itself_without(name):
    mine = f"{name}{',' if ':' in name else ':'}memory=true"
    result = gw.match(
        mine, name, games=40, size=6, fog="blind", tiebreak="territory", max_rounds=25
    )
    assert result.score > 0.65
    assert "memory=true" in result.versions[0]
    assert "memory" not in result.versions[1]


def test_copies_pickles_and_batches_keep_the_memories():
    game = played()[3]
    mixed = gw.GameBatch.of([gw.Game(seed=0), game])
    (overwritten := gw.GameBatch(2, 0))[1] = game
    copies = game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game)), game.determinize(0)
    for each in (*copies, mixed[1], overwritten[1], mixed.replace(max_rounds=50)[1]):
        assert remembered(each) == remembered(game)
    assert (mixed.events.length[0], mixed[0]._states.size) == (0, 1760)
    mixed.play_out("greedy:memory=true")
    assert mixed.over.all()


def test_a_replay_from_mid_game_keeps_the_memories(tmp_path):
    game, agent = played()[3], gw.make_agent("greedy")
    start, moves = game.copy(), []
    for _ in range(120):
        game.move(*(moves := [*moves, agent.act(game)])[-1])
    gw.Replay(start, moves).save(path := tmp_path / "replay.json")
    for replay in (gw.Replay.load(path), gw.Replay.load(FORMATS / "replay-v3-memories.json")):
        assert [remembered(replay.game(step)) for step in (0, 120)] == [
            *map(remembered, (start, game))
        ]
    entry = json.loads(path.read_text())
    entry["memories"][0]["events"][0][0] = [8, 0]
    path.write_text(json.dumps(entry))
    with pytest.raises(ValueError, match="an event's cell row must be"):
        gw.Replay.load(path)


def test_an_env_takes_a_start_with_fog_in_mid_run_and_keeps_its_memories():
    start, env = (
        played()[3],
        gymnasium.make("GridWar-v1", seat=played()[3].player, reward="outcome"),
    )
    env.reset(seed=0)
    env.step(0)
    env.reset(seed=0, options={"start": start})
    assert remembered(env.unwrapped.game) == remembered(start)
    env.step(0)
    assert env.unwrapped.game.events[0].cell == start.active


def test_the_parallel_env_shows_each_turn_of_the_last_round_and_none_of_the_next():
    env = gw.parallel_env(size=4, fog="blind", observation="events")
    seen, _ = env.reset(seed=0)
    assert not seen["player_0"]["observation"][17:].any()
    for _ in range(6):
        seen, *_ = env.step({agent: np.full(16, 2) for agent in env.agents})
        for own in seen.values():
            assert sorted(own["observation"][17].ravel() * 16) == list(range(1, 17))


def test_a_replace_that_changes_nothing_changes_no_later_belief():
    games = played()
    same = games.replace()
    for each in (games, same):
        each.play_out("greedy:memory=true", moves=100)
    np.testing.assert_array_equal(same.belief, games.belief)


def test_a_held_view_of_an_envs_games_follows_them_into_fog():
    (env := gw.BatchEnv(2)).reset(seed=0)
    held = env.games
    env.reset(seed=0, options={"start": played(2)})
    np.testing.assert_array_equal(held.belief, env.games.belief)
    assert (held.round > 1).all()


def test_replace_changes_only_what_it_is_given():
    games = played()
    new = games.replace(units=2 * games.units, fog=None, defender_strength=3)
    assert (new.units == 2 * games.units).all() & new.visible.all()
    assert (new[0].rules.defender_strength, future(new[0])[:5]) == (3, future(games[0])[:5])
    owner = games.owner
    owner[:, :, 0] = np.where(games.active[:, 1:] == 0, owner[:, :, 0], 1)
    cut = games.replace(owner=owner)
    assert not (cut.supplied & (cut.owner == 0))[games.active[:, 1] > 0].any()
    last = games.replace(pending=np.zeros_like(games.pending))
    last.step(np.zeros(8, int))
    assert (last.round == games.round + 1).all()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("units", np.ones((8, 8)), r"units must have the shape \(2, 8, 8\), not \(8, 8\)"),
        ("units", np.full((2, 8, 8), -1), r"from 0 to 1e\+12, but is -1 at \(0, 0\) in game 0"),
        ("units", np.full((2, 8, 8), np.nan), "but is nan"),
        ("units", np.zeros((2, 8, 8)), "above 0 in the active cell"),
        ("owner", np.full((2, 8, 8), 2), "owner must be 0 or 1"),
        ("pending", np.ones((2, 8, 8)), "false on a mountain and in the active cell"),
        ("fog", -3, "fog must be"),
        ("max_rounds", 1, "game 0 is past max_rounds=1"),
    ],
)
def test_replace_refuses_with_the_cause_and_leaves_the_batch(name, value, message):
    games = played(2)
    before = [(snapshot(game), remembered(game)) for game in games]
    with pytest.raises(ValueError, match=message):
        games.replace(**{name: value})
    assert [(snapshot(game), remembered(game)) for game in games] == before
