"""Reading files of a bounded size, and writing files that are never seen half written."""

import difflib
import errno
import itertools
import json
import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gridwar_env.checks import InputError, shown

PathLike = str | os.PathLike[str]

DRAFTS = ".*.????????.part"
_MOST_NEIGHBOURS = 1000
# Windows replaces no file while a reader, such as a match or a virus scanner, has it open.
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1, 1, 2) if sys.platform == "win32" else ()  # seconds
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)  # as on some clusters' file systems


def as_path(name: str, given: object) -> Path:
    """Check a user's path and expand `~`, which a shell leaves alone in `--out=~/runs`."""
    text = os.fspath(given) if isinstance(given, os.PathLike) else given
    try:
        if isinstance(text, str) and text and b"\0" not in os.fsencode(text):
            return Path(os.path.expanduser(text))  # noqa: PTH111 (Path raises for an unknown user)
    except UnicodeError:
        pass
    raise InputError(f"{name} must be a path, not {shown(given)}")


def as_folder(name: str, given: object) -> Path:
    """Check a path that must be a folder, or not exist yet."""
    if (path := as_path(name, given)).exists() and not path.is_dir():
        raise InputError(f"{name} must be a folder, and {path} is a file")
    return path


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Add `path` to any `OSError` in the block, since the error of a full disk names no file."""
    try:
        yield
    except OSError as error:
        named = error.filename if isinstance(error.__cause__, OSError) else str(path)
        raise OSError(error.errno, error.strerror or str(error), named) from error


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content`. If that is cut short, the earlier file stays as it was."""
    with _draft_of(path, content) as draft:
        for pause in _PAUSES:
            with suppress(PermissionError):
                draft.replace(path)
                return
            time.sleep(pause)
        try:
            draft.replace(path)
        except PermissionError as error:
            raise PermissionError(
                error.errno, f"{error.strerror}. Is it open in another program?"
            ) from None


@contextmanager
def _draft_of(path: Path, content: bytes | str) -> Iterator[Path]:
    if path.is_dir() or not path.parent.is_dir():
        why = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"cannot write {path}: {why}")
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        with writing(path):
            _write(draft, "xb", content)
            yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def append(path: Path, content: bytes) -> None:
    """Append to a file. This is not atomic: an interruption may leave part of `content`."""
    with writing(path):
        _write(path, "ab", content)


def _write(path: Path, mode: str, content: bytes | str) -> None:
    with path.open(mode) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())


def write_new(path: Path, content: bytes) -> bool:
    """Write `path` atomically unless it exists, and return whether it was written."""
    with _draft_of(path, content) as draft:
        try:
            path.hardlink_to(draft)  # unlike a rename, it never replaces a file
        except FileExistsError:
            return False
        except OSError:  # the file system has no links
            if exists(path):
                return False
            draft.replace(path)
    return True


def remove_drafts(folder: Path) -> None:
    """Remove the partial files of a killed process. No other process may be writing in `folder`."""
    for draft in folder.glob(DRAFTS):
        remove(draft)


def remove(path: Path) -> None:
    """Remove a file that is no longer needed, unless Windows refuses because it is open."""
    with suppress(FileNotFoundError, PermissionError):
        path.unlink()


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Hold a lock file, or raise `refusal`. The system frees the lock if the process is killed."""
    import filelock  # it loads asyncio, which would slow every start

    try:
        try:
            lock = filelock.FileLock(path).acquire(timeout=0)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            lock = filelock.SoftFileLock(f"{path}.soft").acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(refusal) from None
    with lock:
        yield


@contextmanager
def locked_inode(path: Path, refusal: str) -> Iterator[None]:
    """Create the file if needed, and on Unix lock its inode, which covers every link to it."""
    with writing(path):
        file = path.open("ab")
    with file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(refusal) from None
            except OSError as error:  # the lock file still covers the usual name
                if error.errno not in _NO_LOCKS:
                    raise
        yield


def exists(path: Path | str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path raises for a name that is too long)


def check_file(path: Path, kind: str, max_bytes: int) -> None:
    if not exists(path):
        raise InputError(f"{kind} {path} does not exist{similar_path(path)}")
    if not path.is_file():
        raise InputError(f"{kind} {path} is not a file")
    if path.stat().st_size > max_bytes:
        raise InputError(f"{kind} {path} is larger than the limit of {max_bytes:,} bytes")


def similar_path(missing: Path) -> str:
    """A ". Did you mean ...?" to end a message with, or "" if the folder has no similar name."""
    try:
        names = [each.name for each in itertools.islice(missing.parent.iterdir(), _MOST_NEIGHBOURS)]
    except (OSError, ValueError):
        return ""
    close = difflib.get_close_matches(missing.name[:100], names, n=1, cutoff=0.75)
    return f". Did you mean {str(missing.parent / close[0])!r}?" if close else ""


def read_bytes(path: Path, kind: str, max_bytes: int) -> bytes:
    check_file(path, kind, max_bytes)
    return path.read_bytes()


def read_text(path: Path, kind: str, max_bytes: int) -> str:
    check_file(path, kind, max_bytes)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{kind} {path} is not UTF-8 text: save it as UTF-8") from error


class _Entries(dict[str, Any]):
    def __missing__(self, key: str) -> Any:
        raise InputError(f"it has no {key!r}")


def json_object(content: bytes | str, what: str) -> dict[str, Any]:
    """Parse a JSON object. Looking up a missing key, at any depth, raises an `InputError`."""
    try:
        entry = json.loads(content, object_hook=_Entries)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is not a JSON object, or is cut short ({error})") from None
    if not isinstance(entry, dict):
        raise InputError(f"{what} is not a JSON object")
    return entry


def check_version(found: object, supported: int, what: str) -> None:
    if type(found) is not int or found < 1:
        raise InputError(f"{what} has no valid format version")
    if found > supported:
        raise InputError(
            f"{what} has format version {found}, and this GridWar reads up to {supported}: "
            "upgrade GridWar"
        )


def check_typed_version(text: str, supported: int, what: str) -> None:
    """Check the format version in a text file. `text` is what follows `version =`."""
    check_version(int(text) if text.isdecimal() and len(text) < 10 else None, supported, what)
