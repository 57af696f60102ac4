"""A bias specification: two lists of targets, and for each view two lists of attributes."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from parlascope.errors import FileError, UserError
from parlascope.tables.reading import parse_json, read_table, read_text
from parlascope.tables.table import Table
from parlascope.tables.values import parse_year
from parlascope.text.languages import language_code
from parlascope.text.spelling import tidy

BUILT_IN = ("antisemitism", "anticommunism")
LISTS = ("T1", "T2", "A1", "A2")
MOST_TERMS_A_LIST, MOST_VIEWS = 1000, 50


@dataclass(frozen=True)
class Specification:
    """A checked document in the form of the files in biasapp/specifications."""

    document: dict[str, Any]

    @property
    def name(self) -> str:
        return self.document["name"]

    @property
    def language(self) -> str | None:
        return self.document.get("language")

    @property
    def views(self) -> list[str]:
        return list(self.document["views"])

    def label(self, targets: str) -> str:
        return str(self.document.get(f"{targets}_label") or targets)

    def lists(self, view: str, year: int) -> dict[str, list[str]]:
        """T1, T2, A1 and A2 as they are written, with the terms in force in that year."""
        entries = {name: self.document[name] for name in ("T1", "T2")}
        entries |= {name: self.document["views"][view][name] for name in ("A1", "A2")}
        dated = {name: [e if isinstance(e, dict) else {"term": e} for e in terms] for name, terms in entries.items()}
        return {
            name: [tidy(e["term"]) for e in terms if e.get("from", year) <= year <= e.get("until", year)]
            for name, terms in dated.items()
        }


def load_specification(name_or_path: str | Path) -> Specification:
    if name_or_path in BUILT_IN:
        path = Path(str(files("biasapp") / "specifications" / f"{name_or_path}.json"))
    elif not (path := Path(name_or_path)).exists():
        raise UserError(f"“{name_or_path}” is neither a file nor a built-in specification ({', '.join(BUILT_IN)}).")
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        document = _from_table(read_table(path, ["term"]))
    else:
        document = parse_json(read_text(path, path.name, has_lines=False)[0], path.name)
    _check(document, path.name)
    language = document.get("language") and language_code(str(document["language"]))
    return Specification(document | {"name": str(document.get("name") or path.stem), "language": language})


def _from_table(table: Table) -> dict[str, Any]:
    """A row for each term, with its list, and for an attribute its view."""
    years = {bound: table.parse(table.find([bound]), parse_year) for bound in ("from", "until")}
    rows = zip(*map(table.cells, (table.column("term"), table.column("list"), table.find(["view"]))), strict=True)
    document: dict[str, Any] = {"views": {}}
    for row, (term, name, view) in enumerate(rows):
        if name.upper() not in LISTS or not term or (view and name.upper() in ("T1", "T2")):
            raise table.error(row, "a row needs a term and its list: T1, T2, A1 or A2. Only A1 and A2 have a view.")
        holder = document if name.upper() in ("T1", "T2") else document["views"].setdefault(view or "attributes", {})
        entry = {"term": term} | {bound: column[row] for bound, column in years.items() if column[row]}
        holder.setdefault(name.upper(), []).append(entry)
    return document


def _check(document: Any, file: str) -> None:
    if not isinstance(document, dict):
        raise FileError(file, "a specification is a JSON object with T1, T2 and views.")
    for targets in ("T1", "T2"):
        _check_list(document.get(targets), file, targets)
    views = document.get("views")
    if not isinstance(views, dict) or not 1 <= len(views) <= MOST_VIEWS:
        example = '{"sentiment": {"A1": […], "A2": […]}}'
        raise FileError(file, f"expected 1 to {MOST_VIEWS} views, such as {example}.", "views")
    for name, view in views.items():
        for attributes in ("A1", "A2"):
            _check_list(view.get(attributes) if isinstance(view, dict) else None, file, f"view “{name}”, {attributes}")


def _check_list(terms: Any, file: str, place: str) -> None:
    if not isinstance(terms, list) or not 1 <= len(terms) <= MOST_TERMS_A_LIST:
        raise FileError(file, f"expected a list of 1 to {MOST_TERMS_A_LIST:,} terms.", place)
    for number, entry in enumerate(terms, 1):
        years = dict(entry) if isinstance(entry, dict) else {"term": entry}
        term = years.pop("term", None)
        has_only_years = set(years) <= {"from", "until"} and all(type(year) is int for year in years.values())
        if not (isinstance(term, str) and term.strip() and has_only_years):
            cause = 'a term is a word, or an object such as {"term": "Bürger", "from": 1949, "until": 1990}.'
            raise FileError(file, cause, f"{place}, term {number}")
