import itertools

import numpy as np
import pytest

from gridwar_env.agents.neural.dense import pack, run


@pytest.mark.parametrize("widths", [(1, 1), (63, 64, 5), (232, 130, 65, 9), (64, 200)])
def test_layers_of_any_width_give_the_plain_sums_to_the_last_bit(widths):
    random = np.random.default_rng(0)
    layers = [
        (random.standard_normal((a, b), np.float32), random.standard_normal(b, np.float32))
        for a, b in itertools.pairwise(widths)
    ]
    inputs = random.standard_normal((7, widths[0]), np.float32) * (random.random(widths[0]) < 0.6)
    values = inputs
    for number, (weight, bias) in enumerate(layers):
        values = np.maximum(values, 0) if number else values
        values = sum((np.outer(*pair) for pair in zip(values.T, weight, strict=True)), start=bias)
    assert np.array_equal(run(pack(layers), inputs), values)


def test_sums_that_overflow_stay_inside_the_weights():
    huge = np.full((3, 3), 3e38, np.float32), np.ones(3, np.float32)
    assert np.isposinf(run(pack([huge] * 4), np.ones((2, 3), np.float32))).all()
