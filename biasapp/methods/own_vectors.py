"""WEAT and ECT on a user's own vectors."""

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from biasapp.methods.scoring import Cell, on_vectors, score_views
from biasapp.methods.specification import Specification
from biasapp.methods.terms import lemmatised, match, normalise
from parlascope.text.spelling import fold, fold_umlauts
from parlascope.vector_files import read_vectors


def score_vector_file(path: Path, specification: Specification, year: int | None) -> dict[str, Any]:
    """A term is matched as written, else in another case or spelling, else by its lemma."""
    year = year or date.today().year
    spellings = {term: _spellings(term, specification.language) for term in specification.terms}
    vectors = read_vectors(path, {spelling for known in spellings.values() for spelling in known})
    rows = {word: row for row, word in enumerate(sorted(vectors))}

    def word_for(term: str) -> str:
        return next(filter(rows.__contains__, spellings[term]), term)

    matches = {
        view: match(specification.lists(view, year), word_for, rows.__contains__, "not in the file")
        for view in specification.views
    }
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
    return {"file": path.name, "specification": specification.name, "year": year, "views": views, "means": means}


def _spellings(term: str, language: str | None) -> list[str]:
    words = [term, lemmatised(term, language)] if language else [term]
    spellings = [each for word in words for each in (word, word.lower(), fold(word), fold_umlauts(fold(word)))]
    return [*spellings, normalise(term, language)] if language else spellings


def _evidence(cell: Cell) -> dict[str, Any]:
    names = ["p", "p_corrected", "is_p_exact", "splits", "interval", "without_one", "terms"]
    return {name: value for name, value in asdict(cell).items() if name in names}
