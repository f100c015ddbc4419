import json
import pickle
import random

import pytest
from PIL import Image

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.replays.replay_file import MAX_BYTES
from tests.boards import future, mid_game, snapshot
from tests.paths import FORMATS

STORED = FORMATS / "replay-v1.json"


def played_on(start, count=150):
    """Random moves with random fractions, and the position before each and after the last."""
    game, chance, moves, positions = start.copy(), random.Random(0), [], [snapshot(start)]
    while not game.over and len(moves) < count:
        moves.append(
            gw.Move(chance.choice(game.legal_directions()), chance.choice([1, 1 / 3, 0.9]))
        )
        game.move(*moves[-1])
        positions.append(snapshot(game))
    return moves, positions


STARTS = {
    "usual": lambda: gw.Game(5, 2**64 - 1, tiebreak="territory"),
    "to the end": lambda: gw.Game(2, 0, max_rounds=3),
    "mid-game": mid_game,
    "determinized": lambda: mid_game().determinize(5),
}


@pytest.mark.parametrize("start", STARTS)
def test_a_saved_replay_gives_back_every_position_exactly(start, tmp_path):
    start = STARTS[start]()
    moves, positions = played_on(start)
    gw.Replay(start, moves, ("á", "b"), "c").save(tmp_path / "game.json")
    replay = gw.Replay.load(tmp_path / "game.json")
    assert [snapshot(replay.game(step)) for step in range(len(replay) + 1)] == positions
    assert (replay.moves, replay.names, replay.note) == (moves, ("á", "b"), "c")
    assert snapshot(pickle.loads(pickle.dumps(replay)).game()) == positions[-1]


def test_a_fork_keeps_the_luck_and_leaves_the_replay_alone():
    game = gw.Game(seed=4)
    replay = gw.Replay(game, [gw.Move(gw.Direction.HOLD)] * 70)
    fork = replay.game(10)
    assert future(fork, 100) == future(game, 110)[10:]
    fork.move(fork.legal_directions()[-1])
    assert snapshot(replay.game(10)) != snapshot(fork)
    with pytest.raises(ValueError, match="step must be a whole number from 0 to 70, not 71"):
        replay.game(71)


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ([(0, 1.0)] * 5, "more than 4 moves"),
        ([(1, 1.0), (1, 1.0), (1, 1.0)], r"move \d cannot be played: UP from \(0, \d\) leaves"),
        ([(7, 1.0)], "direction must be"),
        ([0], "must be a Move"),
    ],
)
def test_moves_that_cannot_be_played_are_refused(moves, cause):
    with pytest.raises(ValueError, match=cause):
        gw.Replay(gw.Game(2, 0, max_rounds=1), moves)


def test_the_stored_replays_still_open():
    usual, custom = gw.Replay.load(STORED), gw.Replay.load(FORMATS / "replay-v1-position.json")
    assert (usual.names, usual.game().winner) == (("greedy", "random"), 0)
    assert (custom.game(0).round, custom.moves[0].fraction, custom.note) == (3, 0.25, "A note")
    assert gw.Replay.load(FORMATS / "replay-v3.json")._recording.forfeit == 1


@pytest.mark.parametrize(
    ("names", "cause", "loser"),
    [
        (["a.py:Bot", "greedy"], "a.py:Bot, in act, raised ValueError: greedy", 0),
        (["greedy", "a.py:Bot"], "the process of a.py:Bot crashed", 1),
        (["a.py:Bot", "a.py:Bot2"], "a.py:Bot2, in reset, raised KeyError", 1),
        (["a.py:Bot", "a.py:Bot"], "a.py:Bot took more than 1 s in act", 0),  # it is to move
    ],
)
def test_an_older_forfeit_is_read_from_its_note(tmp_path, names, cause, loser):
    entry = json.loads((FORMATS / "replay-v1-forfeit.json").read_text())
    entry |= {"names": names, "note": f"A forfeit: {cause}"}
    (file := tmp_path / "game.json").write_text(json.dumps(entry))
    gw.Replay.load(file).save(file)
    assert json.loads(file.read_text())["forfeit"] == loser


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 4}, "format version 4, .* upgrade GridWar"),
        ({"format": None}, "not a GridWar replay"),
        ({"seed": -1}, "damaged: seed must be"),
        ({"seed": 1}, "damaged: move .* cannot be played"),
        ({"names": ["a"]}, "damaged: names must list"),
        ({"note": 1}, "damaged: note must be text"),
        ({"version": 3, "forfeit": 2, "versions": ["", ""]}, "damaged: forfeit must be one of"),
        ({"moves": "HHH"}, "damaged: its moves do not lead to the end that it states"),
        ({"moves": "HH☃"}, "damaged: move 3 is '☃'"),
        ({"moves": "H" * 5000}, "damaged: moves must be text of at most"),
        ({"fractions": [[2, [0]]]}, "damaged: a fraction must be"),
        ({"fractions": [[0.5, [10**30]]]}, "damaged: the step of a fraction"),
        ({"fractions": {}}, r"damaged: each of fractions must be \[share, steps\]"),
        ({"options": {"size": 4}}, "damaged: it has no 'max_rounds'"),
        (
            {"options": {"size": 100, "max_rounds": 10**6, "tiebreak": None, "fog": 1}},
            "at most 5,000,000",
        ),
        ({"position": "maps/start.txt"}, "damaged: expected an object with owner"),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_damaged_replay_is_refused_with_its_cause(tmp_path, change, cause):
    (file := tmp_path / "game.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    with pytest.raises(ValueError, match=cause):
        gw.Replay.load(file)


def test_a_replay_cut_off_anywhere_is_refused(tmp_path):
    content, file = STORED.read_bytes().rstrip(), tmp_path / "game.json"
    for length in range(len(content)):
        file.write_bytes(content[:length])
        with pytest.raises(ValueError, match="cut short"):
            gw.Replay.load(file)


def test_an_oversized_replay_and_another_kind_of_file_are_refused(tmp_path, capsys):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for path, cause in (
        (tmp_path / "huge.json", "larger than the limit"),
        (__file__, "not a JSON"),
    ):
        assert main(["replay", str(path)]) == 2
        assert cause in capsys.readouterr().err


def test_the_command_exports_a_gif_and_never_over_the_replay(tmp_path, capsys):
    line = ["replay", str(STORED), "--frames", "5", "--seconds", "1", "--gif"]
    assert main([*line, str(tmp_path / "game.gif")]) == 0
    with Image.open(tmp_path / "game.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (5, 200)
    assert main([*line, str(tmp_path / "game.json")]) == 2
    assert main([*line, str(tmp_path / "nowhere" / "game.gif")]) == 2
    assert "there is no folder" in capsys.readouterr().err
