"""The examples that need only the `dev` extra, at tiny budgets. `make examples` runs all, whole."""

import importlib
import re

import numpy as np
import pytest
import torch

import gridwar_env as gw
from examples import batched_search, level_replay, self_play_ppo
from tests.boards import drawn

TINY = {
    "maskable_ppo": {"minutes": 0.001},
    "recurrent_ppo": {"updates": 1},
    "start_positions": {"steps": 1},
    "parallel_ppo": {"updates": 1},
    "team_ppo": {"steps": 1},
    "clone_from_dataset": {"bot": "greedy", "episodes": 2, "epochs": 1},
}


@pytest.mark.parametrize("name", TINY)
def test_an_example_trains_and_its_agent_plays(name, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    example, path = importlib.import_module(f"examples.{name}"), str(tmp_path / "policy.zip")
    with torch.random.fork_rng():
        example.main(games=2, path=path, **TINY[name])
    score = re.search(r"[Aa]gainst .*?: ([\d.]+)%", capsys.readouterr().out)[1]
    assert float(score) in (0, 25, 50, 75, 100)  # of two games
    fog = "blind" if name == "recurrent_ppo" else None
    assert gw.match(example.Agent(path), "greedy", games=2, max_rounds=2, fog=fog).forfeits == {}


@pytest.mark.filterwarnings("ignore::FutureWarning")  # torch's exporter warns of its own code
def test_the_self_play_example_exports_a_network_that_plays(tmp_path, capsys):
    with torch.random.fork_rng():
        self_play_ppo.main(minutes=1e-4, games=2, path=str(path := tmp_path / "net.onnx"))
    assert (
        f"Against greedy: {gw.match(path, 'greedy', games=2).score:.1%}" in capsys.readouterr().out
    )


def test_a_self_play_advantage_changes_sign_only_with_the_mover():
    players, rewards = torch.tensor([[0], [0], [1], [1], [0]]), torch.tensor([[0.0], [0], [0], [1]])
    found = self_play_ppo.advantages_of(rewards, rewards > 0, players, torch.zeros(5, 1))
    assert found.sign().flatten().tolist() == [-1, -1, 1, 1]


def test_the_search_finds_a_capture_from_either_seat_and_plays_whole_games(capsys):
    games = gw.GameBatch.of([drawn("[x9] o1 \n x. o."), drawn("x1 [o9] \n x. o.")])
    assert batched_search.search(games, worlds=2, moves=2, seed=0).tolist() == [2, 2]
    batched_search.main(games=2, worlds=1, moves=1)
    score, wins, draws, losses = map(float, re.findall(r"[\d.]+", capsys.readouterr().out))
    assert (wins + draws + losses, score) == (2, 50 * wins + 25 * draws)


def test_level_replay_prefers_the_unseen_and_then_the_surprising(capsys):
    replay = level_replay.Replay(4, is_uniform=False, seed=0)
    replay.update(np.array([0, 0, 1, 2]), np.array([0.1, -0.1, -5.0, 0.5]))
    assert set(replay.draw(20)) == {3}
    replay.update(np.array([3]), np.array([0.0]))
    assert np.bincount(replay.draw(1000)).argmax() == 1
    with torch.random.fork_rng():
        level_replay.main(updates=1, runs=1, games=2)
    assert capsys.readouterr().out.endswith("too_few_runs\n")
