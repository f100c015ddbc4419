"""Stored samples of the formats that are only written, or that no other test opens."""

import csv
import json
import shutil

import minari
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.game.rules import Rules
from tests.evaluation.results import SMALL, untimed
from tests.paths import FORMATS


def assert_extends(written, stored):
    """A file may gain keys or last columns under one version, and loses none."""
    if stored.suffix == ".csv":
        assert written.read_text().startswith(stored.read_text().splitlines()[0])
    else:
        new, old = (json.loads(path.read_text()) for path in (written, stored))
        assert (new["version"], new.keys() >= old.keys()) == (old["version"], True)


def test_a_stored_map_opens():
    game = gw.Game(seed=0, map=FORMATS / "map-v1.txt")
    assert (game.owner[1].tolist(), game.units[1].tolist()) == ([0, 0, 0, 1], [1, 2.5, 3, 5])


def test_a_stored_match_follows_from_its_records(tmp_path):
    records = shutil.copy(FORMATS / "match-v1" / "records.jsonl", tmp_path)
    result = gw.match("greedy", "random", games=4, records=records, **SMALL)
    stored = json.loads((FORMATS / "match-v1" / "match.json").read_text())
    assert result.new_games == 0
    found = json.loads(json.dumps(untimed(result)))
    stored["rules"] = Rules().rule_options() | stored["rules"]
    changed = [key for key, value in untimed(stored).items() if found[key] != value]
    assert changed == ["score_interval", "contrast_interval"]  # the method is another


def test_a_stored_sweep_follows_from_its_records(tmp_path):
    shutil.copy((stored := FORMATS / "sweep-v1") / "records.jsonl", tmp_path)
    gw.sweep("allocator", {"cap": [4, 8]}, out=tmp_path, games=4, **SMALL)
    assert (tmp_path / "records.jsonl").read_bytes() == (stored / "records.jsonl").read_bytes()
    new, old = (
        csv.DictReader((each / "sweep.csv").read_text().splitlines()) for each in (tmp_path, stored)
    )
    interval = {"score_low": None, "score_high": None}
    assert [row | interval for row in new] == [row | interval for row in old]
    assert_extends(tmp_path / "sweep.json", stored / "sweep.json")


def test_a_leaderboards_files_keep_their_fields(tmp_path):
    gw.leaderboard({"hold": "hold"}, out=tmp_path, games=2, **SMALL)
    assert_extends(tmp_path / "leaderboard.json", FORMATS / "leaderboard-v1" / "leaderboard.json")
    new, old = (path / "leaderboard.csv" for path in (tmp_path, FORMATS / "leaderboard-v1"))
    assert new.read_text().partition("against")[0] == old.read_text().partition("against")[0]


def test_a_runs_files_keep_their_fields(tmp_path, capsys):
    small = "--size 3 --hidden 8 --num-envs 4 --rollout-steps 8 --eval-games 2 --steps 32"
    main(
        ["train", "--method=ppo", f"--out={tmp_path}", *small.split(), "--report", "hold", "--json"]
    )
    (tmp_path / "train.json").write_text(capsys.readouterr().out)
    for stored in (*(FORMATS / "train-v1").iterdir(), FORMATS / "run-v1" / "curve.csv"):
        assert_extends(tmp_path / stored.name, stored)


@pytest.mark.parametrize("stored", sorted(FORMATS.glob("dataset-*")), ids=lambda path: path.name)
def test_a_stored_dataset_opens_and_its_env_repeats_it(stored, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    shutil.copytree(stored, tmp_path / stored.name)
    dataset = minari.load_dataset(stored.name)
    (episode,), (about,) = dataset, dataset.storage.get_episode_metadata([0])
    env = dataset.recover_environment()
    first = env.reset(seed=int(about["seed"]))[0]
    seen, rewards, ends, *_ = zip(*map(env.step, episode.actions), strict=True)
    assert np.stack([first, *seen]) == pytest.approx(episode.observations)
    assert (rewards, ends) == (pytest.approx(episode.rewards), tuple(episode.terminations))
