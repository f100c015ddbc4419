"""An ONNX file, a learning curve and a run's kept policy are refused with a message, or work."""

from hypothesis import given
from hypothesis import strategies as st

import gridwar_env as gw
from gridwar_env.evaluation.curves import read_curve
from tests.fuzz.damage import damaged, fewer, large_inputs, result_of, spoilt_tensors
from tests.paths import FORMATS

pytestmark = large_inputs
MODEL = (FORMATS / "policy-v1.onnx").read_bytes()
AROUND = 120  # bytes at each end, which hold all but the weights


@given(
    damaged(MODEL[:AROUND]).map(lambda head: head + MODEL[AROUND:])
    | damaged(MODEL[-AROUND:]).map(lambda tail: MODEL[:-AROUND] + tail)
)
def test_an_onnx_file(folder, content):
    (path := folder / "model.onnx").write_bytes(content)
    result = result_of(gw.match, path, "hold", games=2, size=2, max_rounds=1)
    assert result is None or result.games == 2


@given(damaged((FORMATS / "run-v1" / "curve.csv").read_bytes()))
def test_a_learning_curve(folder, content):
    (path := folder / "curve.csv").write_bytes(content)
    curve = result_of(read_curve, path)
    assert curve is None or 0 <= curve["score"].min() <= curve["score"].max() <= 1


@fewer
@given(
    spoilt_tensors(FORMATS / "run-v1" / "policy.safetensors"), st.sampled_from([1, 99, 100, 101])
)
def test_a_kept_policy(folder, content, step):
    (folder / "run" / "policies").mkdir(exist_ok=True)
    (folder / "run" / "policies" / f"step-{100:012}.safetensors").write_bytes(content)
    agent = result_of(gw.make_agent, f"run:step={step}")
    assert agent is None or step <= 100
