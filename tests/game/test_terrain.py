import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.game.games import grids_of
from gridwar_env.game.maps.text import parse_map
from gridwar_env.game.terrain import first_walled_off
from tests.boards import snapshot

SHAPES = [(2, 2), (2, 9), (9, 2), (3, 3), (5, 8), (8, 8), (7, 13)]


def at(text, active, **rules):
    """A map's position before any reinforcement, with `active` to move."""
    return gw.Game.from_position(**parse_map(text, "it").grids(), active=active, **rules)


def test_no_move_enters_a_mountain():
    game = at("x5 ^ o\nx x o1", (0, 0))
    before = snapshot(game)
    assert game.legal_directions() == [gw.Direction.HOLD, gw.Direction.DOWN]
    assert gw.observe(game, "planes")[1].tolist() == [1, 0, 0, 1, 0]
    with pytest.raises(ValueError, match=r"RIGHT from \(0, 0\) runs into a mountain"):
        game.move(gw.Direction.RIGHT)
    assert snapshot(game) == before


def test_a_mountain_is_no_home_edge_and_no_refuge():
    game = at("x5 o3 ^ o\nx x x o1", (0, 0))
    assert not game.supplied[0, 1]
    game.move(gw.Direction.RIGHT)
    assert (game.owner[0, 1], game.units[0, 1]) == (1, 0)  # a tie with no retreat


def test_owning_every_open_cell_wins():
    game = at("x5 o\n^ x", (0, 0))
    game.move(gw.Direction.RIGHT)
    assert (game.over, game.winner) == (True, 0)


def test_a_city_pays_only_while_it_is_supplied():
    game = gw.Game(seed=0, map="xc oc x o\nx x x oc", reinforcement=2)
    assert game.units.tolist() == [[6, 0, 2, 2], [2, 2, 2, 6]]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("source", [None, "train"])
def test_generated_terrain_is_symmetric_connected_and_leaves_the_home_edges_open(shape, source):
    games = gw.GameBatch(150, seed=0, size=shape, terrain=0.5, map=source)
    assert (games.terrain == games.terrain[:, ::-1, ::-1]).all()
    assert games.supplied[:, :, [0, -1]].any(axis=1).all()
    assert not any(map(first_walled_off, games.terrain))
    assert ((games.owner == -1) == (games.terrain == gw.Terrain.MOUNTAIN)).all()


@pytest.mark.parametrize("share", [0.05, 0.2, 0.5])
def test_about_that_share_of_the_cells_has_terrain_of_each_kind(share):
    counts = np.bincount(gw.GameBatch(500, seed=0, terrain=share).terrain.ravel()) / (500 * 64)
    assert 1 - counts[0] == pytest.approx(share, rel=0.08)
    assert counts[1:].min() > share / 5


def test_terrain_never_changes_and_is_no_secret():
    games = gw.GameBatch(8, seed=0, terrain=0.4, fog=1)
    terrain = games.terrain
    games.play_out("greedy", moves=200)
    assert (games.terrain == terrain).all()
    assert (games.determinize(0).terrain == terrain).all()
    assert games.visible[terrain == gw.Terrain.MOUNTAIN].all()


def test_the_way_to_the_front_leads_round_mountains_and_so_does_sight():
    game = at("x1 ^ o\nx ^ o\nx x o", (0, 0), fog=2)
    assert grids_of(game, "front_distance")[0].tolist() == [[4, 0, 3], [3, 0, 2], [2, 1, 1]]
    assert game.visible[:, 2].tolist() == [False, True, True]


def test_a_maze_longer_than_the_largest_distance_is_played_without_an_illegal_move():
    terrain = np.zeros((21, 40), int)
    terrain[1::4, 1:] = terrain[3::4, :-1] = 1
    owner = np.where(terrain, -1, 0)
    owner[0, -1] = 1
    games = gw.GameBatch.of([gw.Game.from_position(owner, 1 - terrain, (0, 0), terrain=terrain)])
    assert grids_of(games, "front_distance").max() == 254
    games.play_out("rush", moves=2000)
    assert not games.units[0, terrain == 1].any()
