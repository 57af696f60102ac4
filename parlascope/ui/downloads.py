"""File downloads."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from parlascope.safe_files import read_and_close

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
    "bin": "application/octet-stream",
    "zip": "application/zip",
}


def download(chunks: Iterable[bytes], name: str, extension: str) -> StreamingHttpResponse:
    """The first chunk is made at once, so that a download that cannot begin gets an error page."""
    rest = iter(chunks)
    response = StreamingHttpResponse(_prepended(next(rest, b""), rest), content_type=CONTENT_TYPES[extension])
    filename = f"{slugify(name.replace('–', '-'), allow_unicode=True) or 'parlascope'}.{extension}"
    response["Content-Disposition"] = content_disposition_header(True, filename) or "attachment"
    return response


def _prepended(first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    """Unlike a `chain`, a generator is closed when the browser leaves, which releases the files of `rest`."""
    yield first
    yield from rest


def with_length_for_old_clients(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Middleware. In HTTP/1.0, which nginx uses by default, only the length shows that a download is incomplete."""

    def middleware(request: HttpRequest) -> Any:
        response = get_response(request)
        if response.streaming and "Content-Length" not in response and request.META["SERVER_PROTOCOL"] == "HTTP/1.0":
            file = tempfile.TemporaryFile()  # noqa: SIM115 (the iterator closes it)
            file.writelines(response.streaming_content)
            response["Content-Length"], response.streaming_content = file.tell(), read_and_close(file)
        return response

    return middleware


def zipped_folder(folder: Path, texts: dict[str, str]) -> Iterator[bytes]:
    """Its files, uncompressed and a piece at a time, since a model's weights are large and do not shrink.

    `texts` are further files by their names, which replace any of the folder's.
    """
    pieces: list[bytes] = []

    class Collector(io.RawIOBase):
        def write(self, data: Any) -> int:
            pieces.append(bytes(data))
            return len(data)

    with zipfile.ZipFile(Collector(), "w") as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
        for path in sorted(set(filter(Path.is_file, folder.rglob("*"))) - {folder / name for name in texts}):
            member = zipfile.ZipInfo.from_file(path, path.relative_to(folder))
            member.external_attr = 0o100644 << 16
            with path.open("rb") as source, archive.open(member, "w") as target:
                while piece := source.read(2**20):
                    target.write(piece)
                    yield from pieces
                    pieces.clear()
    yield from pieces
