import csv
import json
import shutil

import pytest

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.evaluation.benchmark import BASELINES
from gridwar_env.evaluation.reports.groups import BENCHMARK_FILES as FILES
from tests.paths import FORMATS, ROOT

TINY_RUN = {"method": "td", "steps": 1, "num_envs": 2, "eval_games": 2, "report": []}


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_a_score_is_the_mean_of_the_tasks_own_matches():
    result = gw.benchmark(["sector", "ppo"], ["terrain", "blind-v0"], games=6)
    assert result.tasks == ["terrain-v0", "blind-v0"]
    for row in result.rows:
        for name, found in row.tasks.items():
            opponents = gw.TASKS[name].opponents
            scores = [gw.match(row.name, each, task=name, games=6).score for each in opponents]
            assert (found.scores, found.score) == ([scores], pytest.approx(sum(scores) / 2))
            assert found.interval[0] <= found.score <= found.interval[1] > found.interval[0] + 0.3


def test_a_group_has_the_interval_of_a_comparison_and_plays_only_its_tasks():
    runs = ["sector", "allocator", "front_goal"]
    result = gw.benchmark({"a": {"rules": runs}, "b": "rush"}, ["standard", "rules"], games=4)
    (group,) = gw.compare({"a": runs}, ["front_goal", "champion-v1"], task="rules", games=4).groups
    assert [list(row.tasks) for row in result.rows] == [["rules-v0"], ["standard-v0", "rules-v0"]]
    found = result.rows[0].tasks["rules-v0"]
    assert (found.runs, found.scores, found.interval) == (runs, group.scores, group.mean_interval)


def test_a_published_baseline_is_played_again_and_shown_beside_the_row():
    result = gw.benchmark("front_goal", "standard")
    (published,) = (row for row in result.baselines if row.name == "front_goal")
    assert result.rows == [published]
    assert gw.benchmark("hold", "standard", games=2, seed=5).baselines == []


def test_on_every_task_the_baselines_differ_and_the_best_leaves_room():
    rows = json.loads(BASELINES.read_text())["rows"]
    page = (ROOT / "baselines" / "TASKS.md").read_text()
    assert [len(row["tasks"]["blind-v0"]["runs"]) for row in rows] == [1] * 8 + [3, 3]
    for task in gw.TASKS:
        scores = [row["tasks"][task]["score"] for row in rows if task in row["tasks"]]
        if task == "blind-v0":  # memory solves it, which is why there is blind-v1
            assert max(scores) > 0.97 > 0.9 > sorted(scores)[-3]
            scores = sorted(scores)[:-2]
        assert 0.1 * (task != "blind-v1") <= min(scores) < max(scores) - 0.2 < max(scores) < 0.9
        assert all(rf"{100 * score:.1f} \[" in page for score in scores)


