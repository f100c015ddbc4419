import shutil
from types import SimpleNamespace

import minari
import pytest

import gridwar_env as gw
from gridwar_env import datasets
from tests.evaluation.results import AGENTS

NAME = "gridwar/test-v0"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))


class Halver:
    def act(self, game):
        return gw.Move(game.legal_directions()[-1], 0.5)


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        (
            "champion",
            {"observation": "local", "reward": "shaped", "opponent": ["greedy", "random"]},
        ),
        (Halver(), {"fractions": (1.0, 0.5), "fog": 1, "reward_parts": True}),
        ("champion-v2", {}),
    ],
)
def test_a_dataset_loads_in_minari_and_its_episodes_replay(tmp_path, agent, options):
    (file := tmp_path / "map.txt").write_text("x x1.25 o\nx x o3\nx o o")
    gw.record_dataset(NAME, agent, games=4, map=file, max_rounds=9, **options)
    file.unlink()
    dataset = minari.load_dataset(NAME)
    env = dataset.recover_environment(strict=True)
    metadata = dataset.storage.get_episode_metadata(range(4))
    assert len(dataset) == 4
    for episode, about in zip(dataset, metadata, strict=True):
        observation, info = env.reset(seed=int(about["seed"]))
        for step, action in enumerate(episode.actions):
            assert (observation == episode.observations[step]).all()
            assert (info["action_mask"] == episode.infos["action_mask"][step]).all()
            observation, reward, ended, _, info = env.step(action)
            assert (reward, ended) == (episode.rewards[step], episode.terminations[step])
        assert (ended, (observation == episode.observations[-1]).all()) == (True, True)


def test_the_actions_are_the_agents_own():
    dataset = gw.record_dataset(NAME, "champion", games=6, size=5, opponent="hold")
    assert {each.infos["seat"][0] for each in dataset} == {0, 1}
    assert [each.infos["outcome"][-1] for each in dataset] == [1] * 6


@pytest.mark.parametrize(
    ("name", "agent", "options", "cause"),
    [
        (NAME, Halver(), {}, "it sends 0.5 of a stack"),
        (NAME, f"{AGENTS}:Faulty:fault=raises", {"seat": 1}, "KeyError"),
        (NAME, "hold", {"opponent": Halver()}, "name the opponent"),
        (NAME, "hold", {"max_episode_steps": 3}, "unknown option"),
        ("../up-v0", "hold", {}, "a dataset's id is like"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_no_dataset(name, agent, options, cause):
    with pytest.raises(ValueError, match=cause):
        gw.record_dataset(name, agent, games=1, size=4, **options)
    assert minari.list_local_datasets() == {}


def test_a_dataset_is_never_replaced():
    gw.record_dataset(NAME, "hold", games=1, size=2)
    with pytest.raises(ValueError, match="exists"):
        gw.record_dataset(NAME, "hold", games=2, size=2)
    assert len(minari.load_dataset(NAME)) == 1


def test_a_second_recording_of_one_id_is_refused_and_spares_the_first():
    class PoolMember:
        def act(self, game):
            with pytest.raises(ValueError, match="another process is recording"):
                gw.record_dataset(NAME, "hold", games=1, size=2)
            return gw.Move(gw.Direction.HOLD)

    gw.record_dataset(NAME, PoolMember(), games=2, size=2, max_rounds=2, opponent="hold")
    assert len(minari.load_dataset(NAME)) == 2


def test_what_a_killed_recording_left_gives_way_to_the_next(tmp_path):
    folder, left = tmp_path / "datasets" / NAME, tmp_path / "left"

    class Copier:
        def act(self, game):
            shutil.copytree(folder, left, dirs_exist_ok=True)
            return gw.Move(gw.Direction.HOLD)

    gw.record_dataset(NAME, Copier(), games=1, size=2, max_rounds=2, opponent="hold")
    shutil.rmtree(folder)
    left.rename(folder)
    assert len(gw.record_dataset(NAME, "hold", games=2, size=2, max_rounds=2)) == 2


def test_a_disk_that_is_nearly_full_stops_a_recording_and_spares_the_others(monkeypatch):
    gw.record_dataset("gridwar/other-v0", "hold", games=1, size=2)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    with pytest.raises(OSError, match=r"No space left on device: .*test-v0"):
        gw.record_dataset(NAME, "hold", games=1, size=2)
    assert list(minari.list_local_datasets()) == ["gridwar/other-v0"]


def test_a_game_too_long_to_keep_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(datasets, "MAX_GAME_BYTES", 10_000)
    with pytest.raises(ValueError, match="pass the limit of 10,000 bytes"):
        gw.record_dataset(NAME, "hold", games=1, opponent="hold")


def test_each_episode_tells_its_opponent_seat_outcome_and_rules():
    options = {"size": 3, "max_rounds": 4, "tiebreak": "territory", "defender_strength": (0.5, 2)}
    mix = ["hold", "greedy"]
    gw.record_dataset("gridwar/mixed-v0", "greedy:epsilon=0.5", games=12, opponent=mix, **options)
    dataset = minari.load_dataset("gridwar/mixed-v0")
    entries = list(dataset.storage.get_episode_metadata(range(12)))
    for episode, entry in zip(dataset, entries, strict=True):
        last = {key: column[-1] for key, column in episode.infos.items()}
        assert (entry["seat"], entry["outcome"]) == (last["seat"], last["outcome"])
        assert entry["opponent"] == mix[last["opponent_index"]]
        drawn = gw.Game(seed=int(entry["seed"]), **options).rules
        assert (entry["defender_strength"], entry["reinforcement"]) == (drawn.defender_strength, 1)
    assert {entry["opponent"] for entry in entries} == set(mix)
