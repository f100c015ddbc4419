"""Ways to spoil a valid sample: in its structure, in its words, or in its bytes."""

import copy
import json
import re
from collections import Counter

import pytest
import safetensors
import safetensors.numpy
from hypothesis import settings
from hypothesis import strategies as st

from gridwar_env.checks import InputError

# As an error, this warning would take the place of the failure that it comes with.
large_inputs = pytest.mark.filterwarnings("ignore:Generating overly large repr")
# For a reader whose every result is trained with.
fewer = settings(max_examples=settings().max_examples // 3)

NUMBERS = [0, 1, -1, 2, 3, 7, 100, 101, 2**31, 2**63, 2**64, 10**400, -(10**30)]
NUMBERS += [0.0, -0.0, 0.5, 1.0, 1e6, 5e-324, 1e308, float("inf"), float("nan")]
TEXTS = ["", " ", "1", "none", "é☃", "\0", "~\0", "\ud800", "~nobody7/x", "x" * 300, "a\nb", "."]
TEXTS += ["board", "local", "conv", "territory", "outcome", "train:3", "x o\nx o", "hold", "self"]
VALUES = st.recursive(
    st.sampled_from([None, True, False, *NUMBERS, *TEXTS]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(TEXTS), inner),
    max_leaves=4,
)
_PIECES = [b"\0", b"\xff", b"\xff\xfe", b"\xef\xbb\xbf", b"\r", b"\n", b'"', b"-", b"e9", b"\\"]
_PIECES += [b"[" * 2000, b"9" * 5000]
outcomes = Counter()  # of the running test


def result_of(read, *arguments, **options):
    """What `read` returns, or `None` after a refusal. Any other error fails the test."""
    try:
        result = read(*arguments, **options)
    except InputError as error:
        outcomes["refused"] += 1
        message = str(error)
    else:
        outcomes["read"] += 1
        return result
    assert len(message.split()) > 2
    return None


@st.composite
def restructured(draw, sample, keys=()):
    """With parts replaced, dropped or repeated, or with one of `keys` added."""
    tree = copy.deepcopy(sample)
    for _ in range(draw(st.sampled_from([1, 1, 1, 2, 3]))):
        if not (places := list(_places(tree))):
            break
        parent, key = draw(st.sampled_from(places))
        change = draw(st.sampled_from(["alike", "alike", "any", "drop", "add"]))
        if change == "alike":
            parent[key] = draw(_like(parent[key]))
        elif change == "any":
            parent[key] = draw(VALUES)
        elif change == "drop":
            del parent[key]
        elif isinstance(parent, list):
            parent.append(copy.deepcopy(parent[key]))
        else:
            parent[draw(st.sampled_from([*keys, "other"]))] = draw(VALUES)
    return tree


def as_json(sample):
    return restructured(sample).map(lambda tree: json.dumps(tree).encode())


@st.composite
def reworded(draw, sample, words):
    """With words and separators replaced, added or dropped."""
    parts = re.findall(r"[\w.]+|\W", sample)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(parts)))
        parts[start : start + draw(st.integers(0, 1))] = [draw(st.sampled_from([*words, *TEXTS]))]
    return "".join(parts)


@st.composite
def damaged(draw, sample, within=None):
    """With bytes overwritten, added, dropped or cut off, among the first `within`."""
    content = bytearray(sample)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, min(len(content), within or len(content))))
        piece = draw(st.binary(max_size=2) | st.sampled_from([*_PIECES, *b"0 1 7 .".split()]))
        length = draw(st.sampled_from([len(piece), len(piece), 0, 1, 20, len(content)]))
        content[start : start + length] = piece
    return bytes(content)


def spoilt_tensors(path):
    """A safetensors file with other metadata, another array, or damaged bytes."""
    with safetensors.safe_open(path, "numpy") as file:
        ((key, text),) = file.metadata().items()
    content = path.read_bytes()
    arrays = safetensors.numpy.load(content)

    def with_metadata(metadata):
        return safetensors.numpy.save(arrays, {key: metadata.decode(errors="replace")})

    def with_array(name, change):
        own = {each: array for each, array in arrays.items() if each != name}
        return safetensors.numpy.save(own | change(name, arrays[name]), {key: text})

    changes = [
        lambda name, array: {},
        lambda name, array: {f"{name}/0": array},
        lambda name, array: {name: array.reshape(-1)[1:]},
        lambda name, array: {name: array.reshape(-1)[:0]},
        lambda name, array: {name: array[None]},
        lambda name, array: {name: array.astype("float64")},
        lambda name, array: {name: (array > 0)[...]},
        lambda name, array: {name: (-1 - abs(array))[...]},
        lambda name, array: {name: (array + float("nan")).astype("float32")[...]},
    ]
    return st.one_of(
        as_json(json.loads(text)).map(with_metadata),
        damaged(text.encode()).map(with_metadata),
        st.builds(with_array, st.sampled_from(sorted(arrays)), st.sampled_from(changes)),
        damaged(content, within=8 + int.from_bytes(content[:8], "little")),
    )


def _places(tree):
    """A long list counts by its ends, or its items would get all the changes."""
    for key in tree if isinstance(tree, dict) else {0, len(tree) - 1} if tree else ():
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from _places(tree[key])


def _like(value):
    if isinstance(value, bool):
        return st.just(not value)
    if isinstance(value, int | float):
        return st.sampled_from([value + 1, value - 1, *NUMBERS])
    if isinstance(value, str):
        return st.sampled_from([value[:-1], value * 2, value.upper(), *TEXTS])
    return VALUES