def test_the_command_fills_in_each_task_and_notes_other_training_rules(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    gw.train("lr=1/large-v0/seed0", task="large", **TINY_RUN)
    gw.train("lr=1/rules/seed0", task="rules/test", variety=0.5, **TINY_RUN)
    (tmp_path / "lr=1/rules/seed0/curve.csv").write_text("")  # which a benchmark does not need
    command = ["benchmark", "hold", "td=lr=1/{task}/seed*", "--games=2", "--out=out"]
    assert main([*command, "--task", "large", "rules"]) == 0
    printed = capsys.readouterr().out
    assert "not the tasks' test games" in printed
    assert "td on large-v0, rules-v0: played 2 games against each opponent" in printed
    assert "td on rules-v0: trained on 8x8 with" in printed
    assert "td on rules-v0: trained on varied rules" in printed
    assert "on large-v0:" not in printed
    runs = {(row["task"], row["run"]) for row in rows_of(tmp_path / "out" / "runs.csv")}
    assert runs > {("large-v0", "lr=1/large-v0/seed0"), ("rules-v0", "lr=1/rules/seed0")}

    assert main([*command, "--json", "--task", "large"]) == 0
    assert json.loads(capsys.readouterr().out)["new_games"] == 0
    assert main(command) == 2
    assert "no file or folder matches 'lr=1/standard/seed*'" in capsys.readouterr().err


def test_a_note_counts_the_runs_that_it_concerns(tmp_path):
    gw.train(tmp_path, **TINY_RUN)
    (row,) = gw.benchmark({"a": [tmp_path, "hold"]}, "rules", games=2).rows
    assert row.tasks["rules-v0"].notes == [
        "1 of 2 runs trained on the default rules, and not on the task's training rules"
    ]


def test_a_network_that_fails_on_a_task_is_not_passed_off_as_weak(caplog):
    agent = gw.policy_agent(lambda seen: seen.reshape(len(seen), 512)[:, :5], "board")
    (row,) = gw.benchmark(agent, ["standard", "large"], games=2).rows
    assert [each.notes for each in row.tasks.values()] == [[], ["forfeited 4 of 4 games"]]
    assert "6 games were forfeits" in caplog.text  # two are against greedy
    assert "It was given the observation 'board', in the shape (8, 12, 12)" in caplog.text

    caplog.clear()
    gw.leaderboard(["rush"], rate=agent, games=2, size=3)
    assert "4 games were forfeits" in caplog.text


def test_earlier_rows_stay_and_a_name_that_is_scored_again_replaces_its_row(tmp_path):
    first = gw.benchmark({"a": "hold", "b": "rush"}, "blind", games=2, seed=5, out=tmp_path)
    second = gw.benchmark({"b": "greedy", "c": "rush"}, "standard", out=tmp_path)
    assert (second.rows[0], second.tasks) == (first.rows[0], ["standard-v0", "blind-v0"])
    assert [list(row.tasks) for row in second.rows[1:]] == [["standard-v0"]] * 2
    page = (tmp_path / "BENCHMARK.md").read_text()
    assert "a on blind-v0: played 2 games against each opponent." in page
    assert "a on blind-v0: played the seed 5." in page
    third = gw.benchmark({"a": "hold"}, "standard", games=2, out=tmp_path)
    assert list(third.rows[0].tasks) == ["blind-v0", "standard-v0"]
    (tmp_path / "benchmark.json").write_text('{"version": 2, "rows": [{"name": "a"}]}')
    with pytest.raises(ValueError, match=r"cannot keep the earlier rows .* no 'tasks'"):
        gw.benchmark("hold", "standard", out=tmp_path)


def test_a_policy_file_has_the_notes_of_its_run_and_a_blind_spot_is_noted(tmp_path):
    run, linear = FORMATS / "run-v1", gw.policy_agent(lambda seen: seen[:, :5], "local")
    agents = {"run": run, "file": run / "policy.safetensors", "own": linear, "bot": "hold"}
    notes = [row.tasks["terrain-v0"].notes for row in gw.benchmark(agents, "terrain", games=2).rows]
    unseen = "played on an observation that does not show terrain"
    assert notes[0] == notes[1] == [notes[0][0], unseen]
    assert (notes[0][0].startswith("trained on 4x4"), notes[2:]) == (True, [[unseen], []])


def test_only_a_task_that_holds_rules_out_says_that_they_were_met():
    (row,) = gw.benchmark("champion-v1", ["standard", "large"], games=2).rows
    assert [each.notes[0] for each in row.tasks.values()] == [
        "trained on varied rules",
        "trained on varied rules, so the test rules were not held out",
    ]


def test_names_stay_text_in_every_table(tmp_path):
    gw.benchmark({r"=a_b & [\x] 5% | $": "hold"}, "standard", games=2, out=tmp_path)
    assert (
        r"=a\_b \& {[}\textbackslash{}x{]} 5\% \textbar{} \$ & 1 &"
        in (tmp_path / "benchmark.tex").read_text()
    )
    assert r"| =a_b \& \[\\x\] 5% \| \$ | 1 |" in (tmp_path / "BENCHMARK.md").read_text()
    assert rows_of(tmp_path / "benchmark.csv")[0]["agent"].startswith("'=a_b")


def test_progress_runs_over_all_tasks(tmp_path):
    seen = []
    gw.benchmark("hold", "standard", games=2, out=tmp_path)
    tasks = ["standard", "large", "blind"]
    gw.benchmark("hold", tasks, games=2, out=tmp_path, progress=lambda *both: seen.append(both))
    assert (seen[0], seen[-1], sorted(seen)) == ((0, 12), (12, 12), seen)


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [
        ("hold", {"task": "larg"}, "Did you mean 'large'"),
        ("hold", {"task": "rules/train"}, "only the test rules"),
        ("hold", {"task": []}, "name a task"),
        ("hold", {"games": 3}, "must be even"),
        ([], {}, "expected 1 to 20 groups"),
        (["hold", "hold"], {}, "two rows are named 'hold'"),
        ({"a": ["hold", "hold-v0"]}, {}, "is the same agent as"),
        ({"a": {"blind": "hold"}}, {"task": "large"}, "no agent for any of the chosen tasks"),
        (FORMATS / "run-v1-conv", {}, "on terrain-v0: .* cannot show terrain"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(agents, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        gw.benchmark(agents, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_table_without_its_records_is_not_replaced(tmp_path):
    (tmp_path / "benchmark.tex").write_text("mine")
    with pytest.raises(ValueError, match="choose another folder"):
        gw.benchmark("hold", "standard", games=2, out=tmp_path)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_benchmark_keeps_its_rows_and_follows_from_its_records(tmp_path, version):
    shutil.copytree(FORMATS / "benchmark-v1", out := tmp_path / "out")
    shutil.copy(stored := FORMATS / f"benchmark-v{version}" / "benchmark.json", out)
    result = gw.benchmark({"again": ["ppo", "sector"]}, ["standard", "rules"], games=2, out=out)
    (old,) = json.loads(stored.read_text())["rows"]
    # Only the games against greedy are new.
    assert (result.new_games, [row.name for row in result.rows]) == (8, ["mine", "again"])
    for row in result.rows:
        for task, cell in old["tasks"].items():
            assert (row.tasks[task].scores, row.tasks[task].games) == (cell["scores"], 2)
    assert ("may be too narrow" in (out / "BENCHMARK.md").read_text()) == (version == 1)
    for name in FILES[2:4]:
        header = (FORMATS / "benchmark-v1" / name).read_text().splitlines()[0]
        assert (out / name).read_text().startswith(header)


def test_the_score_against_greedy_stands_beside_a_tasks_score(tmp_path):
    found = gw.benchmark("sector", "rules", games=10, out=tmp_path).rows[0].tasks["rules-v0"]
    scores = {
        name: gw.match("sector", name, task="rules", games=10).score
        for name in ("greedy", *gw.TASKS["rules"].opponents)
    }
    assert found.greedy == scores.pop("greedy") != found.score
    assert found.score == pytest.approx(sum(scores.values()) / 2)
    assert f"({100 * found.greedy:.1f})" in (tmp_path / "BENCHMARK.md").read_text()
