import pytest

import gridwar_env as gw
from gridwar_env.viewer.previews import preview
from tests.boards import drawn

POSITION = "[x9] o3 o. \n x. x. o."


@pytest.mark.parametrize(("strength", "kind"), [(1, "capture"), (4, "repulse")])
def test_a_preview_is_what_the_move_does_under_the_games_rules(strength, kind):
    game = drawn(POSITION, defender_strength=strength, terrain=[[0, 2, 0], [0, 0, 3]])
    shown = preview(game, gw.Direction.RIGHT, 1.0)
    game.move(gw.Direction.RIGHT, advance=False)
    assert shown["kind"] == kind
    assert shown["after"] == pytest.approx(
        [game.units[game.owner == side].sum() for side in (0, 1)]
    )


def test_a_blind_player_learns_nothing_from_a_preview():
    game = drawn(POSITION, fog="blind")
    assert preview(game, gw.Direction.RIGHT, 0.5) == {"kind": "unseen", "stack": 4.5}
