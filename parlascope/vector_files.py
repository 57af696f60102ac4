"""Word vectors in word2vec's text and binary formats. fastText's .vec and GloVe's files are the text format."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from parlascope.errors import FileError

FORMATS = ("txt", "bin")
MAX_DIMENSIONS, MAX_WORD_BYTES = 10_000, 2000
MAX_LINE_BYTES = 40 * MAX_DIMENSIONS
ROWS_PER_CHUNK = 2000
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,12})\s*")
_NEVER_IN_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FORMAT_ADVICE = "Vectors must be in word2vec's text or binary format, with their words in UTF-8."

Floats = NDArray[np.floating]
# A vector's place in its file, its word, and its numbers: as the text's fields, or as the bytes of a binary file.
_Row = tuple[str, bytes, list[bytes] | bytes]


def read_vectors(path: Path, wanted: Collection[str]) -> dict[str, Floats]:
    """The wanted words' vectors. The rest are checked and skipped, so a file of any size takes no memory."""
    vectors: dict[str, Floats] = {}
    for word, numbers, place in _entries(path):
        if word in wanted and word not in vectors:
            vectors[word] = _vector(numbers, path.name, place)
    return vectors


def first_vectors(path: Path, limit: int) -> tuple[list[str], Floats]:
    first = islice(_entries(path), limit)
    pairs = [(word, _vector(numbers, path.name, place).astype(np.float32)) for word, numbers, place in first]
    return [word for word, _ in pairs], np.array([vector for _, vector in pairs])


def _entries(path: Path) -> Iterator[tuple[str, list[bytes] | bytes, str]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            for place, written, numbers in _rows(stream, path.name):  # type: ignore[arg-type]
                yield _word(written, path.name, place), numbers, place
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileError(path.name, "this is not a gzip file, or it is damaged or cut short.") from error


def _rows(stream: IO[bytes], file: str) -> Iterator[_Row]:
    start = stream.read(2**12)
    if start.startswith(_FASTTEXT_MODEL):
        raise FileError(file, "this is a whole fastText model. Use the .vec file that came with it.")
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"\x80", b"PK")):
        raise FileError(file, f"this is UTF-16 text, an archive or a saved model. {_FORMAT_ADVICE}")
    stream.seek(len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0)
    lines = enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES), b""), 1)
    first = next((line for line in lines if line[1].strip()), None)
    if first is None:
        raise FileError(file, "the file holds no vectors.")
    if b"\r" in first[1].strip():
        raise FileError(file, "its lines end in a carriage return alone. Save it with Unix or Windows line ends.")
    header = _HEADER.fullmatch(first[1])
    promised, size = map(int, header.groups()) if header else (None, len(first[1].split()) - 1)
    if not 2 <= size <= MAX_DIMENSIONS:
        raise FileError(file, f"a vector has 2 to {MAX_DIMENSIONS:,} numbers. {_FORMAT_ADVICE}", f"line {first[0]}")
    is_binary = header and _is_binary(start[len(first[1]) :], size)
    rows = (
        _binary_rows(stream, size, file)
        if is_binary
        else _text_rows(lines if header else chain([first], lines), size, file)
    )
    count = 0
    for count, row in enumerate(rows, 1):  # noqa: B007 (used after the loop)
        yield row
    if not count:
        raise FileError(file, "the file holds no vectors.")
    if promised and count < promised:
        raise FileError(file, f"the file is cut short: it has {count:,} of its {promised:,} vectors.")


def _is_binary(start: bytes, size: int) -> bool:
    """After the first word, text has digits whereas a binary file can have any bytes."""
    first_numbers = b"".join(start.split(None, 1)[1:])[: 4 * size].partition(b"\n")[0]
    return bool(_NEVER_IN_TEXT.search(start)) or not first_numbers.isascii()


def _text_rows(lines: Iterator[tuple[int, bytes]], size: int, file: str) -> Iterator[_Row]:
    for number, line in lines:
        # As bytes, so that a no-break space in one of fastText's words does not split it.
        if fields := line.split():
            if len(fields) != size + 1:
                raise FileError(file, f"expected a word and {size} numbers. {_FORMAT_ADVICE}", f"line {number}")
            yield f"line {number}", fields[0], fields[1:]


def _binary_rows(stream: IO[bytes], size: int, file: str) -> Iterator[_Row]:
    buffer, start, number = b"", 0, 0
    while True:
        if len(buffer) - start < MAX_WORD_BYTES + 4 * size:
            buffer, start = buffer[start:] + stream.read(2**20), 0
        space = buffer.find(b" ", start, start + MAX_WORD_BYTES)
        number += 1
        if space < 0 and not buffer[start:].strip():
            return
        if space < 0 or len(buffer) < space + 1 + 4 * size:
            raise FileError(file, f"the file is damaged or cut short. {_FORMAT_ADVICE}", f"vector {number}")
        yield f"vector {number}", buffer[start:space].lstrip(b"\n"), buffer[space + 1 : space + 1 + 4 * size]
        start = space + 1 + 4 * size


def _word(written: bytes, file: str, place: str) -> str:
    try:
        # The original word2vec cuts a long word, even in the middle of a letter. Only that is tolerated.
        return codecs.utf_8_decode(written, "strict", len(written) < 50)[0]
    except UnicodeDecodeError as error:
        raise FileError(file, f"a word is not UTF-8. {_FORMAT_ADVICE}", place) from error


def _vector(numbers: list[bytes] | bytes, file: str, place: str) -> Floats:
    try:
        values = np.frombuffer(numbers, "<f4") if isinstance(numbers, bytes) else list(map(float, numbers))
        return np.asarray_chkfinite(values, np.float64)
    except ValueError as error:
        raise FileError(file, "a vector holds something other than finite numbers such as -0.25.", place) from error


def vector_chunks(words: Sequence[str], vectors: Floats, extension: str) -> Iterator[bytes]:
    """A file that gensim and word2vec read. Its text has all the digits that the numbers have."""
    yield f"{len(words)} {vectors.shape[1]}\n".encode()
    as_text = " ".join(["%.9g"] * vectors.shape[1])
    for start in range(0, len(words), ROWS_PER_CHUNK):
        chunk = io.BytesIO()
        for word, vector in zip(words[start : start + ROWS_PER_CHUNK], vectors[start:], strict=False):
            numbers = (
                vector.astype("<f4").tobytes() if extension == "bin" else (as_text % tuple(vector.tolist())).encode()
            )
            chunk.write(b"%s %s\n" % (word.encode(), numbers))
        yield chunk.getvalue()
