"""A limit on the size of files stands in for a full disk: a write fails part of the way in."""

import json
from contextlib import contextmanager

import pytest

import gridwar_env as gw
from gridwar_env.learn.run_folder import RunFolder
from tests.learn.runs import logged
from tests.paths import FORMATS

resource = pytest.importorskip("resource")
SMALL = "--size 4 --max-rounds 12"
PPO = "--method ppo --hidden 8 --num-envs 4 --rollout-steps 8"
TRAIN = f"train --out run {SMALL} {PPO} --eval-games 2 --report"


@contextmanager
def room_for(size):
    """Only around what has already been compiled, and prints to no file."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def refusal(gridwar, line, size):
    with room_for(size):
        status, _, errors = gridwar(line)
    assert (status, errors.count("\n")) == (2, 1)
    return errors.removesuffix(": File too large\n")


def test_a_run_keeps_its_checkpoint_and_policy_and_goes_on(gridwar, tmp_path):
    gridwar(f"{TRAIN} --steps 32")
    saved = contents(tmp_path / "run")
    del saved["config.toml"], saved["report.csv"]  # those of the earlier budget
    assert refusal(gridwar, "train --out run --resume --steps 64", 100).endswith("config.toml")
    assert "tensorboard" in refusal(gridwar, "train --out run --resume --steps 640", 1000)
    assert "step-000000000064" in refusal(gridwar, "train --out run --resume --steps 64", 3000)
    assert saved.items() <= contents(tmp_path / "run").items()
    assert gridwar("train --out run --resume --steps 96")[0] == 0
    assert RunFolder(tmp_path / "run").load_checkpoint()[1].steps == 96
    assert len(logged(tmp_path / "run", "time/fps")) == 3


def test_records_keep_their_games_and_go_on(gridwar, tmp_path):
    line = f"match greedy random {SMALL} --records games.jsonl --json --games"
    gridwar(f"{line} 4")
    saved = (tmp_path / "games.jsonl").read_bytes()
    assert refusal(gridwar, f"{line} 10", len(saved) + 100) == "gridwar: games.jsonl"
    assert json.loads(gridwar(f"{line} 10")[1])["new_games"] == 6
    assert (tmp_path / "games.jsonl").read_bytes().startswith(saved)


@pytest.mark.parametrize(
    ("line", "file"),
    [("sweep allocator cap=4", "sweep.png"), ("leaderboard roster.txt", "leaderboard.html")],
)
def test_a_folder_of_results_keeps_its_reports(gridwar, tmp_path, line, file):
    (tmp_path / "roster.txt").write_text("random")
    line += f" {SMALL} --games 2 --out out"
    gridwar(line)
    saved = contents(tmp_path / "out")
    assert refusal(gridwar, line, 10_000).endswith(file)
    assert contents(tmp_path / "out") == saved


def test_no_replay_is_left_half_written(gridwar, tmp_path):
    line = f"match greedy random {SMALL} --games 2 --replays games"
    gridwar(line)
    saved = contents(tmp_path / "games")
    assert refusal(gridwar, line, 100).endswith("000003-win.json")
    replay = gw.Replay.load(FORMATS / "replay-v1.json")
    with room_for(100), pytest.raises(OSError, match=r"File too large: .*000001-win\.json"):
        replay.save(tmp_path / "games" / "000001-win.json")
    assert contents(tmp_path / "games") == saved
