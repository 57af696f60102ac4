"""Files that appear whole or not at all."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from parlascope.errors import FileError


def write_file(chunks: Iterable[bytes], path: Path) -> None:
    with whole_or_nothing(path) as file:
        file.writelines(chunks)


@contextmanager
def whole_or_nothing(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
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
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        partial.touch(0o600 if private else 0o666)
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.filename not in (None, str(partial)):  # of a file that was being read
            raise
        raise FileError(str(path), f"could not be written: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def read_and_close(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")
