import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridwar_env as gw
from gridwar_env.game.combat import resolve_combat
from tests import reference
from tests.paths import DATA

ROWS = list(csv.DictReader((DATA / "combat.csv").read_text().splitlines()))
FORCES = st.floats(1e-6, 1e9)


def fight_on_board(attackers, defenders, can_retreat):
    """The result as the compiled game shows it. A spare cell keeps the game from ending."""
    owner = [[0, 1, int(can_retreat)], [0, 0, 0], [0, 0, 1]]
    units = [[attackers, defenders, 0], [0, 0, 0], [1, 0, 0]]
    game = gw.Game.from_position(owner, units, (0, 0), [[0, 0, 0], [0, 0, 0], [1, 0, 0]])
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


@given(FORCES, FORCES, st.booleans())
def test_a_fight_keeps_the_difference_of_squares(attackers, defenders, can_retreat):
    fight = resolve_combat(attackers, defenders, can_retreat)
    assert 0 < fight.attackers <= attackers
    assert 0 <= fight.defenders <= defenders
    assert fight.attackers**2 - fight.defenders**2 == pytest.approx(
        attackers**2 - defenders**2, abs=1e-8 * max(attackers, defenders) ** 2
    )
