import json
import time

import pytest

from gridwar_env.agents.registry import BUILT_INS
from gridwar_env.cli.output import out_folder
from gridwar_env.learn.config_file import load_config
from tests.evaluation.results import AGENTS

SMALL = """
size = 3
hidden = [8]
num_envs = 4
rollout_steps = 8
eval_games = 2
seed = 5
report = []
"""


def test_match_prints_one_json_object(gridwar):
    status, out, _ = gridwar("match greedy random --games 20 --size 5 --seed 1 --json")
    result = json.loads(out)
    assert (status, result["games"], result["wins"], result["score"]) == (0, 20, 20, 1)
    assert result["score_interval"] == pytest.approx([0.6669, 1], abs=1e-4)
    assert result["contrast_interval"][0] < result["contrast"] == 1
    assert (result["endings"]["conquest"], len(result["ms_per_move"])) == (20, 2)


def test_match_prints_the_counts_and_the_interval(gridwar):
    _, out, _ = gridwar("match hold hold --games 10 --max-rounds 2")
    assert "0 wins, 10 draws, 0 losses" in out
    assert "50.0% (95% interval 26.9% to 73.1%)" in out


def test_match_reports_the_verdicts_and_forfeits(gridwar):
    assert "Promote    yes" in gridwar("match greedy random --games 20")[1]
    assert "nearer +50 Elo than +0" in gridwar("match greedy random --sequential")[1]
    status, out, _ = gridwar(f"match {AGENTS}:Faulty:fault=raises hold --games 4 --max-rounds 2")
    assert (status, "forfeit 2" in out, "KeyError" in out) == (0, True, True)


def test_sweep_prints_its_table_and_saves_it(gridwar, tmp_path):
    status, out, _ = gridwar("sweep scenario personality=raider,guardian --games 4 --out grid")
    assert (status, [line.split()[0] for line in out.splitlines()[2:4]]) == (
        0,
        ["raider", "guardian"],
    )
    stored = json.loads((tmp_path / "grid" / "sweep.json").read_text())
    assert stored == json.loads(
        gridwar("sweep scenario personality=raider,guardian --games 4 --out grid --json")[1]
    )


def test_leaderboard_rates_several_agents_as_one_row(gridwar, tmp_path):
    (tmp_path / "roster.txt").write_text("rush\n")
    line = "leaderboard roster.txt --rate hold --rate random --name weak --games 4"
    rows = json.loads(gridwar(f"{line} --json")[1])["rows"]
    assert [(row["name"], len(row["members"])) for row in rows][-1] == ("weak", 2)
    assert "over 2 agents" in gridwar(line)[1]
    assert len(list(tmp_path.glob("runs/leaderboard-*/leaderboard.html"))) == 2


def test_agents_lists_every_bot(gridwar):
    assert [bot["name"] for bot in json.loads(gridwar("agents --json")[1])["agents"]] == list(
        BUILT_INS
    )
    assert all(name in gridwar("agents")[1] for name in BUILT_INS)


def test_flags_win_over_the_config_file_and_a_resumed_run_keeps_both(gridwar, tmp_path):
    (tmp_path / "small.toml").write_text(SMALL)
    status, out, _ = gridwar("train --out run --config small.toml --seed 0 --steps 64 --json")
    assert (status, json.loads(out)["steps"]) == (0, 64)
    assert json.loads(gridwar("train --out run --resume --steps 96 --json")[1])["steps"] == 96
    config = load_config(tmp_path / "run" / "config.toml")
    assert (config.size, config.seed, config.steps) == (3, 0, 96)
    assert "the run has size = 3, not 4" in gridwar("train --out run --resume --size 4")[2]
    assert json.loads(gridwar("match run greedy --games 2 --json")[1])["games"] == 2


def test_a_run_ends_with_a_table_even_if_it_was_stopped_just_before(gridwar, tmp_path):
    (tmp_path / "small.toml").write_text(SMALL)
    line = "train --out run --config small.toml --steps 64 --report hold rush --report-games 4"
    assert [row.split()[0] for row in gridwar(line)[1].splitlines()[3:5]] == ["hold", "rush"]
    assert "has used its budget" in gridwar("train --out run --resume")[2]
    assert "random" in gridwar("train --out run --resume --report random rush")[1]
    (tmp_path / "run" / "report.csv").unlink()
    result = json.loads(gridwar("train --out run --resume --json")[1])
    match = json.loads(gridwar("match run rush --size 3 --games 4 --seed 5 --json")[1])
    assert (result["steps"], result["report"][1]["score"]) == (64, match["score"])


