import shutil
import subprocess
import sys
import time

import numba
import psutil
import pytest

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.evaluation.records.archive import read_records
from tests.evaluation.agents import Faulty, Wrapped
from tests.evaluation.results import AGENTS

TINY = {"games": 4, "size": 2, "max_rounds": 3}
CAUSES = {
    "raises": "raised KeyError: '<b>lost</b>' (agents.py, line",
    "exits": "raised SystemExit",
    "leaves": "leaves the board",
    "mumbles": "act must return a Move",
    "sleeps": "took more than 0.5 s",
}
FATAL = {"freezes": "took more than 0.5 s", "crashes": "crashed"}


@pytest.mark.parametrize(
    ("agent", "cause"),
    [pytest.param(Faulty(fault), cause, id=f"object {fault}") for fault, cause in CAUSES.items()]
    + [
        pytest.param(f"{AGENTS}:Faulty:fault={fault}", cause, id=f"class {fault}")
        for fault, cause in (CAUSES | FATAL).items()
    ],
)
def test_a_fault_forfeits_that_game_and_the_match_goes_on(tmp_path, agent, cause):
    result = gw.match("hold", agent, move_timeout=0.5, records=tmp_path / "r.jsonl", **TINY)
    assert [seat["wins"] for seat in result.by_seat] == [2, 0]
    assert (result.draws, result.endings["forfeit"]) == (2, 2)
    causes = [game.cause for game in read_records(tmp_path / "r.jsonl")[0] if game.cause]
    assert [cause in each for each in causes] == [True, True]
    assert set(causes) == set(result.forfeits)


def test_a_reset_that_fails_forfeits_too():
    class NoSeed(Faulty):
        def reset(self):
            pass

    result = gw.match(NoSeed("raises"), "hold", **TINY)
    assert result.losses == 4
    assert "NoSeed, in reset, raised TypeError" in next(iter(result.forfeits))


def test_compiling_counts_neither_as_thinking_nor_toward_the_timeout():
    class SlowToCompile:
        compiled = False

        def act(self, game):
            if not self.compiled:
                with numba.core.compiler_lock.global_compiler_lock:
                    time.sleep(1.2)
            self.compiled = True
            return gw.Move(gw.Direction.HOLD)

    result = gw.match(SlowToCompile(), "hold", move_timeout=1, **TINY)
    assert result.draws == 4


def test_an_agent_that_cannot_be_loaded_stops_a_tournament_before_any_game(tmp_path):
    with pytest.raises(ValueError, match="cannot create Faulty"):
        gw.leaderboard(["hold", "rush", f"{AGENTS}:Faulty"], out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_an_edit_in_mid_match_is_not_recorded_under_the_old_version(tmp_path):
    source = shutil.copy(AGENTS, tmp_path / "mine.py")

    def edit(played, total):
        source.write_text(source.read_text() + "\n# edited\n")

    with pytest.raises(ValueError, match="has changed since it was loaded"):
        gw.match(f"{source}:Careless", "hold", progress=edit, **TINY)


def test_a_class_may_start_processes_of_its_own():
    assert gw.match(f"{AGENTS}:Faulty:fault=delegates", "hold", **TINY).draws == 4


@pytest.mark.parametrize("workers", [1, 2])
def test_no_process_outlives_a_killed_match(workers):
    line = f"match {AGENTS}:Faulty:fault=sleeps hold --games 2 --size 2 --workers {workers}"
    command = [sys.executable, "-m", "gridwar_env", *line.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as match:
        assert "sleeping\n" in match.stderr
        children = psutil.Process(match.pid).children(recursive=True)
        match.kill()
        match.communicate(timeout=60)  # it ends when the last child has closed standard error
    assert children


@pytest.mark.parametrize("sequential", [[], ["--sequential"]])
def test_a_side_that_forfeits_every_game_leaves_no_verdict(tmp_path, capsys, sequential):
    (path := tmp_path / "bad.py").write_text("class Bad:\n    def act(self, game):\n        1 / 0")
    sides = ["hold", f"{path}:Bad"][:: -1 if sequential else 1]
    assert main(["match", *sides, "--games=40", "--size=2", *sequential]) == 1
    printed = capsys.readouterr().out
    assert "No verdict a side forfeited every game" in printed
    assert not {"Promote", "Test"} & set(printed.split())


class Quitter(Wrapped):
    """It plays as `greedy` does, but fails when it has nearly lost."""

    def __init__(self):
        super().__init__()
        self.act = self.act_or_quit

    def act_or_quit(self, game):
        assert (game.owner == game.player).sum() > 2
        return self.bot.act(game)


def test_an_opponents_forfeits_show_neither_strength_nor_weakness():
    options = TINY | {"games": 100}
    result = gw.match("hold", Faulty("raises"), **options)
    assert (result.score, result.forfeited, result.promotion.verdict) == (0.75, (0, 50), "unproven")
    assert gw.match("greedy", Quitter(), size=4).promotion.verdict == "unproven"
    test = gw.match("hold", Faulty("raises"), sequential=True, **options).sequential
    assert test.verdict == "undecided"
    assert gw.match(Faulty("raises"), "hold", **options).promotion.verdict == "weaker"
