import pytest

from tests.playthroughs import GAMES, path_of, playthrough


@pytest.mark.parametrize("name", GAMES)
def test_a_stored_game_plays_out_the_same(name):
    assert path_of(name).exists(), "write it with: python -m tests.playthroughs"
    assert playthrough(name) == path_of(name).read_text()
