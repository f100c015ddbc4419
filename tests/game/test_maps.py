import pickle

import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.game.maps.choice import SHIPPED
from gridwar_env.game.maps.text import MAX_BYTES
from tests.boards import snapshot

CLEAN = "x3 x o\nx x1.5 o2\nx o o10\n"
AS_TYPED = {
    "tabs": CLEAN.replace(" ", "\t"),
    "commas": CLEAN.replace(" ", ","),
    "commas and spaces": CLEAN.replace(" ", " ,  ").replace("\n", ",\n"),
    "semicolons": CLEAN.replace(" ", ";"),
    "quotes": '"x3","x","o"\n"x","x1.5","o2"\n"x","o","o10"',
    "capitals": CLEAN.upper(),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "a byte-order mark": "\ufeff" + CLEAN,
    "comments and blank lines": "# x, o ☃\n\n  " + CLEAN.replace("\n", " # o1\n \t\n,,\n"),
    "a version": "Version=1,,\n" + CLEAN,
    "spaces beside tabs": CLEAN.replace(" ", " \t "),
    "no last newline": CLEAN.strip(),
    "other ways to write a cell": "3x x. o0\nx0.0\u00a0x1.50 o+2\nx-0 O. o1e1",
}


def start_of(source, seed=0, **options):
    return snapshot(gw.Game(seed=seed, map=source, **options))


def test_a_map_is_the_position_before_the_first_reinforcement():
    game = gw.Game(seed=0, map="x3 o x\nx x1.5 o2\nx o o10")
    assert game.owner.tolist() == [[0, 1, 0], [0, 0, 1], [0, 1, 1]]
    assert game.units.tolist() == [[4, 0, 0], [1, 2.5, 3], [1, 1, 11]]
    assert (game.size, game.round) == (3, 1)


