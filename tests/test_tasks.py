import json
import shutil
import tomllib

import gymnasium
import minari
import pytest

import gridwar_env as gw
import gridwar_env.jax
from gridwar_env.cli import main
from tests.paths import FORMATS

TINY_RUN = {"method": "td", "steps": 1, "num_envs": 2, "eval_games": 2, "report": []}
MAKERS = {
    "aec": gw.env,
    "parallel": gw.parallel_env,
    "batch": lambda **options: gw.BatchEnv(1, **options),
    "single": lambda **options: gymnasium.make("GridWar-v1", **options),
    "vector": lambda **options: gymnasium.make_vec("GridWar-v1", 1, **options),
}


def first_game(env):
    env.reset(seed=3)
    return env.unwrapped.game if hasattr(env.unwrapped, "game") else env.unwrapped.games[0]


def test_no_released_task_has_changed(capsys):
    assert main(["tasks", "--json"]) == 0
    today = json.loads(capsys.readouterr().out)
    stored = json.loads((FORMATS / "tasks-v1.json").read_text())
    assert today["version"] == stored["version"]
    assert [task for task in stored["tasks"] if task not in today["tasks"]] == []
    assert main(["tasks"]) == 0
    assert "large-v0: Does it transfer to a larger board?" in capsys.readouterr().out


@pytest.mark.parametrize("maker", MAKERS.values(), ids=MAKERS)
def test_an_env_plays_the_training_rules_unless_it_is_told_otherwise(maker):
    for name, task in gw.TASKS.items():
        for spec, rules in ((name, task.train_rules), (f"{name}/test", task.test_rules)):
            game = first_game(maker(task=spec, observation="planes"))
            assert game.rules == gw.Game(seed=3, **rules).rules


def test_a_task_holds_against_a_start_and_in_jax_and_datasets(tmp_path, monkeypatch):
    assert first_game(gw.env(task="blind", start=gw.Game(seed=0))).fog == "blind"
    assert gridwar_env.jax.make(task="large/test").observation_shape == (17, 12, 12)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    gw.record_dataset("blind-v0", "rush", games=1, task="blind")
    options = minari.load_dataset("blind-v0").env_spec.kwargs
    assert (options["fog"], "task" in options) == ("blind", False)


def test_a_match_plays_the_test_games_unless_it_is_told_otherwise(capsys):
    task = gw.TASKS["large"]
    assert main(["match", "rush", "hold", "--task", " Large", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["rules"]["size"], result["seed"], result["games"]) == (12, task.seed, task.games)
    other = gw.match("rush", "hold", task="large", games=2, seed=0, size="12x12")
    assert (other.rules.size, other.seed, other.games) == (12, 0, 2)
    for name in ("large/train", "standard/train"):
        tuning = gw.match("rush", "hold", task=name, games=2)
        assert (tuning.rules.size, tuning.seed) == (8, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "terain"}, "Did you mean 'terrain'"),
        ({"task": "large-v1"}, "unknown task"),
        ({"task": "large/dev"}, "split must be one of"),
        ({"task": 1}, "task must be text"),
        ({"task": "large", "size": 6}, "the task large-v0 fixes size at"),
        ({"task": "blind", "fog": None}, "fixes fog at blind"),
        ({"task": "large", "map": "twin_cities"}, "fixes map at None"),
    ],
)
def test_a_mistake_is_refused_everywhere(options, message, tmp_path):
    for call in (gw.env, gridwar_env.jax.make):
        with pytest.raises(ValueError, match=message):
            call(**options)
    with pytest.raises(ValueError, match=message):
        gw.match("hold", "hold", **options)
    with pytest.raises(ValueError, match=message):
        gw.train(tmp_path / "run", **options, **TINY_RUN)
    assert list(tmp_path.iterdir()) == []


def test_editing_a_tasks_dict_changes_no_game(monkeypatch):
    monkeypatch.setitem(gw.TASKS["standard"].train_rules, "size", 3)
    assert first_game(gw.env(task="standard")).size == 8


def test_a_run_keeps_its_task_and_a_comparison_uses_the_test_rules(tmp_path, capsys):
    flags = "--method td --steps 1 --num-envs 2 --eval-games 2 --task rules --report"
    assert main(["train", f"--out={tmp_path}", *flags.split()]) == 0
    assert f"match {tmp_path} champion --task rules-v0/train\n" in capsys.readouterr().out
    config = tomllib.loads((tmp_path / "config.toml").read_text())
    assert (config["version"], config["task"]) == (5, "rules-v0")
    assert config["defender_strength"] == [0.5, 1.5]
    assert gw.compare({"a": tmp_path}, "hold", task="rules", games=2).rules.defender_strength == (
        2,
        4,
    )
    with pytest.raises(ValueError, match="the run has"):
        gw.train(tmp_path, resume=True, task="standard", steps=10_000)


def test_a_flag_cannot_change_a_rule_of_the_configs_task(tmp_path):
    (config := tmp_path / "config.toml").write_text('task = "terrain"')
    with pytest.raises(ValueError, match=r"fixes terrain at 0\.1"):
        gw.train(tmp_path / "run", config=config, terrain=0.4, **TINY_RUN)


def test_a_stored_run_on_a_task_plays_and_resumes(tmp_path):
    run = shutil.copytree(FORMATS / "run-v4-task", tmp_path / "run")
    assert gw.match(run, "hold", task="terrain", games=2).wins == 2
    resumed = gw.train(run, resume=True, task="Terrain", steps=2000)
    assert (resumed.finished, len(resumed.curve)) == (True, 2)
