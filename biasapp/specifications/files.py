"""Specifications as JSON, as a table, and as they are typed into the editor."""

import json
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl

from biasapp.specifications.single_words import refusal, require_matchable, unmatchable
from biasapp.specifications.specification import (
    LISTS,
    TARGETS,
    Entry,
    Specification,
    entry_of,
    parse_specification,
    require_small,
)
from parlascope.errors import UserError
from parlascope.tables.readers import parse_json, read_table, read_text
from parlascope.tables.table import Table
from parlascope.tables.values import parse_year, without_formula_guard
from parlascope.tables.writers import csv_chunks
from parlascope.text.spelling import tidy

BUILT_IN = ("antisemitism", "anticommunism")
FORMATS = ("json", "csv")
_TYPED_TERM = re.compile(r"([^()]+?)(?: ?\((?:from (\d{4}))? ?(?:until (\d{4}))?\))?", re.IGNORECASE)


@cache
def built_in(name: str) -> Specification:
    return read_specification(Path(str(files("biasapp") / "specifications" / f"{name}.json")))


def read_specification(path: Path) -> Specification:
    require_small(path)
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        document = _from_table(read_table(path, ["term"]))
    else:
        document = parse_json(read_text(path, path.name, has_lines=False)[0], path.name)
    specification = parse_specification(document, path.name)
    require_matchable(specification, path.name, allow_underscores=True)
    return specification


def _from_table(table: Table) -> dict[str, Any]:
    """A row for each term, with its list, and for an attribute its view."""
    years = {bound: table.parse(table.find([bound]), parse_year) for bound in ("from", "until")}
    columns = (table.column("term"), table.column("list"), table.find(["view"]), table.find(["label"]))
    rows = zip(*([tidy(without_formula_guard(cell)) for cell in table.cells(each)] for each in columns), strict=True)
    document: dict[str, Any] = {"views": {}}
    unnamed = []
    for row, (term, typed_name, view, label) in enumerate(rows):
        name = typed_name.upper()
        if name not in LISTS or not term or (view and name in TARGETS):
            raise table.error(row, "a row needs a term and its list: T1, T2, A1 or A2. Only A1 and A2 have a view.")
        if name in TARGETS and label:
            document.setdefault(f"{name}_label", label)
        if name not in TARGETS and not view:
            unnamed.append(row)
        lists = document if name in TARGETS else document["views"].setdefault(view or "attributes", {})
        lists.setdefault(name, []).append(entry_of(term, years["from"][row], years["until"][row]))
    if unnamed and len(document["views"]) > 1:
        raise table.error(unnamed[0], "this attribute has no view, while others have. Give the view in every row.")
    return document


def specification_bytes(specification: Specification, extension: str) -> bytes:
    """A table has everything but the name and the language."""
    if extension == "json":
        return json.dumps(specification.document, ensure_ascii=False, indent=1).encode()
    rows = [
        (name, view, entry["term"], entry.get("from"), entry.get("until"), specification.document.get(f"{name}_label"))
        for name, view, entries in specification.all_lists()
        for entry in entries
    ]
    header = ["list", "view", "term", "from", "until", "label"]
    return b"".join(csv_chunks([pl.DataFrame(rows, header, orient="row", infer_schema_length=None)]))


def parse_terms(typed: str) -> list[str | Entry]:
    """Terms between commas or line breaks, each perhaps with years: Adel (until 1948)."""
    terms, words = [], []
    for piece in filter(None, map(tidy, re.split(r"[,;\t\r\n]", typed))):
        if not (match := _TYPED_TERM.fullmatch(piece)):
            raise UserError(
                f"“{piece}” cannot be read. Give years as (from 1949), (until 1948) or (from 1949 until 1990)."
            )
        terms.append(entry_of(match[1], *(int(year) if year else None for year in match.groups()[1:])))
        words.append(match[1])
    if faults := unmatchable(words, allow_underscores=True):
        raise UserError(refusal(faults))
    return terms


def typed_term(entry: Entry) -> str:
    years = " ".join(f"{bound} {entry[bound]}" for bound in ("from", "until") if bound in entry)
    return f"{entry['term']} ({years})" if years else entry["term"]
