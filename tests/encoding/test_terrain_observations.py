"""The observations "planes" and "local-v1", against the manual's tables."""

import gymnasium
import numpy as np
import pytest
import torch

import gridwar_env as gw
from gridwar_env.game.games import grids_of
from gridwar_env.sb3 import ActiveCellExtractor
from tests.boards import WIDE_RANGES
from tests.sim.envs import KINDS, AnyEnv

WINDOW = [(r, c) for r in range(-3, 4) for c in range(-3, 4) if abs(r) + abs(c) <= 3]


def positions(size, **rules):
    games = gw.GameBatch(12, seed=0, size=size, terrain=0.3, **WIDE_RANGES | rules)
    games.play_out("random", moves=8 * games.owner[0].size)
    return [game for game in games if not game.over]


def bounded(values):
    return np.where(
        abs(values) <= 2, values, np.sign(values) * (4 - 4 / np.maximum(abs(values), 2))
    )


def rule_values(rules):
    rates = rules.defender_strength, rules.reinforcement
    return [rules.attacker_break, rules.defender_break, *(rate / (1 + rate) for rate in rates)]


def captured_cells(game):
    marks = np.zeros(game.shape)
    for direction in game.legal_directions():
        (after := game.copy()).move(direction, advance=False)
        marks += (after.owner != game.owner) & game.visible
    return marks


@pytest.mark.parametrize("size", [(3, 5), (6, 12), 8, (9, 17), (11, 8)])
@pytest.mark.parametrize("fog", [None, 1, "blind"])
def test_the_planes_hold_what_the_manual_says(size, fog):
    for game in positions(size, fog=fog):
        own, active = game.owner == game.player, np.zeros(game.shape)
        active[game.active] = 1
        units = bounded(np.sqrt(game.units * game.visible / game.rules.reinforcement) / 2)
        nearness = (game.owner >= 0) / np.maximum(grids_of(game, "front_distance")[0], 1)
        planes = [own, units * own, units * ~own, game.supplied, game.pending, active, game.visible]
        planes += [game.round / 100, *(game.terrain == kind for kind in (1, 2, 3)), nearness]
        planes += [captured_cells(game), *rule_values(game.rules)]
        expected = np.array(np.broadcast_arrays(*planes))[..., :: 1 - 2 * game.player]
        np.testing.assert_allclose(gw.observe(game, "planes")[0], expected, rtol=1e-5)


def test_local_v1_is_local_within_bounds_and_then_the_terrain_and_the_rules():
    for game in positions(6):
        seen, padded = gw.observe(game, "local-v1")[0], np.pad(game.terrain, 3)
        row, col = np.add(game.active, 3)
        kinds = np.array([padded[row + r, col + c * (1 - 2 * game.player)] for r, c in WINDOW])
        assert (seen[232:307].reshape(25, 3) == (kinds[:, None] == [1, 2, 3])).all()
        assert not seen[:175].reshape(25, 7)[kinds == 1].any()
        assert seen[307:] == pytest.approx(rule_values(game.rules))
    game = gw.Game(seed=0, map="x900 o\nx900 o2")
    new, old = (gw.observe(game, kind)[0] for kind in ("local-v1", "local"))
    assert new[:232] == pytest.approx(bounded(old))


@pytest.mark.parametrize("kind", ["planes", "local-v1"])
def test_the_bounds_are_true_and_tight(kind):
    env = gw.BatchEnv(64, observation=kind, map="x1e12 o1e12\nx1e12 o1e9", reinforcement=0.01)
    space, seen = env.single_observation_space, [env.reset(seed=0).observation]
    seen += [env.step(np.arange(64) * step % 5).observation for step in range(30)]
    assert all(map(space.contains, np.concatenate(seen)))
    assert np.max(seen) == pytest.approx(space.high.max(), abs=1e-5)
    assert (space.low < space.high).all()


@pytest.mark.parametrize("kind", KINDS)
def test_a_released_observation_refuses_terrain_and_names_those_that_show_it(kind):
    hilly = gw.Game(seed=0, map="mountain_pass")
    for options in ({"terrain": 0.01}, {"map": "twin_cities"}, {"start": hilly}):
        with pytest.raises(ValueError, match="cannot show terrain: use observation='planes'"):
            AnyEnv(kind, observation="board", **options)
        AnyEnv(kind, **options).reset()
    with pytest.raises(ValueError, match="cannot show terrain"):
        AnyEnv(kind, observation="board").reset(options={"start": hilly})


def test_so_does_observe_when_one_game_of_a_batch_has_terrain():
    games = gw.GameBatch.of([gw.Game(), gw.Game(map="mountain_pass")])
    with pytest.raises(ValueError, match="'local' cannot show terrain"):
        games.observe("local")
    assert games[:1].observe("local")[0].shape == (1, 232)


def test_the_extractor_reads_the_cells_round_the_active_one():
    def features(col):
        units = np.zeros((7, 12))
        units[3, col : col + 2] = 9, 4
        owner = np.tile(np.arange(12) > col, (7, 1))
        return extractor(
            torch.tensor(gw.observe(gw.Game.from_position(owner, units, (3, col)), "planes")[0])[
                None
            ]
        )[0]

    extractor = ActiveCellExtractor(gymnasium.make("GridWar-v1", size=(7, 12)).observation_space)
    left, right, local = features(3), features(7), extractor.features_dim - 11
    assert left[:4].tolist() == [0, 4, 0, 0]  # the capture to the right
    assert left[:local].tolist() == right[:local].tolist()
    assert left[local:].tolist() != right[local:].tolist()
    with pytest.raises(ValueError, match="reads observation='planes'"):
        ActiveCellExtractor(gymnasium.make("GridWar-v0").observation_space)
