"""Each input is refused with a message, or gives something that can be played with."""

import json

from hypothesis import given
from hypothesis import strategies as st

import gridwar_env as gw
from gridwar_env.agents.spec import format_spec, parse_spec
from gridwar_env.game.maps.choice import as_map
from tests.boards import snapshot
from tests.fuzz.damage import (
    as_json,
    damaged,
    large_inputs,
    restructured,
    result_of,
    reworded,
    spoilt_tensors,
)
from tests.paths import FORMATS

pytestmark = large_inputs

MAP = (FORMATS / "map-v2.txt").read_text()
MAP_WORDS = [*'xoXOfC^#,;\t\r\n"−\ufeff\u2028', "x1e12", "o1e-320", "x.", "٣", "version=", "test:"]
REPLAYS = [path.read_bytes() for path in sorted(FORMATS.glob("replay-*.json"))]
SPELLINGS = [
    *("greedy-v0", "allocator:cap=8,keep=2", "scenario:personality=raider", "ppo:sample=true"),
    *("expectimax:worlds=2,depth=1,extension=1,pruning=false", "planner:worlds=1,ms=0.5"),
    *("run:sample=true", "run/policy.safetensors", "mine.py:Bot:depth=3", "mine:Bot"),
]
SPELLING_WORDS = [*":=,/~-0248", "-1", "1e3", "nan", "1e-320", "true", "٣", ".py", ".safetensors"]


def plays_on(agent, game):
    for _ in range(3):
        if not game.over:
            move = agent.act(game)
            assert move.direction in game.legal_directions()
            game.move(*move)


def is_quick(agent):
    options = vars(getattr(agent, "options", agent))
    return options.get("worlds", 0) <= 16 and options.get("depth", 0) <= 2


def specs(sample):
    target, options = parse_spec(sample)
    other_options = restructured(options).map(lambda changed: format_spec(target, changed))
    return reworded(sample, SPELLING_WORDS) | other_options


@given(st.one_of(*map(specs, SPELLINGS), st.text()))
def test_a_spec(folder, spec):
    if (agent := result_of(gw.make_agent, spec)) and is_quick(agent):
        plays_on(agent, gw.Game(3, seed=0))


@given(
    reworded(MAP, MAP_WORDS)
    | reworded("train:12", MAP_WORDS)
    | damaged(MAP.encode())
    | damaged(MAP.encode("utf-16"))
)
def test_a_map(folder, source):
    if isinstance(source, bytes):
        (folder / "map.txt").write_bytes(source)
        source = folder / "map.txt"
    if game := result_of(gw.Game, seed=0, map=source):
        assert snapshot(game) == snapshot(gw.Game(seed=0, map=as_map(source).spec()))
        plays_on(gw.make_agent("greedy"), game)


@given(st.one_of(*(as_json(json.loads(each)) | damaged(each) for each in REPLAYS)))
def test_a_replay(folder, content):
    (path := folder / "replay.json").write_bytes(content)
    if (replay := result_of(gw.Replay.load, path)) is not None:
        game = replay.game(0)
        for move in replay.moves:
            game.move(*move)
        replay.save(path)
        assert snapshot(gw.Replay.load(path).game()) == snapshot(game)


@given(
    spoilt_tensors(FORMATS / "run-v1" / "policy.safetensors")
    | spoilt_tensors(FORMATS / "run-v1-conv" / "policy.safetensors")
    | spoilt_tensors(FORMATS / "run-v3-td" / "policy.safetensors")
)
def test_a_policy(folder, content):
    (path := folder / "policy.safetensors").write_bytes(content)
    if agent := result_of(gw.make_agent, path):
        plays_on(agent, gw.Game(4, seed=0))
