"""WEAT and ECT on a user's own vectors."""

from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from biasapp.methods.divided_corpus import NOT_COMMON
from biasapp.specifications.single_words import require_matchable
from biasapp.specifications.specification import Specification
from biasapp.text.matching import match
from biasapp.text.normaliser import NUMBER, is_number, lemmatised, normalise
from parlascope.errors import FileError
from parlascope.text.spelling import fold, fold_umlauts
from parlascope.vector_files import first_vectors, read_vectors

if TYPE_CHECKING:
    from biasapp.measures.cells import Cell

WORDS_INSPECTED = 500


@dataclass(frozen=True)
class Origin:
    """The analysis that a file was downloaded from, and how that analysis chose its terms."""

    analysis: str
    period: str
    seed: int | None  # if there are several
    language: str
    year: int | None
    left_out: dict[tuple[str, str], list[str]]  # if it used only common terms: the unused words of each view and list


def score_vector_file(
    path: Path, specification: Specification, year: int | None, origin: Origin | None = None
) -> dict[str, Any]:
    from biasapp.measures.cells import on_vectors, score_views  # it imports SciPy, which would slow every command

    require_matchable(specification, allow_underscores=True)
    year = year or (origin.year if origin else date.today().year)
    spellings, notes = _lookup(path, specification, origin)
    vectors = read_vectors(path, {spelling for known in spellings.values() for spelling in known})
    rows = {word: row for row, word in enumerate(sorted(vectors))}

    def word_for(term: str) -> str:
        return next(filter(rows.__contains__, spellings[term]), spellings[term][0])

    matches = {
        view: match(specification.lists(view, year), word_for, rows.__contains__, "not in the file")
        for view in specification.views
    }
    for (view, name), words in origin.left_out.items() if origin else ():
        # If the analysis left out a word that has a vector here, another period must lack it.
        matches[view].leave_out(name, [word for word in words if word in vectors and vectors[word].any()], NOT_COMMON)
    measures = on_vectors([np.array([vectors[word] for word in rows])], matches, rows)
    (weat, weat_mean), (ect, ect_mean) = (score_views(measures[name]) for name in ("weat", "ect"))
    views = {
        view: {
            "weat": {"effect_size": weat[view].value} | _evidence(weat[view]),
            "ect": ect[view].value,
            "ect_p": ect[view].p,
            "ect_interval": ect[view].interval,
            "reason": weat[view].reason or ect[view].reason,
            **vars(matched),
        }
        for view, matched in matches.items()
    }
    means = {"weat": weat_mean, "ect": ect_mean}
    about = {"file": path.name, "specification": specification.name, "year": year, "notes": notes}
    return about | {"views": views, "means": means}


def _lookup(path: Path, specification: Specification, origin: Origin | None) -> tuple[dict[str, list[str]], list[str]]:
    """For each term, the spellings to try in order. Also notes that explain the matching to the user."""
    language, terms = origin.language if origin else specification.language, specification.terms
    if origin or _is_normalised(path):
        if language:
            return {term: [normalise(term, language)] for term in terms}, _notes_on(origin)
        if any(term != fold(term) for term in terms):
            raise FileError(
                path.name,
                "its words are normalised, like those of an analysis's vectors, so the terms must be normalised too. "
                f"Name the language in the specification “{specification.name}”.",
            )
    note = "A term is matched as written, else in lower case or without umlauts"
    note += ", else by its lemma." if language else ". The specification names no language, so lemmas are not tried."
    return {term: _spellings(term, language) for term in terms}, [note]


def _is_normalised(path: Path) -> bool:
    """Whether the file looks like a download from an analysis: lower case, no punctuation, and 0 for numbers."""
    words = first_vectors(path, WORDS_INSPECTED)[0]
    return list(filter(is_number, words)) == [NUMBER] and all(word == fold(word) for word in words)


def _notes_on(origin: Origin | None) -> list[str]:
    if not origin:
        return ["The file's words are normalised, so the terms are normalised as in an analysis."]
    notes = [
        f"These are the vectors of {origin.period} in the analysis “{origin.analysis}”, and terms are matched as there."
    ]
    if origin.seed:
        notes.append(f"They are those of seed {origin.seed}, whereas the analysis shows the mean over its seeds.")
    return notes


def _spellings(term: str, language: str | None) -> list[str]:
    words = [term, lemmatised(term, language)] if language else [term]
    return [each for word in words for each in (word, word.lower(), fold(word), fold_umlauts(fold(word)))]


def _evidence(cell: "Cell") -> dict[str, Any]:
    names = ["p", "p_corrected", "is_p_exact", "splits", "interval", "without_one", "terms"]
    return {name: value for name, value in asdict(cell).items() if name in names}