def test_minutes_end_a_run(gridwar, tmp_path):
    (tmp_path / "small.toml").write_text(SMALL)
    result = json.loads(gridwar("train --out run --config small.toml --minutes 0.005 --json")[1])
    assert result["finished"]
    assert result["seconds"] >= 0.3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mach", "Did you mean 'match'?"),
        ("match greedy", "Missing"),
        ("match greedy rsh", "Did you mean 'rush'?"),
        ("match greedy rush --games 3", "must be even"),
        ("match greedy rush --games many", "--games"),
        ("match greedy rush --size 1", "size must be"),
        ("match gone.safetensors rush", "does not exist"),
        ("match greedy rush --workers 0", "workers must be"),
        ("sweep planner", "name the options to vary"),
        ("sweep planner worlds=4,depth=2", "not one option with its values"),
        ("sweep planner world=4", "Did you mean 'worlds'?"),
        ("leaderboard gone.txt", "gone.txt does not exist"),
        ("leaderboard --rate greedy", "is the same agent as"),
        ("leaderboard --rate random --name hold", "already has a row named"),
        ("match hold hold --records .", "is a folder"),
        ("leaderboard --name mine", "there are none"),
        ("train --config gone.toml", "gone.toml does not exist"),
        ("train --minutes -1", "minutes must be"),
        ("train --resume", "needs --out"),
        ("train --resume --out gone", "no run to resume"),
        ("train --report gredy", "Did you mean 'greedy'?"),
        ("train --start-from greedy", "has no weights"),
        ("train --stpes 5", "--stpes"),
        ("train --stpes 5", "--steps"),
        ("train --steps 1.5", "expected a whole number"),
        ("train --mix hold --mix rush", "give --mix once"),
        ("train --method ppo --reward outcome --shaping 5", "shaping does nothing"),
        ("train --hidden 8", "add --method ppo"),
        ("match hold hold --elo 0 20", "elo does nothing without sequential"),
        ("match hold hold --sequential --budget-ms 5", "budget_ms does nothing"),
        ("match hold hold --replays=", "must be a path"),
        ("leaderboard --rate", "--rate needs an agent"),
        ("replay ~nobody7/game.json", "does not exist"),
        ("replay game.json --frames 9", "--frames does nothing without --gif"),
        ("replay game.json --gif game.gif --port=0", "--port does nothing with --gif"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(gridwar, tmp_path, line, message):
    status, out, errors = gridwar(line)
    assert (status, out) == (2, "")
    assert message in errors
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", ["ppo", "distill"])
def test_a_run_under_fog_holds_its_map_and_takes_its_size(gridwar, tmp_path, method):
    (file := tmp_path / "map.txt").write_text("x x o o\n" * 3 + "x x1.5 o o2")
    small = "--hidden 8 --num-envs 4 --rollout-steps 12 --eval-games 2 --report"
    line = f"train --out run --method {method} --map map.txt --fog 1 --steps 20 {small}"
    assert gridwar(line)[0] == 0
    file.write_text("x x o o\n" * 4)
    assert "the run has map" in gridwar("train --out run --resume --map map.txt")[2]
    file.unlink()
    assert gridwar("train --out run --resume --steps 60")[0] == 0
    config = load_config(tmp_path / "run" / "config.toml")
    assert (config.size, config.map.splitlines()[-1]) == (4, "x x1.5 o o2")


def test_a_size_that_was_given_never_gives_way_to_a_maps(gridwar, tmp_path):
    (tmp_path / "map.txt").write_text("x o\nx o")
    (tmp_path / "map.toml").write_text("map = 'map.txt'")
    (tmp_path / "both.toml").write_text("map = 'map.txt'\nsize = 8")
    for line in ("--size 8 --map map.txt", "--config map.toml --size=8", "--config both.toml"):
        assert "the map is 2x2, so size cannot be 8" in gridwar(f"train {line}")[2]


def test_values_are_read_as_people_type_them(gridwar, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "small.toml").write_text(SMALL + "tiebreak = 'territory'")
    line = "--steps 6.4e1 --tiebreak none --hidden 8,4 --eval-every 1,000 --seed 9007199254740993"
    assert gridwar(f"train --out=~/run --config small.toml {line}")[0] == 0
    config = load_config(tmp_path / "home" / "run" / "config.toml")
    assert (config.steps, config.tiebreak, config.hidden) == (64, None, (8, 4))
    assert (config.eval_every, config.seed) == (1000, 2**53 + 1)


def test_commands_that_start_in_one_second_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "strftime", lambda _: "now")
    with out_folder(None) as first, out_folder(None) as second:
        (second / "kept").touch()
    assert (first.name, first.exists(), second.name, second.exists()) == (
        "now",
        False,
        "now-2",
        True,
    )


def test_help_takes_a_command(gridwar):
    assert "--sequential" in gridwar("help match")[1]
