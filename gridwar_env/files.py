"""Reading files of a bounded size, and writing files that are never seen half written."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gridwar_env.checks import InputError


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content`. If that is cut short, the earlier file stays as it was."""
    if path.is_dir() or not path.parent.is_dir():
        why = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"cannot write {path}: {why}")
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_new(path: Path, content: bytes) -> bool:
    """Write `path` unless it exists, and return whether it was written."""
    try:
        path.touch(exist_ok=False)  # it keeps the name from other processes
    except FileExistsError:
        return False
    try:
        write_atomically(path, content)
    except BaseException:
        path.unlink()
        raise
    return True


def remove_drafts(folder: Path) -> None:
    """Those of a process that was killed as it wrote. Nobody else may be writing there."""
    for draft in folder.glob(".*.????????.part"):
        draft.unlink()


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """The system frees the lock when the process ends, also if it is killed."""
    import filelock  # it loads asyncio, which would slow every start

    try:
        lock = filelock.FileLock(path).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(refusal) from None
    with lock:
        yield


def check_file(path: Path, kind: str, max_bytes: int) -> None:
    if not path.is_file():
        raise InputError(f"{kind} {path} {'is not a file' if path.exists() else 'does not exist'}")
    if path.stat().st_size > max_bytes:
        raise InputError(f"{kind} {path} is larger than the limit of {max_bytes:,} bytes")


def read_bytes(path: Path, kind: str, max_bytes: int) -> bytes:
    check_file(path, kind, max_bytes)
    return path.read_bytes()


def read_text(path: Path, kind: str, max_bytes: int) -> str:
    check_file(path, kind, max_bytes)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{kind} {path} is not UTF-8 text: save it as UTF-8") from error


def check_version(found: object, supported: int, what: str) -> None:
    if type(found) is not int or found < 1:
        raise InputError(f"{what} has no valid format version")
    if found > supported:
        raise InputError(
            f"{what} has format version {found}, and this GridWar reads up to {supported}: "
            "upgrade GridWar"
        )
