"""A run's metrics, in a TensorBoard event file."""

import struct
import sys
import time
from pathlib import Path

from gridwar_env.files import writing

# tensorboardX would take seconds to import any torch that is installed, only to annotate a type.
_is_hidden = sys.modules.setdefault("torch", None) is None  # type: ignore[arg-type]
try:
    from tensorboardX.proto.event_pb2 import Event, SessionLog
    from tensorboardX.proto.summary_pb2 import Summary
    from tensorboardX.record_writer import masked_crc32c
finally:
    if _is_hidden:
        del sys.modules["torch"]


class EventLog:
    """Unlike the libraries' writers it has no thread, so that a full disk raises an error."""

    def __init__(self, folder: Path, first_step: int) -> None:
        """Start a new file. TensorBoard then hides older events from `first_step` on."""
        seconds, rest = divmod(time.time_ns(), 10**9)
        self._path = folder / f"events.out.tfevents.{seconds}.{rest:09}"
        folder.mkdir(exist_ok=True)
        self._write(file_version="brain.Event:2")
        self._write(step=first_step, session_log=SessionLog(status=SessionLog.START))

    def add(self, step: int, metrics: dict[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in metrics.items()]
        self._write(step=step, summary=Summary(value=values))

    def _write(self, **fields: object) -> None:
        event = Event(wall_time=time.time(), **fields).SerializeToString()
        with writing(self._path), self._path.open("ab") as file:
            for part in (struct.pack("<Q", len(event)), event):  # a TFRecord
                file.write(part + struct.pack("<I", masked_crc32c(part)))
