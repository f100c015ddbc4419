import csv

import pytest

import gridwar_env as gw
from tests.evaluation.results import SMALL, outcome

OPTIONS = {"games": 20, **SMALL}


def test_each_cell_is_the_match_of_its_options(tmp_path):
    grid = {"cap": [1, 64], "keep": [1, 2]}
    result = gw.sweep("allocator:keep=9", grid, "rush", out=tmp_path, **OPTIONS)
    assert [tuple(cell.values()) for cell in result.cells] == [(1, 1), (1, 2), (64, 1), (64, 2)]
    alone = gw.match("allocator:cap=64,keep=1", "rush", **OPTIONS)
    assert outcome(result.matches[2]) == outcome(alone)
    assert result.best.score == max(each.score for each in result.matches)
    rows = list(csv.DictReader((tmp_path / "sweep.csv").read_text().splitlines()))
    assert (rows[2]["cap"], float(rows[2]["score"])) == ("64", alone.score)
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({}, "the grid must"),
        ({"cap": 4}, "a list of values for cap"),
        ({"cap": [4, 0]}, "cap must be"),
        ({"cpa": [4]}, "Did you mean 'cap'"),
        ({"cap": range(1, 10**6)}, "at most 1,000 cells"),
    ],
)
def test_a_bad_grid_is_named_before_any_game(tmp_path, grid, message):
    with pytest.raises(ValueError, match=message):
        gw.sweep("allocator", grid, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())
