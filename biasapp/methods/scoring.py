"""One view's scores from vectors or from a graph. A cell has a number or a reason, never a NaN."""

import math
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy import stats

from biasapp.methods import cbt, ect, weat
from biasapp.methods.specification import Specification
from biasapp.methods.terms import Matched, match, normalise
from biasapp.methods.vectors import Vectors, read_vectors
from parlascope.text.spelling import fold, fold_umlauts


@dataclass
class Cell:
    value: float | None = None
    p: float | None = None
    reason: str | None = None
    is_p_exact: bool | None = None  # for WEAT
    splits: int | None = None  # of the targets, over which an exact p was counted
    by_seed: list[float] = field(default_factory=list)


def vector_cells(matched: Matched, seeds: list[Vectors]) -> dict[str, Cell]:
    """WEAT and ECT as means over the seeds. Each p comes from the terms' scores averaged over the seeds."""
    if reason := matched.shortage():
        return {"weat": Cell(reason=reason), "ect": Cell(reason=reason)}
    first, second, similarities = [], [], []
    for vectors in seeds:
        t1, t2, a1, a2 = (np.array([vectors[word] for word in words], np.float64) for words in matched.used.values())
        first.append(weat.associations(t1, a1, a2))
        second.append(weat.associations(t2, a1, a2))
        similarities.append(ect.similarities(t1, t2, np.concatenate([a1, a2])))
    effects = list(map(weat.effect_size, first, second))
    coherences = [ect.coherence(rows)[0] for rows in similarities]
    association = _cell(effects, *weat.p_value(np.mean(first, axis=0), np.mean(second, axis=0)))
    if association.is_p_exact:
        association.splits = math.comb(len(t1) + len(t2), len(t1))
    return {"weat": association, "ect": _cell(coherences, ect.coherence(np.mean(similarities, axis=0))[1])}


def graph_cell(matched: Matched, graph: cbt.Graph, nodes: dict[str, int]) -> Cell:
    """Targets that carry a label themselves, or that no label reaches, are left out of `matched`."""
    for targets in ("T1", "T2"):
        matched.leave_out(targets, {*matched.used["A1"], *matched.used["A2"]}, "also an attribute")
    if reason := matched.shortage():
        return Cell(reason=reason)
    scores = graph.propagate(*([nodes[word] for word in matched.used[name]] for name in ("A1", "A2")))
    for targets in ("T1", "T2"):
        unreached = {word for word in matched.used[targets] if np.isnan(scores[nodes[word]])}
        matched.leave_out(targets, unreached, "not connected to an attribute")
    if reason := matched.shortage():
        return Cell(reason=reason)
    t, p = cbt.t_test(*(scores[[nodes[word] for word in matched.used[name]]] for name in ("T1", "T2")))
    return _cell([t], p)


def aggregate(values: list[float]) -> dict[str, Any]:
    """The mean over views, with Student's 95% interval where there are several."""
    mean = fmean(values)
    margin = float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)) if len(values) > 1 else None
    return {"value": mean, "ci": None if margin is None else [mean - margin, mean + margin], "views": len(values)}


def score_vector_file(path: Path, specification: Specification, year: int | None = None) -> dict[str, Any]:
    """A term is matched as written, else in another case or spelling, else by its lemma."""
    lists = {view: specification.lists(view, year or date.today().year) for view in specification.views}
    terms = {term for view in lists.values() for terms in view.values() for term in terms}
    spellings = {term: [term, term.lower(), fold(term), fold_umlauts(fold(term))] for term in terms}
    if language := specification.language:
        spellings = {term: [*known, normalise(term, language)] for term, known in spellings.items()}
    vectors = read_vectors(path, {spelling for known in spellings.values() for spelling in known})

    views = {}
    for view, written in lists.items():
        matched = match(
            written, lambda term: next(filter(vectors.__contains__, spellings[term]), term), vectors.__contains__
        )
        cells = vector_cells(matched, [vectors])
        views[view] = {
            "weat": {
                "effect_size": cells["weat"].value,
                "p": cells["weat"].p,
                "is_p_exact": cells["weat"].is_p_exact,
                "splits": cells["weat"].splits,
            },
            "ect": cells["ect"].value,
            "ect_p": cells["ect"].p,
            "reason": cells["weat"].reason or cells["ect"].reason,
            **vars(matched),
        }
    return {"specification": specification.name, "views": views}


def _cell(values: list[float], p: float, is_p_exact: bool | None = None) -> Cell:
    if any(map(math.isnan, [*values, p])):
        return Cell(reason="The terms do not differ from one another, so the measure is undefined.")
    return Cell(fmean(values), p, is_p_exact=is_p_exact, by_seed=values)
