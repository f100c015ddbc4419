"""A modified game never passes for the released one."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import gridwar_env as gw
from gridwar_env import identity
from gridwar_env.cli import main
from gridwar_env.game import worth
from tests.evaluation.results import SMALL


@pytest.fixture
def modify(monkeypatch):
    return lambda: monkeypatch.setattr(identity, "_patch", "0123abcd")


def test_the_pin_is_that_of_the_source():
    assert identity.modification() is None, "run: python -m tests.pin_game"


@pytest.mark.parametrize(
    ("name", "change", "counts"),
    [
        ("game/supply.py", b"STARVES = True\n", True),
        ("agents/scripted/greedy.py", b"TIE_BREAK = 1\n", True),
        ("game/maps/shipped/last_stand.txt", b"\n\n", True),
        ("game/.ipynb_checkpoints/supply-checkpoint.py", b"x", False),
        ("viewer/app.py", b"x = 1\n", False),
    ],
)
def test_an_edit_to_what_decides_games_changes_the_digest(
    tmp_path, monkeypatch, name, change, counts
):
    before, skipped = identity.source_digest(), shutil.ignore_patterns("*.jsonl", "*.pyc")
    monkeypatch.setattr(
        identity, "PACKAGE", shutil.copytree(identity.PACKAGE, tmp_path / "own", ignore=skipped)
    )
    (rule := identity.PACKAGE / "game" / "rounds.py").write_bytes(
        rule.read_bytes().replace(b"\n", b"\r\n")
    )
    assert identity.source_digest() == before
    (path := identity.PACKAGE / name).parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        file.write(change)
    assert (identity.source_digest() != before) == counts


def test_an_edited_package_knows_that_it_is_modified(tmp_path):
    shutil.copytree(
        identity.PACKAGE, tmp_path / "gridwar_env", ignore=shutil.ignore_patterns("*.jsonl")
    )
    with (tmp_path / "gridwar_env" / "game" / "supply.py").open("a") as file:
        file.write("STARVES = True\n")
    code = "from gridwar_env import identity as i; assert i.modification() == i.source_digest()"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ, check=True)


def test_a_patch_counts_even_after_it_is_undone(monkeypatch):
    monkeypatch.setattr(identity, "_patch", None)
    monkeypatch.setattr(
        identity, "_globals", [(now, dict(then)) for now, then in identity._globals]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worth, "CELL_WORTH", 9.0)
        assert identity.modification() == identity.modification() is not None
    assert identity.modification().startswith("patched-")


def test_games_of_the_two_are_never_mixed_and_none_is_lost(tmp_path, modify, capsys):
    command = ["match", "rush", "random", "--games=4", f"--records={tmp_path / 'r.jsonl'}"]

    def new_games():
        assert main([*command, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["new_games"]

    assert new_games() == 4
    modify()
    assert [new_games(), new_games()] == [4, 0]
    main(command)
    assert "in a modified game (0123abcd)" in capsys.readouterr().out
    identity._patch = None
    assert new_games() == 0


def test_a_benchmark_has_no_baselines_and_every_table_says_so(tmp_path, modify):
    gw.benchmark("hold", "standard", games=2, out=tmp_path / "real")
    modify()
    result = gw.benchmark("front_goal", "standard", out=tmp_path / "own")
    assert (result.modified, result.baselines) == ("0123abcd", [])
    for name in ("BENCHMARK.md", "benchmark.tex", "benchmark.csv", "runs.csv"):
        assert "standard-v0, modified" in (tmp_path / "own" / name).read_text()
    with pytest.raises(ValueError, match="another version of the game"):
        gw.benchmark("rush", "standard", games=2, out=tmp_path / "real")


def test_the_published_games_do_not_count(modify):
    def stop(played, total):
        raise InterruptedError(total)

    modify()
    with pytest.raises(InterruptedError, match="272"):
        gw.leaderboard(games=2, progress=stop)


def test_a_worker_with_another_game_is_refused(modify):
    modify()
    with pytest.raises(ValueError, match="a worker has another version of the game"):
        gw.match("hold", "hold", games=2, workers=2, **SMALL)


def test_a_run_remembers_that_it_was_trained_in_one(tmp_path, modify):
    modify()
    gw.train(tmp_path, steps=1, num_envs=2, eval_games=2, report=[])
    identity._patch = None
    (row,) = gw.benchmark(tmp_path, "standard", games=2).rows
    assert row.tasks["standard-v0"].notes == ["trained in a modified game"]


@pytest.mark.parametrize(
    "change",
    [
        "from gridwar_env.game import worth; worth.CELL_WORTH = 9.0",
        "import gridwar_env.game; time.sleep(0.05); Path('gridwar_env/tasks.py').touch()",
    ],
)
def test_a_change_before_the_rest_is_imported_counts(change, tmp_path):
    shutil.copytree(identity.PACKAGE, tmp_path / "gridwar_env")
    code = f"import time; from pathlib import Path; {change}; import gridwar_env.tasks as _; "
    code += "from gridwar_env import identity; assert 'patched' in identity.modification()"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
