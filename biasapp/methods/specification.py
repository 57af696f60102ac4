"""A bias specification: two lists of targets, and for each view two lists of attributes."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parlascope.errors import FileError, UserError
from parlascope.text.languages import language_code
from parlascope.text.spelling import tidy

TARGETS, ATTRIBUTES = ("T1", "T2"), ("A1", "A2")
LISTS = (*TARGETS, *ATTRIBUTES)
MOST_TERMS_A_LIST, MOST_VIEWS, MOST_LETTERS = 300, 30, 100

Entry = dict[str, Any]  # a term, and perhaps the years "from" and "until" which it is in force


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

    @property
    def labels(self) -> dict[str, str]:
        return {name: str(self.document.get(f"{name}_label") or name) for name in TARGETS}

    @property
    def terms(self) -> list[str]:
        return sorted({entry["term"] for _, _, entries in self.all_lists() for entry in entries})

    def entries(self, name: str, view: str | None = None) -> list[Entry]:
        listed = self.document[name] if name in TARGETS else self.document["views"][view][name]
        entries = (entry if isinstance(entry, dict) else {"term": entry} for entry in listed)
        return [entry | {"term": tidy(entry["term"])} for entry in entries]

    def all_lists(self) -> Iterator[tuple[str, str | None, list[Entry]]]:
        """Each list's name, its view if it has one, and its entries."""
        yield from ((name, None, self.entries(name)) for name in TARGETS)
        yield from ((name, view, self.entries(name, view)) for view in self.views for name in ATTRIBUTES)

    def lists(self, view: str, year: int | None) -> dict[str, list[str]]:
        """T1, T2, A1 and A2 as they are written, with the terms in force in that year."""
        return {name: [e["term"] for e in self.entries(name, view) if is_in_force(e, year)] for name in LISTS}


def is_in_force(entry: Entry, year: int | None) -> bool:
    """Where the year is unknown, only the terms that are always in force are."""
    return len(entry) == 1 if year is None else entry.get("from", year) <= year <= entry.get("until", year)


def require_small(path: Path, megabytes: int = 5) -> None:
    if path.is_file() and path.stat().st_size > megabytes << 20:
        raise FileError(path.name, f"this kind of file may have at most {megabytes} MB. Is it the right one?")


def checked(document: Any, file: str) -> Specification:
    """A document without a name is named for its file."""
    if not isinstance(document, dict):
        raise FileError(file, "a specification is a JSON object with T1, T2 and views.")
    for targets in TARGETS:
        _check_list(document.get(targets), file, targets)
    views = document.get("views")
    if not isinstance(views, dict) or not 1 <= len(views) <= MOST_VIEWS:
        example = '{"sentiment": {"A1": […], "A2": […]}}'
        raise FileError(file, f"expected 1 to {MOST_VIEWS} views, such as {example}.", "views")
    for name, view in views.items():
        _check_text(name, file, "a view's name")
        for attributes in ATTRIBUTES:
            _check_list(view.get(attributes) if isinstance(view, dict) else None, file, f"view “{name}”, {attributes}")
    for key in ("name", "T1_label", "T2_label"):
        if document.get(key):
            _check_text(document[key], file, key)
    try:
        language = document.get("language") and language_code(str(document["language"]))
    except UserError as error:
        raise FileError(file, str(error), "language") from error
    kept = {key: document[key] for key in ("T1_label", "T2_label", *TARGETS) if document.get(key)}
    source = {"source": tidy(document["source"])} if _is_text(document.get("source"), 1000) else {}
    named = {"name": document.get("name") or Path(file).stem[:MOST_LETTERS], "language": language or None}
    lists = {name: {side: view[side] for side in ATTRIBUTES} for name, view in views.items()}
    return Specification(named | source | kept | {"views": lists})


def _check_list(terms: Any, file: str, place: str) -> None:
    if not isinstance(terms, list) or not 1 <= len(terms) <= MOST_TERMS_A_LIST:
        raise FileError(file, f"expected a list of 1 to {MOST_TERMS_A_LIST:,} terms.", place)
    for number, entry in enumerate(terms, 1):
        years = dict(entry) if isinstance(entry, dict) else {"term": entry}
        term = years.pop("term", None)
        has_only_years = set(years) <= {"from", "until"} and all(type(year) is int for year in years.values())
        if not (_is_text(term) and has_only_years):
            cause = 'a term is a word, or an object such as {"term": "Bürger", "from": 1949, "until": 1990}.'
            raise FileError(file, cause, f"{place}, term {number}")
        if len(years) == 2 and years["from"] > years["until"]:
            cause = f"“{term}” ends in {years['until']}, before it begins in {years['from']}."
            raise FileError(file, cause, f"{place}, term {number}")


def _check_text(text: Any, file: str, place: str) -> None:
    if not _is_text(text):
        raise FileError(file, f"expected a text of 1 to {MOST_LETTERS} printable characters.", place)


def _is_text(text: Any, most: int = MOST_LETTERS) -> bool:
    return isinstance(text, str) and 1 <= len(tidy(text)) <= most and "\0" not in text and tidy(text).isprintable()
