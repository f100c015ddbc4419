"""Reads an ONNX file into one self-contained model, so that the runtime never opens a file."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import onnx
from google.protobuf.message import DecodeError, Message
from onnx.external_data_helper import load_external_data_for_tensor

from gridwar_env.checks import InputError, prefixed, shown
from gridwar_env.files import check_file, check_typed_version, read_bytes

VERSION = 1
MAX_BYTES = 2**30  # including its external weight files

_READS_FILES = "EPContext"  # the operator of a model that was compiled for one accelerator


class Model(NamedTuple):
    content: bytes
    metadata: dict[str, str]  # with keys in lower case
    may_loop: bool  # it has a Loop node, and so may never return


def read_model(path: Path) -> Model:
    content = read_bytes(path, "the ONNX file", MAX_BYTES)
    with prefixed(f"cannot use the ONNX file {path}: "):
        try:
            model = onnx.load_model_from_string(content)
        except DecodeError:
            raise InputError("it is damaged, or is no ONNX model") from None
        model.DiscardUnknownFields()  # a newer runtime might find a path in them
        operators, room = set(), MAX_BYTES - len(content)
        for part in list(_parts(model)):
            if isinstance(part, onnx.NodeProto):
                operators.add(part.op_type)
            elif isinstance(part, onnx.TensorProto) and part.data_location == part.EXTERNAL:
                _load_weights(part, path)
                if (room := room - len(part.raw_data)) < 0:
                    raise InputError(f"with its weights it passes the limit of {MAX_BYTES:,} bytes")
        if _READS_FILES in operators:
            raise InputError(f"it has an {_READS_FILES} node: use the model that it was made from")
        metadata = {str(each.key).strip().lower(): str(each.value) for each in model.metadata_props}
        check_typed_version(metadata.get("gridwar_version", "1"), VERSION, "it")
        return Model(model.SerializeToString(), metadata, "Loop" in operators)


def _parts(message: Any) -> Iterator[Any]:
    """Every message at any depth: a tensor can sit in a subgraph, a function or an attribute."""
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if isinstance(value, Message) else value:
                yield from _parts(part)


def _load_weights(tensor: Any, model: Path) -> None:
    """A link may lead where the model's own link leads, as in a model hub's cache."""
    folder, home = model.parent.resolve(), model.resolve().parent
    locations = [entry.value for entry in tensor.external_data if entry.key == "location"]
    try:
        (location,) = locations
        path = Path(os.path.realpath(folder / location))
    except (TypeError, ValueError):
        raise InputError(f"its weights have no valid location: {shown(locations)}") from None
    is_inside = Path(os.path.normpath(folder / location)).is_relative_to(folder)
    if not is_inside or not (path.is_relative_to(folder) or path.parent == home):
        raise InputError(f"its weights are in {shown(location)}, which is outside its folder")
    check_file(path, "its file of weights", MAX_BYTES)
    try:
        next(each for each in tensor.external_data if each.key == "location").value = path.name
        load_external_data_for_tensor(tensor, str(path.parent))
    except (onnx.checker.ValidationError, ValueError, TypeError, OverflowError, OSError) as error:
        raise InputError(f"its weights in {shown(location)} cannot be read: {error}") from None
    tensor.data_location = tensor.DEFAULT
    del tensor.external_data[:]
