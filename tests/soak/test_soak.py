import pytest

import gridwar_env as gw
from gridwar_env.game.games import cells_of
from tests.boards import mid_game
from tests.soak.invariants import Inspector
from tests.soak.run import soak

pytestmark = pytest.mark.xdist_group("soak")  # one process compiles the checks


def test_the_invariants_hold_on_mixed_sizes_and_options():
    tally = soak(100_000, 3000, agents=("random", "greedy", "front_goal"), fog=False)
    assert tally["bouts"] > 20
    assert tally["games"] > 100


@pytest.mark.parametrize(
    ("field", "flaw"),
    [
        ("supplied", "supply differs"),
        ("units", "a total differs"),
        ("front_distance", "a distance"),
        ("link", "a search"),
        ("packed", "the pending cells"),
    ],
)
def test_a_damaged_game_is_noticed(field, flaw):
    batch = gw.GameBatch.of([mid_game()])
    Inspector(batch).check()
    values = cells_of(batch)[field][0]
    values[33] = values[34] if field == "packed" else not values[33]
    with pytest.raises(AssertionError, match=flaw):
        Inspector(batch).check()
