"""One measure for all views of one period. A cell has a number or a reason, never a NaN."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

import numpy as np
from scipy.special import stdtrit

from biasapp.arrays import Flags, Floats, Integers
from biasapp.measures import cbt, resampling
from biasapp.measures.interface import Cbt, Draws, Ect, Measure, Weat
from biasapp.specifications.specification import LISTS, TARGETS
from biasapp.text.matching import MatchedTerms

UNDEFINED = "The terms do not differ from one another, so the measure is undefined."


@dataclass
class Cell:
    value: float | None = None
    reason: str | None = None
    p: float | None = None
    p_corrected: float | None = None  # by Holm's method, for the period's other views
    is_p_exact: bool | None = None  # for WEAT
    splits: int | None = None  # of the targets, over which an exact p was counted
    by_seed: list[float] = field(default_factory=list)
    interval: list[float] | None = None
    without_one: list[float] | None = None  # the lowest and highest score with one term left out
    random_band: list[float] | None = None
    shuffled_band: list[float] | None = None
    # For each list, its words with their own scores, and the cell's score without each.
    terms: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    left_out: dict[str, dict[str, str]] = field(default_factory=dict)

    def find_range_without_one(self) -> None:
        others = [term["without"] for terms in self.terms.values() for term in terms if term["without"] is not None]
        self.without_one = [min(others), max(others)] if others else None


@dataclass
class Views:
    """A period's views, ready for one measure. Those in `lists` have enough terms to be scored."""

    measure: Measure | None
    matches: dict[str, MatchedTerms]
    lists: dict[str, Draws]
    could_be_target: Flags  # for each word of the vocabulary

    def values(self) -> dict[str, float]:
        """The scores without intervals, NaN where one is undefined."""
        measure = self.measure
        return {view: float(measure.scores(lists).mean()) for view, lists in self.lists.items()} if measure else {}


def on_vectors(seeds: Sequence[Floats], matches: dict[str, MatchedTerms], rows: dict[str, int]) -> dict[str, Views]:
    """WEAT and ECT."""
    has_vector = np.atleast_1d(seeds[0].any(axis=-1))
    for matched in matches.values():
        for name, words in matched.used.items():
            matched.leave_out(name, {word for word in words if not has_vector[rows[word]]}, "without a vector")
    lists = _scorable(matches, rows)
    return {
        "weat": Views(Weat(seeds), matches, lists, has_vector),
        "ect": Views(Ect(seeds), matches, lists, has_vector),
    }


def on_graph(graph: cbt.Graph, matches: dict[str, MatchedTerms], rows: dict[str, int]) -> Views:
    """CBT, without the targets that no label reaches."""
    is_always_reached = np.ones(len(graph), bool)
    for matched in matches.values():
        if not matched.shortage():
            is_reached = graph.reaches([rows[word] for word in matched.used["A1"] + matched.used["A2"]])
            is_always_reached &= is_reached
            for name in TARGETS:
                unreached = {word for word in matched.used[name] if not is_reached[rows[word]]}
                matched.leave_out(name, unreached, "not connected to an attribute")
    lists = _scorable(matches, rows)
    return Views(Cbt(graph, list(lists.values())) if lists else None, matches, lists, is_always_reached)


def _scorable(matches: dict[str, MatchedTerms], rows: dict[str, int]) -> dict[str, Draws]:
    return {
        view: Draws(*(np.array([[rows[word] for word in matched.used[name]]]) for name in LISTS))
        for view, matched in matches.items()
        if not matched.shortage()
    }


def score_views(
    views: Views, random_targets: dict[int, Integers] | None = None
) -> tuple[dict[str, Cell], dict[str, Any] | None]:
    """Each view's cell with its uncertainty, and their mean if any has a score."""
    cells, random_scores = {}, []
    for view, matched in views.matches.items():
        lists, measure = views.lists.get(view), views.measure
        cells[view] = cell = Cell(
            reason=matched.shortage(),
            terms={name: [{"word": word} for word in words] for name, words in matched.used.items()},
            left_out=matched.left_out,
        )
        if lists and measure:
            _score(cell, measure, lists)
            if random_targets and cell.value is not None:
                random_scores.append(measure.scores(resampling.with_random_targets(lists, random_targets)).mean(axis=0))
                cell.random_band = resampling.central_range(random_scores[-1])
    scored = [cell for cell in cells.values() if cell.value is not None]
    # WEAT's strict p can be 0, which no factor would raise. So here the observed split counts too.
    inclusive = [(cell.p or 0) + (1 / cell.splits if cell.splits else 0) for cell in scored]
    for cell, corrected in zip(scored, holm(inclusive), strict=True):
        cell.p_corrected = corrected
    if not (scored and views.measure):
        return cells, None
    mean = aggregate([cell.value or 0 for cell in scored], views.measure.limit)
    controls: dict[str, Any] = dict.fromkeys(["random_band", "random_p", "shuffled_band"])
    if random_scores:
        # Every view has the same random targets, as it has the same real ones.
        random_means = np.mean(random_scores, axis=0)
        controls["random_band"] = resampling.central_range(random_means)
        controls["random_p"] = resampling.tail_share(random_means, mean["value"])
    return cells, mean | controls


def _score(cell: Cell, measure: Measure, lists: Draws) -> None:
    by_seed = measure.scores(lists)[:, 0]
    significance = {} if np.isnan(by_seed).any() else measure.significance(lists)
    if np.isnan(significance.get("p", np.nan)):
        cell.reason = UNDEFINED
        return
    vars(cell).update(significance, value=float(by_seed.mean()), by_seed=by_seed.tolist())
    cell.interval = resampling.central_range(measure.scores(resampling.bootstrap(lists)).mean(axis=0))
    found = measure.term_scores(lists)
    for name, terms in cell.terms.items():
        without = measure.scores(resampling.without_each(lists, name)).mean(axis=0)
        for place, term in enumerate(terms):
            term["score"] = float(found[name][place]) if name in found else None
            term["without"] = None if np.isnan(without[place]) else float(without[place])
    cell.find_range_without_one()


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).tolist()


def aggregate(values: Sequence[float], limit: float) -> dict[str, Any]:
    """The mean over views, with Student's 95% interval where there are several.

    The interval is cut at the scale's limit, or at a score beyond it: with unequal target lists, WEAT can pass 2.
    """
    mean, views, interval = fmean(values), len(values), None
    if views > 1:
        margin = float(stdtrit(views - 1, 0.975)) * stdev(values) / views**0.5
        interval = [max(mean - margin, min(-limit, *values)), min(mean + margin, max(limit, *values))]
    return {"value": mean, "interval": interval, "views": views}
