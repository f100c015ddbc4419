import os
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import gridwar_env as gw
from gridwar_env.agents.onnx import agent as onnx_agent
from tests.evaluation.results import SMALL, outcome
from tests.paths import FORMATS

WEIGHTS = np.random.default_rng(0).normal(size=(232, 5)).astype(np.float32)
OPTIONS = {"games": 6, **SMALL}


def model_of(weights=WEIGHTS, batch="n", nodes=None, extra=(), **metadata):
    graph = helper.make_graph(
        nodes or [helper.make_node("MatMul", ["x", "w"], ["logits"])],
        "policy",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [batch, len(weights)])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(weights, "w"), *extra],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)])
    helper.set_model_props(
        model, {k: v for k, v in ({"observation": "local"} | metadata).items() if v}
    )
    return model


@pytest.fixture
def saved(tmp_path):
    def save(model):
        (path := tmp_path / "own" / "model.onnx").parent.mkdir(exist_ok=True)
        path.write_bytes(model.SerializeToString())
        return path

    return save


@pytest.fixture(scope="module")
def expected():
    return outcome(gw.match(gw.policy_agent(lambda seen: seen @ WEIGHTS), "random", **OPTIONS))


@pytest.mark.parametrize("workers", [1, 2])
def test_a_stored_file_plays_as_its_network_does(workers, expected):
    path = FORMATS / "policy-v1.onnx"
    assert outcome(gw.match(path, "random", workers=workers, **OPTIONS)) == expected
    assert gw.load_policy(path).logits(np.eye(232)) == pytest.approx(WEIGHTS)
    gymnasium.make_vec("GridWar-v1", 4, opponent=str(path)).reset(seed=0)


def test_a_file_for_batches_of_one_plays_and_says_that_it_is_slow(saved, expected, caplog):
    assert outcome(gw.match(saved(model_of(batch=1)), "random", **OPTIONS)) == expected
    assert "is slow" in caplog.text


def test_weights_beside_the_file_count_for_its_version(tmp_path, expected):
    versions = []
    for number, weights in enumerate((-WEIGHTS, WEIGHTS)):
        (path := tmp_path / str(number) / "model.onnx").parent.mkdir()
        onnx.save(model_of(weights), path, save_as_external_data=True, location="weights.data")
        result = gw.match(path, "random", records=tmp_path / "records.jsonl", **OPTIONS)
        versions.append(result.versions[0])
    assert (outcome(result), len(set(versions))) == (expected, 2)
    moved = shutil.copytree(path.parent, tmp_path / "moved") / "model.onnx"
    assert gw.match(moved, "random", records=tmp_path / "records.jsonl", **OPTIONS).new_games == 0


@pytest.mark.parametrize(
    ("metadata", "options"),
    [
        ({"fractions": "[0.5, 1.0]"}, ""),
        ({"Fractions": "0.5;1", "observation": " Local"}, ""),
        ({"fractions": "1", "observation": "planes"}, ":observation=local,fractions=0.5+1"),
    ],
)
def test_the_metadata_or_the_spec_names_the_options(saved, metadata, options):
    policy = gw.load_policy(f"{saved(model_of(np.zeros((232, 9), 'f4'), **metadata))}{options}")
    assert (policy.observation, policy.fractions) == ("local", (0.5, 1.0))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (model_of(observation=None), "'planes' has the shape.*fits observation='local'"),
        (model_of(observation="locl"), "Did you mean 'local'"),
        (model_of(fractions="half"), "fractions must be numbers"),
        (model_of(gridwar_version="2"), "upgrade GridWar"),
        (model_of(WEIGHTS[:9]), r"shape \(9,\), but on 8x8 .* has the shape \(232,\)"),
        (model_of(WEIGHTS[:, :4]), r"in the shape \(observations, 5\)"),
        (model_of(WEIGHTS * np.inf), "logits that are NaN or infinite"),
        (model_of(batch=32), "batches of 32 only"),
        (model_of(nodes=[helper.make_node("Guess", ["x"], ["logits"])]), "cannot load it"),
        (model_of(nodes=[helper.make_node("EPContext", ["x"], ["logits"])]), "EPContext node"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_model_that_cannot_play_is_refused_before_any_game(saved, model, message):
    with pytest.raises(ValueError, match=message):
        gw.match(saved(model), "hold")


@pytest.mark.parametrize("place", ["initializer", "constant"])
@pytest.mark.parametrize("way", ["up", "absolute", "link", "linked folder"])
@pytest.mark.posix
def test_a_model_reads_no_file_outside_its_folder(saved, tmp_path, place, way):
    (secret := tmp_path / "secret").write_bytes(WEIGHTS.tobytes())
    model = model_of()
    (saved(model).parent / "link").symlink_to(secret)
    (tmp_path / "own" / "folder").symlink_to(tmp_path)
    location = {"up": "../secret", "absolute": str(secret), "link": "link"}.get(
        way, "folder/secret"
    )
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=WEIGHTS.shape, data_location=1)
    tensor.external_data.add(key="location", value=location)
    del model.graph.initializer[:]
    if place == "constant":
        model.graph.node.insert(0, helper.make_node("Constant", [], ["w"], value=tensor))
    else:
        model.graph.initializer.append(tensor)
    with pytest.raises(ValueError, match="outside its folder"):
        gw.make_agent(saved(model))


@pytest.mark.posix
def test_a_model_and_its_weights_may_be_links_into_a_hubs_cache(tmp_path, expected):
    (blobs := tmp_path / "blobs").mkdir()
    (snapshot := tmp_path / "snapshots" / "main").mkdir(parents=True)
    onnx.save(model_of(), snapshot / "model.onnx", save_as_external_data=True, location="w.data")
    for number, path in enumerate(list(snapshot.iterdir())):
        path.rename(blobs / str(number))
        path.symlink_to(f"../../blobs/{number}")
    assert outcome(gw.match(snapshot / "model.onnx", "random", **OPTIONS)) == expected


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="it needs Linux")
def test_a_model_stays_on_the_cores_of_its_process():
    code = f"""
import os
os.sched_setaffinity(0, cores := {{min(os.sched_getaffinity(0))}})
import gridwar_env as gw
agent = gw.make_agent({str(FORMATS / "policy-v1.onnx")!r})
assert all(os.sched_getaffinity(int(thread)) == cores for thread in os.listdir("/proc/self/task"))
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_model_that_never_ends_is_stopped(saved, monkeypatch):
    monkeypatch.setattr(onnx_agent, "TRIAL_SECONDS", 0.2)
    body = onnx.parser.parse_graph(
        "body (int64 i, bool go, float[n,5] y) => (bool on, float[n,5] z)"
        "{ on = Identity(go)  z = Neg(y) }"
    )
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["start"]),
        helper.make_node("Loop", ["", "true", "start"], ["logits"], body=body),
    ]
    model = model_of(nodes=nodes, extra=[numpy_helper.from_array(np.array(True), "true")])
    with pytest.raises(ValueError, match=r"took more than 0\.2 s"):
        gw.match(saved(model), "hold")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.delitem(sys.modules, "gridwar_env.agents.onnx.session", raising=False)
    with pytest.raises(ImportError, match=r"gridwar\[onnx\]"):
        gw.make_agent(FORMATS / "policy-v1.onnx")
