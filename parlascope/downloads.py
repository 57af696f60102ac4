"""Files on their way out, to a browser or to a path that the user named."""

import io
import os
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from parlascope.errors import FileError

CONTENT_TYPES = {
    "jsonl": "application/jsonl; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "tex": "application/x-tex; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "json": "application/json",
    "txt": "text/plain; charset=utf-8",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "png": "image/png",
    "parquet": "application/vnd.apache.parquet",
    "zip": "application/zip",
}


def download(chunks: Iterable[bytes], name: str, extension: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(chunks, content_type=CONTENT_TYPES[extension])
    filename = f"{slugify(name, allow_unicode=True) or 'parlascope'}.{extension}"
    response["Content-Disposition"] = content_disposition_header(True, filename) or "attachment"
    return response


def zipped_folder(folder: Path) -> Iterator[bytes]:
    """Its files, uncompressed and a piece at a time, since a model's weights are large and do not shrink."""
    pieces: list[bytes] = []

    class Collector(io.RawIOBase):
        def write(self, data: Any) -> int:
            pieces.append(bytes(data))
            return len(data)

    with zipfile.ZipFile(Collector(), "w") as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            member = zipfile.ZipInfo.from_file(path, path.relative_to(folder))
            member.external_attr = 0o100644 << 16
            with path.open("rb") as source, archive.open(member, "w") as target:
                while piece := source.read(2**20):
                    target.write(piece)
                    yield from pieces
                    pieces.clear()
    yield from pieces


def write_file(chunks: Iterable[bytes], path: Path) -> None:
    """Write the whole file or none of it, so that a failure leaves an earlier export as it was."""
    if path.is_dir():
        raise FileError(str(path), "this is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise FileError(str(path), f"the folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():  # a pipe or /dev/stdout, which a rename would replace
        _write(chunks, path)
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        _write(chunks, partial)
        partial.replace(path)
    except OSError as error:
        raise FileError(str(path), f"could not be written: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def _write(chunks: Iterable[bytes], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)
        if path.is_file():
            file.flush()
            os.fsync(file.fileno())
