"""Write frames as JSONL or CSV, a piece at a time."""

from collections.abc import Iterable, Iterator

import polars as pl


def jsonl_chunks(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """Missing is null, dates are ISO, and text is unescaped UTF-8."""
    for frame in frames:
        yield frame.write_ndjson().encode()


def csv_chunks(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """CSV for spreadsheets: a byte-order mark announces UTF-8, and no text can run as a formula."""
    for number, frame in enumerate(frames):
        as_text = frame.with_columns(pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1"))
        yield as_text.write_csv(include_header=number == 0, include_bom=number == 0).encode()
