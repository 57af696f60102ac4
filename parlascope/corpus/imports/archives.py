"""Unpack zip, tar and singly compressed files, within stated limits and only into the given folder."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from parlascope.errors import FileError

MAX_UNPACKED_BYTES = 200 * 2**30
MAX_FILES = 500_000
MAX_NESTING = 3
# Far above what real proceedings shrink by, and low enough to stop a file that would fill the disk.
MAX_EXPANSION = 500
MAX_EXPANSION_FROM_BYTES = 100 * 2**20
MAX_TAR_PADDING = 16 * 2**20

TAR_SUFFIXES = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2")
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
# A password or an unknown method is a RuntimeError in zipfile.
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError, RuntimeError)


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *TAR_SUFFIXES, *DECOMPRESSORS))


class Unpacker:
    def __init__(self, folder: Path, report: Callable[[str], None]) -> None:
        self._folder = folder
        self._report = report
        self._files = 0
        self._bytes = 0

    def unpack(self, archive: Path, file: str, depth: int) -> list[tuple[Path, str]]:
        """Each member's place on disk and its name in the archive, in the order of the names."""
        if depth >= MAX_NESTING:
            raise FileError(file, f"archives are nested more than {MAX_NESTING} deep. Unpack it first.")
        allowed = self._bytes + max(MAX_EXPANSION_FROM_BYTES, MAX_EXPANSION * archive.stat().st_size)
        unpacked = []
        try:
            for name, stream in _members(archive):
                self._report(f"Unpacking {name}")
                unpacked.append((self._store(name, stream, file, min(allowed, MAX_UNPACKED_BYTES)), name))
        except (*DAMAGE, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the archive's
                raise
            cause = str(error).splitlines()[0].rstrip(":")
            raise FileError(file, f"the archive is damaged, cut short or encrypted ({cause}).") from error
        return sorted(unpacked, key=lambda member: member[1])

    def _store(self, name: str, stream: IO[bytes], file: str, allowed: int) -> Path:
        self._files += 1
        if self._files > MAX_FILES:
            raise FileError(file, f"an import may have at most {MAX_FILES:,} files.")
        # Only the last part of a member's name is used, so no member can choose where it lands.
        path = self._folder / str(self._files) / (PurePosixPath(name).name[-100:].strip(".") or "unnamed")
        path.parent.mkdir(parents=True)
        with path.open("wb") as target:
            while chunk := stream.read(2**20):
                self._bytes += target.write(chunk)
                if self._bytes > allowed:
                    limit = f"{MAX_EXPANSION} times its own size or {MAX_UNPACKED_BYTES >> 30} GB"
                    raise FileError(file, f"the archive unpacks to more than {limit}.")
        return path


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Regular files only: links and devices are passed over."""
    name = archive.name.lower()
    if name.endswith(".zip"):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as stream:
                        yield entry.filename.replace("\\", "/"), stream
    elif name.endswith(TAR_SUFFIXES):
        with tarfile.open(archive, errors="replace") as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, content
            # tarfile takes a damaged or missing header for the end, and leaves the checksum after the real end unread.
            if not (padding := tar.fileobj.read(MAX_TAR_PADDING)) or padding.strip(b"\0"):
                raise tarfile.TarError("a file's header is unreadable")
    else:
        with DECOMPRESSORS[archive.suffix.lower()](archive) as stream:
            yield archive.stem, stream
