import csv
import json
import shutil

import numpy as np
import pytest
from markdown_it import MarkdownIt

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.evaluation.curves import read_curve
from gridwar_env.evaluation.reports.groups import COMPARISON_FILES as FILES
from gridwar_env.evaluation.stats.over_runs import improvement
from tests.evaluation.agents import AllAtOnce, Faulty
from tests.evaluation.results import SMALL
from tests.evaluation.test_leaderboard import NAMES, Page
from tests.learn.test_runs import TD
from tests.paths import FORMATS

STRONG = [f"allocator:cap={cap}" for cap in range(4, 8)]
CURVE = "steps,seconds,wins,score\n100,1.5,1,0.25\n200,3.0,2,0.5\n"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    return [gw.train(folder / f"td-{seed}", seed=seed, **TD) for seed in range(3)]


def test_the_figures_are_those_of_the_matches():
    weak = [gw.policy_agent(lambda seen: np.zeros((len(seen), 5))) for _ in range(4)]
    found = gw.compare(
        {"strong": STRONG, "weak": weak, "one": "rush"}, ["random", "hold"], games=10, **SMALL
    )
    strong, _, one = found.groups
    scores = [[gw.match(a, b, games=10, **SMALL).score for b in ("random", "hold")] for a in STRONG]
    assert strong.scores == scores
    assert strong.mean == pytest.approx(np.mean(scores))
    assert strong.iqm == pytest.approx(np.sort(scores, axis=None)[2:6].mean())
    assert strong.mean_interval[0] < strong.mean <= strong.mean_interval[1] <= 1
    assert one.mean_interval is one.iqm_interval is None
    assert [each.verdict for each in found.improvements] == [
        "better",
        "too_few_runs",
        "too_few_runs",
    ]


def test_a_tie_is_half_an_improvement():
    probability, (low, high) = improvement(*np.reshape([0.2, 0.5, 0.5, 0.1], (2, 2, 1, 1)))
    assert (probability, low < 0.5 < high) == (2.5 / 4, True)
    assert improvement(np.ones((4, 2, 9)), np.ones((4, 2, 9)))[0] == 0.5


def test_a_group_that_forfeits_makes_no_other_better():
    broken = [gw.policy_agent(lambda seen: None) for _ in range(4)]
    found = gw.compare({"strong": STRONG, "broken": broken}, "random", games=4, **SMALL)
    assert found.improvements[0].verdict == "forfeits"


def test_the_command_expands_patterns_and_takes_the_runs_rules(runs, tmp_path, capsys):
    pattern = runs[0].out.with_name("td-*")
    words = [f"td={pattern}", f"early={pattern}:step=300", "bots=hold", "rush"]
    words += ["--opponents", "random", "--games", "4", "--out", str(tmp_path)]
    assert main(["compare", *words]) == 0
    assert "Too few runs in td, early, bots" in capsys.readouterr().out
    main(["compare", *words, "--json"])
    found = json.loads(capsys.readouterr().out)
    assert (found["new_games"], found["rules"]["size"], found["rules"]["max_rounds"]) == (0, 3, 4)
    assert [len(group["runs"]) for group in found["groups"]] == [3, 3, 2]
    assert all((tmp_path / name).stat().st_size for name in FILES)
    curve = found["groups"][0]["curves"][0]
    columns = ([[row[key] for row in run.curve] for key in ("steps", "score")] for run in runs)
    assert curve["mean"] == pytest.approx(
        np.mean([np.interp(curve["at"], *each) for each in columns], axis=0)
    )


def test_runs_under_different_rules_need_the_rule_and_their_curves_stay_apart(runs):
    groups = {"mixed": [runs[0], FORMATS / "run-v1"]}
    with pytest.raises(ValueError, match="different values of size"):
        gw.compare(groups)
    (group,) = gw.compare(groups, "hold", games=2, **SMALL).groups
    assert len({curve.against for curve in group.curves}) == 2


def test_users_text_stays_text_and_forfeits_are_told(tmp_path):
    groups = dict(zip(NAMES, ["hold", AllAtOnce(), "random", Faulty("raises")], strict=True))
    gw.compare(groups, "hold", out=tmp_path, games=2, **SMALL)
    page = Page(MarkdownIt("commonmark").enable("table").render((tmp_path / FILES[0]).read_text()))
    assert set(NAMES) <= set(page.texts)
    assert "<b>lost</b>" in "".join(page.texts)
    assert not page.tags & {"script", "a", "b", "em", "code"}
    with (tmp_path / "comparison.csv").open() as file:
        assert [row["group"] for row in csv.DictReader(file)][1] == "'=1+1"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("hold", "give 'hold' a group's name"),
        ("a=hold hold-v0", "hold-v0 is the same agent as hold"),
        ("a=nowhere/run-*", "no file or folder matches"),
        ("a= b=hold", "the group 'a' must list 1 to 200 agents, not 0"),
        ("a=hold --opponents", "the opponents must list"),
    ],
)
def test_a_mistake_is_named(words, message, tmp_path, capsys):
    assert main(["compare", *words.split(), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CURVE.replace("\n", "\r\n"),
        CURVE.replace(",", ";").replace(".", ",") + ";;;\n",
        "My run\n\n" + CURVE.upper().replace(",", "\t"),
        CURVE.replace(",", ", ").replace("\n", "\n\n"),
    ],
)
def test_a_curve_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (path := tmp_path / "curve.csv").write_bytes(saved.encode())
    found = {name: column.tolist() for name, column in read_curve(path).items()}
    assert found == {"steps": [100, 200], "seconds": [1.5, 3], "score": [0.25, 0.5]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps,score\n1,1", "names the columns"),
        (CURVE + "1.234,4,1,1", "whole number"),
        (CURVE + "300,4,1,50%", "line 4 of .*not '50%'"),
    ],
)
def test_a_bad_curve_is_named(tmp_path, text, message):
    (path := tmp_path / "curve.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_curve(path)


def test_a_stored_comparison_follows_from_its_records(tmp_path):
    shutil.copy((stored := FORMATS / "comparison-v1") / "records.jsonl", tmp_path)
    groups = {"allocators": STRONG[:2], "rush": "rush"}
    assert gw.compare(groups, "random", out=tmp_path, games=2, **SMALL).new_games == 0
    for name in ("comparison.csv", "runs.csv"):
        assert (tmp_path / name).read_text().startswith((stored / name).read_text().splitlines()[0])
    new, old = (json.loads((each / "comparison.json").read_text()) for each in (tmp_path, stored))
    assert new.keys() >= old.keys()
    assert [each["scores"] for each in new["groups"]] == [each["scores"] for each in old["groups"]]