@pytest.mark.parametrize("style", AS_TYPED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_map_as_people_type_it_reads_as_the_clean_one(tmp_path, style, encoding):
    (file := tmp_path / "map.txt").write_bytes(AS_TYPED[style].encode(encoding))
    assert start_of(file) == start_of(str(file)) == start_of(AS_TYPED[style]) == start_of(CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x o\n\n# note\nx o o", "line 4: it has 3 cells, and the first row has 2"),
        ("x o\n" * 101, "line 101: a map has at most 100 rows"),
        ("# one row\nx x o\n", "line 2: a map needs at least 2 rows"),
        ("x o\n\nx o3m", "line 3: 'o3m' ends in 'm', which is no kind of terrain"),
        ("x o\nx^ o", "line 2: .* A mountain is a \\^ alone"),
        ("x o\n^ ^\n# below\nx o", "line 4: mountains cut the map in two"),
        ("^ ^\n^ ^", "gives every cell to \\^"),
        ("x1,5 o\nx o", "line 1: the number '5' has no owner, so it is ambiguous"),
        ("x 0\nx o", "line 1: the number '0' has no owner"),
        ("x o\nxo\n", "line 2: 'xo' is ambiguous"),
        ("x,,o\nx o", "line 1: a cell is missing"),
        ("x\t\to\nx\t\to", "line 1: a cell is missing before a comma or a tab"),
        ("version = 3\nx o\nx o", "upgrade GridWar"),
        ("version = one\nx o\nx o", "no valid format version"),
        ("x o\nx o-1", "line 2: 'o-1' has a negative number"),
        ("x o\nx o−1", "line 2: .* negative"),
        ("x o\nx o1e999", "line 2: .* more than 1e"),
        ("x o\nx onan", "line 2: 'onan' is not a cell"),
        ("x\no", "line 1: a row needs at least 2 cells"),
        ("x o " * 51 + "\n", "line 1: it has more than 100 cells"),
        ("\n" * (MAX_BYTES + 1) + "x o", "larger than the limit"),
        ("# nothing\n", "has no rows"),
        ("x x\nx x", "gives every cell to x"),
        ("o x\no x", "no units and no supply"),
        ("encircelment", "Did you mean 'encirclement'?"),
        ("train:0", "the number of maps must be"),
        (5, "map must be a name, a file or a map's text"),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_a_bad_map_is_refused_with_its_line_and_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        gw.Game(map=text)


@pytest.mark.parametrize("text", ["x xc ^ o\nx2.5f x o3c of", "X,X.C,^,O\r\n2.5XF;x;O3C;o0F"])
def test_a_map_can_be_a_rectangle_with_terrain(text):
    game = gw.Game(seed=0, map=text)
    assert (game.shape, game.size) == ((2, 4), (2, 4))
    assert game.terrain.tolist() == [[0, 3, 1, 0], [2, 0, 3, 2]]
    assert game.owner.tolist() == [[0, 0, -1, 1], [0, 0, 1, 1]]
    assert game.units.tolist() == [[1, 3, 0, 1], [3.5, 1, 6, 1]]
    assert start_of(game.rules.map.spec()) == snapshot(game)


def test_maps_that_differ_only_in_shape_or_terrain_have_different_names():
    texts = ["x o x o\nx o x o", "x o\nx o\nx o\nx o", "x o x o\nx o x of", "x o x o\nx o x oc"]
    assert len({gw.Game(map=text).rules.map for text in texts}) == len(texts)


def test_a_size_that_disagrees_with_the_map_is_refused():
    with pytest.raises(ValueError, match="the map is 3x3, so size cannot be 8"):
        gw.env(size=8, map=CLEAN)


@pytest.mark.parametrize("source", [*SHIPPED, CLEAN, "train", "test:3"])
def test_every_env_starts_from_the_map(source):
    options = {"map": source, "observation": "planes"}
    env, batch = gw.env(**options), pickle.loads(pickle.dumps(gw.BatchEnv(3, **options)))
    env.reset(seed=6)
    game = gw.Game(seed=6, map=source)
    assert snapshot(env.game) == snapshot(game)
    assert (batch.reset(seed=5).observation[1] == gw.observe(game, "planes")[0]).all()


def generated(source, size, count):
    """Their owners and units, without the centre of an odd board."""
    for seed in range(count):
        game = gw.Game(size, seed, map=source)
        layout = np.stack([game.owner, game.units - game.supplied])
        if game.owner.size % 2:
            layout[:, game.shape[0] // 2, game.shape[1] // 2] = 0.5, 0
        yield layout


@pytest.mark.parametrize("size", [2, 3, 8, 9, 100, (2, 5), (5, 4), (3, 7), (6, 12)])
def test_a_generated_map_is_the_same_for_both_sides(size):
    for owner, units in generated("train", size, 20):
        assert (owner == 1 - owner[::-1, ::-1]).all()
        assert (units == units[::-1, ::-1]).all()
        assert not owner[:, 0].any()


@pytest.mark.parametrize(("size", "least"), [(2, 8), (3, 100), (8, 400)])
def test_the_training_and_test_sets_are_varied_and_share_no_map(size, least):
    train, test = (list(generated(name, size, 400)) for name in ("train", "test"))
    seen = {each.tobytes() for layout in train for each in (layout, layout[:, ::-1])}
    assert not seen & {layout.tobytes() for layout in test}
    assert min(len({each.tobytes() for each in maps}) for maps in (train, test)) >= least


def test_a_counted_set_has_that_many_maps_and_is_part_of_a_larger_one():
    few, more = ({each.tobytes() for each in generated(f"train:{n}", 8, 200)} for n in (5, 10))
    assert (len(few), len(more), few < more) == (5, 10, True)


def test_records_know_a_map_by_its_content_and_replays_hold_it(tmp_path):
    (file := tmp_path / "map.txt").write_text(CLEAN)
    options = {"games": 2, "records": tmp_path / "games.jsonl"}
    gw.match("greedy", "random", map=file, replays=tmp_path / "all", workers=2, **options)
    assert gw.match("greedy", "random", map=CLEAN.upper(), **options).new_games == 0
    file.write_text(CLEAN.replace("10", "11"))
    with pytest.raises(ValueError, match="holds games on 3x3 with the map custom@"):
        gw.match("greedy", "random", map=file, **options)
    replay = min((tmp_path / "all").iterdir())
    assert "map" not in replay.read_text()
    assert gw.Replay.load(replay).game(0).units[2, 2] == 11
