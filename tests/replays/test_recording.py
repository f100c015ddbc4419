import json
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import gridwar_env as gw
from gridwar_env.sb3 import GridWarVecEnv
from tests.boards import snapshot
from tests.evaluation.results import AGENTS

OPTIONS = {"size": 3, "max_rounds": 6, "fractions": (0.5, 1.0)}


def replays_in(folder):
    return {path.stem: gw.Replay.load(path) for path in sorted(folder.iterdir())}


def test_the_aec_env_saves_each_game_with_masked_actions_as_holds(tmp_path):
    env, chance, ends = gw.env(replays=tmp_path, **OPTIONS), np.random.default_rng(0), []
    for seed in (1, None):
        env.reset(seed)
        for _ in env.agent_iter():
            env.step(None if env.last()[2] else chance.integers(9))
        ends.append(env.game)
    saved = replays_in(tmp_path).values()
    assert [snapshot(replay.game()) for replay in saved] == list(map(snapshot, ends))


@pytest.mark.parametrize(
    "opponent", ["greedy", "champion", f"{AGENTS}:Wrapped", lambda _, masks: masks[:, 0] * 0]
)
def test_a_single_agent_env_records_every_kind_of_opponent(tmp_path, opponent):
    env = gymnasium.make("GridWar-v0", opponent=opponent, replays=tmp_path, **OPTIONS)
    _, info = env.reset(seed=0)
    env.action_space.seed(0)
    terminated = False
    while not terminated:
        _, _, terminated, _, info = env.step(env.action_space.sample())
    ((name, replay),) = replays_in(tmp_path).items()
    assert snapshot(replay.game()) == snapshot(env.unwrapped.game)
    assert name == f"000001-{('draw', 'win', 'loss')[info['outcome']]}"
    assert replay.names[info["seat"]] == "learner"


@pytest.mark.parametrize("kind", ["vector", "sb3", "batch"])
def test_a_batched_env_saves_one_replay_for_each_game_that_ends(tmp_path, kind):
    make = {
        "vector": lambda *count, **options: gymnasium.make_vec("GridWar-v0", *count, **options),
        "sb3": GridWarVecEnv,
        "batch": gw.BatchEnv,
    }[kind]
    env, chance, ended = make(4, replays=tmp_path, **OPTIONS), np.random.default_rng(0), 0
    env.reset()
    for _ in range(130):
        result = env.step(chance.integers(9, size=4))
        ended += (result.terminated if kind == "batch" else result[2]).sum()
    assert [replay.game().over for replay in replays_in(tmp_path).values()] == [True] * ended
    assert ended >= 8


def test_a_game_that_is_cut_short_is_saved_once_and_no_file_is_replaced(tmp_path):
    envs = [gw.env(replays=tmp_path), gw.env(replays=tmp_path)]
    for steps, env in enumerate(envs, 1):
        env.reset()
        env.reset()
        for _ in range(steps):
            env.step(0)
    envs[0].reset()
    for env in envs * 2:
        env.close()
    lengths = {name: len(replay) for name, replay in replays_in(tmp_path).items()}
    assert lengths == {"000001-unfinished": 1, "000002-unfinished": 2}


@pytest.mark.parametrize("workers", [1, 2])
def test_a_match_saves_its_games_by_outcome_and_plays_the_same(tmp_path, workers):
    options = {"games": 10, "size": 4, "seed": 2}
    plain = gw.match("greedy", "rush", **options)
    result = gw.match("greedy", "rush", replays=tmp_path, workers=workers, **options)
    assert (result.by_seat, result.rounds) == (plain.by_seat, plain.rounds)
    saved = replays_in(tmp_path)
    assert sorted(replay.game().round for replay in saved.values()) == [
        rounds for rounds, count in plain.rounds.items() for _ in range(count)
    ]
    for name, replay in saved.items():
        assert name.endswith("win") == (replay.game().winner == replay.names.index("greedy"))


def test_a_forfeit_is_saved_up_to_its_last_move(tmp_path):
    gw.match(f"{AGENTS}:Faulty:fault=raises", "hold", games=2, max_rounds=2, replays=tmp_path)
    losses = [replay for name, replay in replays_in(tmp_path).items() if "loss" in name]
    assert losses
    for replay in losses:
        assert ("A forfeit" in replay.note, "KeyError" in replay.note) == (True, True)
        assert replay._recording.forfeit == 1 - (seat := replay.names.index("hold"))
        assert replay._recording.versions[seat] == "hold-v0"


def test_a_usual_start_is_stored_as_its_seed(tmp_path):
    gw.match("hold", "hold", games=2, size=3, max_rounds=1, replays=tmp_path)
    stored = json.loads(min(tmp_path.iterdir()).read_text())
    assert (stored["position"], stored["moves"]) == (None, "H" * 9)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"replays": True}, "must be a path"),
        ({"replays": __file__}, "is a file"),
        ({"size": 100, "max_rounds": 501}, "max_rounds is at most 500"),
        ({"num_envs": 20_000}, "at most 10,485 games on 8x8"),
    ],
)
def test_what_cannot_be_recorded_is_refused(tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        gw.BatchEnv(**{"num_envs": 1, "replays": tmp_path} | options)


def test_a_failed_write_asks_for_a_reset_which_saves_the_games(tmp_path):
    env = gw.BatchEnv(3, size=2, max_rounds=1, replays=(folder := tmp_path / "games"))
    env.reset(seed=0)
    for _ in range(3):
        env.step([0] * 3)
    folder.rmdir()
    folder.touch()
    with pytest.raises(FileExistsError):
        env.step([0] * 3)
    with pytest.raises(ResetNeeded, match="the last step or reset failed"):
        env.step([0] * 3)
    folder.unlink()
    env.reset()
    assert [len(replay) for replay in replays_in(folder).values()] == [4, 4, 4]


def test_a_copy_of_a_recorded_game_has_no_move_log(tmp_path):
    env = gw.env(replays=tmp_path)
    env.reset(seed=0)
    assert pickle.dumps(env.game) == pickle.dumps(env.game.copy())
    assert len(pickle.dumps(env.game)) < 5000


def test_an_env_whose_reset_failed_takes_no_step(tmp_path):
    env = gw.env(replays=(folder := tmp_path / "games"))
    env.reset(seed=0)
    env.step(0)
    folder.rmdir()
    folder.touch()
    with pytest.raises(FileExistsError):
        env.reset()
    with pytest.raises(ResetNeeded):
        env.step(0)
