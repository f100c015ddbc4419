import json
import pickle
from collections import Counter

import numpy as np
import pytest
import safetensors.numpy

import gridwar_env as gw
from gridwar_env.agents.load import load
from gridwar_env.agents.neural.policy_file import PolicyData, read_policy, save_policy
from gridwar_env.agents.registry import shipped_file
from tests.boards import drawn
from tests.paths import FORMATS

METADATA = {"version": 1, "network": "mlp", "observation": "local", "fractions": [1], "size": 8}
ARRAYS = {"0.weight": np.zeros((232, 5), np.float32), "0.bias": np.zeros(5, np.float32)}


def test_a_policy_takes_its_best_legal_move_or_samples(tmp_path):
    path, game = tmp_path / "policy.safetensors", drawn("x1 [o1] \n x. o.")
    bias = np.log(np.array([1, 50, 6, 3, 50], np.float32))  # actions 1 and 4 are masked
    save_policy(path, PolicyData([(ARRAYS["0.weight"], bias)], "local", (0.5,), 8))
    assert gw.make_agent(tmp_path).act(game) == (gw.Direction.LEFT, 0.5)
    sampler = gw.make_agent(f"{path}:sample=true")
    counts = Counter(sampler.act(game).direction.name for _ in range(2000))
    assert counts == pytest.approx({"HOLD": 200, "LEFT": 1200, "DOWN": 600}, abs=70)


@pytest.mark.parametrize("options", ["", ":sample=true"])
def test_a_policy_plays_the_same_alone_and_in_a_batch(options):
    class OneAtATime:
        def __init__(self):
            inner = gw.make_agent(spec)
            self.act, self.reset = inner.act, inner.reset

    spec = f"{FORMATS / 'run-v1'}{options}"
    alone, batched = (
        gw.match(a, "greedy", games=20, size=4, max_rounds=8) for a in (OneAtATime(), spec)
    )
    assert (alone.wins, alone.draws, alone.contrast_interval) == (
        batched.wins,
        batched.draws,
        batched.contrast_interval,
    )


def test_a_whole_board_policy_refuses_another_size(tmp_path):
    layers = [(np.zeros((8 * 9, 5), np.float32), ARRAYS["0.bias"])]
    save_policy(tmp_path / "policy.safetensors", PolicyData(layers, "board", (1.0,), 3))
    with pytest.raises(ValueError, match=r"shape \(8, 3, 3\), but on 8x8"):
        gw.make_agent(tmp_path).act(gw.Game())


@pytest.mark.parametrize(
    ("metadata", "arrays", "message"),
    [
        ({"version": 6}, {}, "upgrade GridWar"),
        ({"version": 4}, {}, "no 'sha256'"),
        ({"version": "1"}, {}, "no valid format version"),
        ({"observation": "pixels"}, {}, "observation must be one of"),
        ({"fractions": [0.5, 1]}, {}, "5 outputs, but its fractions make 9"),
        ({}, {"0.weight": np.zeros((7, 5), np.float32)}, "do not fit its 232 inputs"),
        ({}, {"0.bias": np.full(5, np.nan, np.float32)}, "NaN"),
        ({}, {"0.bias": np.zeros(5)}, "float32"),
        ({"network": "conv"}, {}, "observation must be one of 'planes', 'events', 'board'"),
        ({"network": "conv", "observation": "board"}, {}, "layer conv.0 lacks"),
        ({}, {"1.bias": np.zeros(5, np.float32)}, "layer 1 lacks"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused(tmp_path, metadata, arrays, message):
    path = tmp_path / "bad.safetensors"
    entries = {"gridwar_policy": json.dumps(METADATA | metadata)}
    safetensors.numpy.save_file(ARRAYS | arrays, path, entries)
    with pytest.raises(ValueError, match=message):
        gw.make_agent(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (pickle.dumps(ARRAYS), "not a safetensors file"),
        (safetensors.numpy.save(ARRAYS)[:-9], "damaged"),
        (safetensors.numpy.save(ARRAYS), "not an exported GridWar policy"),
    ],
    ids=["empty", "pickle", "cut", "foreign"],
)
def test_a_file_that_is_no_policy_is_refused(tmp_path, content, message):
    (tmp_path / "bad.safetensors").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        gw.make_agent(tmp_path / "bad.safetensors")


def test_a_pickled_policy_holds_its_weights_once_and_plays_the_same():
    agent, game = gw.make_agent("ppo"), gw.Game(seed=0)
    agent.act(game)
    pickled = pickle.dumps(agent)
    assert len(pickled) < 1.1 * sum(array.nbytes for array in load(agent).weights.arrays().values())
    assert pickle.loads(pickled).explain(game) == agent.explain(game)


@pytest.mark.parametrize("name", ["ppo", "champion-v1"])
def test_a_damaged_policy_is_refused(name, tmp_path):
    save_policy(path := tmp_path / "own.safetensors", read_policy(shipped_file(name)))
    new, old = path.read_bytes(), shipped_file(name).read_bytes()
    assert load(path).version == load(name).version
    flipped = new[:-9] + bytes([new[-9] ^ 1]) + new[-8:]
    for content in (flipped, new.replace(b"steps", b"stops", 1), old[:-4096] + bytes(4096)):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"own\.safetensors: it is damaged"):
            gw.match(path, "greedy")


def test_a_stored_policy_with_a_digest_opens():
    assert load(FORMATS / "policy-v4.safetensors").version == load(FORMATS / "run-v1").version
