"""Atomic writes: a file appears complete or not at all."""

import fcntl
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from parlascope.errors import FileError

_PART_NAME = ".parlascope-{}.part"
_DESCRIPTORS = Path("/proc/self/fd")


def write_file(chunks: Iterable[bytes], path: Path) -> None:
    with atomic_write(path) as file:
        file.writelines(chunks)


@contextmanager
def atomic_write(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Write the whole file or none of it, so that a failure leaves an earlier one as it was."""
    if path.is_dir():
        raise FileError(str(path), "this is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise FileError(str(path), f"the folder {path.parent} does not exist.")
    # A rename would replace a pipe, or the file that the shell has opened for us with >>.
    if str(path).startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file()):
        with path.open("ab") as file:
            yield file
        return
    path = path.resolve()
    # Not the process's id, which workers in two containers may share.
    partial = path.with_name(_PART_NAME.format(uuid.uuid4().hex))
    mode = 0o600 if private else 0o666
    try:
        _remove_abandoned_parts(path.parent)
        unnamed = _open_unnamed(path.parent, mode)
        with os.fdopen(unnamed or os.open(partial, os.O_WRONLY | os.O_CREAT, mode), "wb") as file:
            with suppress(OSError):  # some network drives have no locks, and then nothing counts as abandoned
                fcntl.flock(file, fcntl.LOCK_EX)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if unnamed:
                # Python follows this link only when it is also given a descriptor.
                os.link(_DESCRIPTORS / str(unnamed), partial, src_dir_fd=unnamed)
            partial.replace(path)
    except OSError as error:
        if error.filename not in (None, str(partial)):  # of a file that was being read
            raise
        raise FileError(str(path), f"could not be written: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def _open_unnamed(folder: Path, mode: int) -> int | None:
    """Linux can write a file before it has a name, so that even a killed process leaves nothing behind."""
    if hasattr(os, "O_TMPFILE") and _DESCRIPTORS.is_dir():
        with suppress(OSError):  # not on every file system
            return os.open(folder, os.O_WRONLY | os.O_TMPFILE, mode)
    return None


def _remove_abandoned_parts(folder: Path) -> None:
    """On other systems a killed writer leaves its part file. A live one locks its file before it writes."""
    for partial in folder.glob(_PART_NAME.format("*")):
        with suppress(OSError):
            if partial.stat().st_size:
                with partial.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    partial.unlink()


def read_and_close(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")
