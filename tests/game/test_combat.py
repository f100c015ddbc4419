import csv
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridwar_env as gw
from tests import reference
from tests.paths import DATA

ROWS = list(csv.DictReader((DATA / "combat.csv").read_text().splitlines()))
FORCES = st.floats(1e-6, 1e9)


def fight_on_board(attackers, defenders, can_retreat, **rules):
    """The result as the compiled game shows it. A spare cell keeps the game from ending."""
    owner = [[0, 1, int(can_retreat)], [0, 0, 0], [0, 0, 1]]
    units = [[attackers, defenders, 0], [0, 0, 0], [1, 0, 0]]
    game = gw.Game.from_position(owner, units, (0, 0), [[0, 0, 0], [0, 0, 0], [1, 0, 0]], **rules)
    game.move(gw.Direction.RIGHT)
    top, sides = game.units[0], game.owner[0]
    return sides[1] == 0, top[sides == 0].sum(), top[sides == 1].sum()


@pytest.mark.parametrize("fight", [fight_on_board, reference.fight])
def test_fights_match_the_integrated_equations(fight):
    assert len(ROWS) == 45
    for row in ROWS:
        attackers, defenders, can_retreat, *expected = (float(value) for value in row.values())
        captured, *survivors = fight(attackers, defenders, bool(can_retreat))
        assert [float(captured), *survivors] == pytest.approx(expected, rel=1e-6), row


@pytest.mark.parametrize("scale", [1, 0.1, 1 / 3, 0.7, 1e-7, 12345.678])
def test_rounding_never_decides_a_tie(scale):
    assert not fight_on_board(4 * scale, 3 * scale, True)[0]
    assert fight_on_board(5 * scale, 3 * scale, False) == (False, pytest.approx(4 * scale), 0.0)
    assert fight_on_board(4 * scale * (1 + 1e-8), 3 * scale, True)[0]
    assert fight_on_board(5 * scale * (1 + 1e-8), 3 * scale, False)[0]


@given(FORCES, FORCES, st.booleans(), st.floats(0.01, 100))
def test_a_fight_keeps_the_difference_of_squares(attackers, defenders, can_retreat, k):
    _, attackers_left, defenders_left = fight_on_board(
        attackers, defenders, can_retreat, defender_strength=k
    )
    assert 0 < attackers_left <= attackers
    assert 0 <= defenders_left <= defenders
    assert attackers_left**2 - k * defenders_left**2 == pytest.approx(
        attackers**2 - k * defenders**2, abs=1e-8 * max(attackers**2, k * defenders**2)
    )


def integrated(attackers, defenders, a, d, k):
    """dA/dt = −k·D and dD/dt = −A by the midpoint method, in ever shorter steps up to a break."""
    now, step = (attackers, defenders), 1e-3 / k**0.5
    while step > 1e-14:
        half = now[0] - step / 2 * k * now[1], now[1] - step / 2 * now[0]
        then = now[0] - step * k * half[1], now[1] - step * half[0]
        if then[0] > a * attackers and then[1] > d * defenders:
            now = then
        else:
            captured, step = then[0] > a * attackers, step / 2
    return captured, *now


def test_fights_under_any_rules_match_a_numerical_solution():
    chance, captures = random.Random(0), 0
    for _ in range(200):
        a, d = (chance.choice([0, chance.uniform(0, 0.99), chance.uniform(0, 0.99)]) for _ in "ad")
        k, can_retreat, in_fort = 10 ** chance.uniform(-2, 2), *chance.choices([False, True], k=2)
        attackers, defenders = k**0.5 * chance.uniform(1, 30), chance.uniform(1, 15)
        rules = {"attacker_break": a, "defender_break": d, "defender_strength": k}
        terrain = [[0, 2 * in_fort, 0], [0, 0, 0], [0, 0, 0]]
        captured, *left = fight_on_board(
            attackers, defenders, can_retreat, terrain=terrain, **rules
        )
        expected = integrated(attackers, defenders, a, d * can_retreat, k * (1 + in_fort))
        assert (captured, *left) == pytest.approx(expected, rel=1e-4, abs=1e-6), rules
        captures += captured
    assert 50 < captures < 150


@pytest.mark.parametrize(
    ("attackers", "defenders", "rules"),
    [
        (3, 3, {"attacker_break": 0.3, "defender_break": 0.3}),
        (8, 3, {"defender_strength": 4}),
        (8, 3, {"defender_strength": 2, "terrain": [[0, 2, 0], [0, 0, 0], [0, 0, 0]]}),
    ],
)
def test_ties_go_to_the_defender_under_other_rules(attackers, defenders, rules):
    assert not fight_on_board(attackers, defenders, True, **rules)[0]
    assert fight_on_board(attackers * (1 + 1e-8), defenders, True, **rules)[0]
