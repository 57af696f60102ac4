"""An analysis laid out for people: a grid of views by periods for each measure, and the check of its terms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.template.loader import render_to_string

from biasapp.measures.weat import MOST_TARGETS_FOR_EXACT_P, PERMUTATIONS
from biasapp.methods import design as settings
from biasapp.methods.terms import ENOUGH_TERMS, FEWEST_TERMS
from biasapp.models import Analysis
from biasapp.results.scope import rerun_reasons, score_notes
from biasapp.results.tables import term_rows
from biasapp.results.texts import Measure, left_out_in_words, measure_of, verdicts
from biasapp.specifications.single_words import refusal, unmatchable
from biasapp.specifications.specification import without_years
from parlascope.errors import UserError, listing


@dataclass
class Grid:
    """One measure's scores."""

    analysis: Analysis
    key: str

    def __post_init__(self) -> None:
        self.measure: Measure = measure_of(self.analysis, self.key)
        self.periods: list[dict[str, Any]] = self.analysis.findings["periods"]

    @cached_property
    def views(self) -> dict[str, list[dict[str, Any]]]:
        """For each view, its cell in each period."""
        views: dict[str, list[dict[str, Any]]] = {}
        for result in self._records("results"):
            views.setdefault(result["view"], []).append(result)
        return views

    @property
    def rows(self) -> list[tuple[str, list[dict[str, Any]], float | None]]:
        """Each view with its cells, and its p against shuffled speeches."""
        changes = {test["view"]: test["p"] for test in self._records("changes")}
        return [(view, cells, changes.get(view)) for view, cells in self.views.items()]

    @property
    def has_changes(self) -> bool:
        return any(change for _, _, change in self.rows)

    @property
    def means(self) -> list[dict[str, Any] | None]:
        means = {mean["period"]: mean for mean in self._records("aggregates")}
        return [means.get(period["name"]) for period in self.periods]

    @property
    def has_means(self) -> bool:
        return any(self.means)

    @property
    def has_values(self) -> bool:
        return any(cell["value"] is not None for cell in self._records("results"))

    @property
    def has_unstable_vectors(self) -> bool:
        return self.measure.uses_vectors and any(period["is_unstable"] for period in self.periods)

    @property
    def verdicts(self) -> list[str]:
        return verdicts(self.analysis, self.key)

    @property
    def notes(self) -> list[str]:
        """What the scores hold for."""
        return score_notes(self.analysis, with_sentiment=self.key == "sentiment")

    def _records(self, kind: str) -> list[dict[str, Any]]:
        return [record for record in self.analysis.findings[kind] if record["measure"] == self.key]


def page_context(analysis: Analysis) -> dict[str, Any]:
    """What every page of an analysis and its report need."""
    return {"analysis": analysis, "unit": analysis.design.unit, "rerun_reasons": rerun_reasons(analysis)}


def grids(analysis: Analysis) -> list[Grid]:
    return [Grid(analysis, key) for key in analysis.measures]


def opened_cell(analysis: Analysis, measure: str, period: str, view: str | None) -> dict[str, Any]:
    """A result with the rows of its terms. A measure that has only one view needs none named."""
    grid = Grid(analysis, measure)
    view = view or (next(iter(grid.views)) if len(grid.views) == 1 else None)
    for result in analysis.results_with_terms():
        if (result["measure"], result["period"], result["view"]) == (measure, period, view):
            return result | {"rows": term_rows(analysis, result)}
    periods = listing((each["name"] for each in grid.periods), 30)
    unit, views = analysis.design.unit, listing(grid.views, 30)
    raise UserError(f"Name one of the analysis's {unit.many} ({periods}) and one of its views ({views}).")


def laid_out_check(check: dict[str, Any]) -> dict[str, Any]:
    """The check with its coverage as a grid for each basis, and the terms that need a look."""
    coverage: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for cell in check["coverage"]:
        coverage.setdefault(cell["basis"], {}).setdefault(cell["view"], []).append(cell)
    terms = {term["term"]: term for holder in check["lists"] for term in holder["terms"]}.values()
    dominated = {term["word"]: term for term in terms if term.get("dominant_phrase")}
    faults = unmatchable([without_years(term["term"]) for term in terms])  # only older analyses have any
    return check | {
        "grids": [
            {"basis": basis, "periods": [cell["period"] for cell in next(iter(views.values()))], "rows": views.items()}
            for basis, views in sorted(coverage.items(), reverse=True)
        ],
        "scorable": sum(not cell["reason"] for cell in check["coverage"]),
        "terms": len(terms),
        "unmatchable": refusal(faults) if faults else None,
        "missing": [term for term in terms if term["is_missing"] and without_years(term["term"]) not in faults],
        "dominated": sorted(dominated.values(), key=lambda term: -term["dominant_phrase"]["uses"]),
        "changed": [term for term in terms if term["is_changed"]],
    }


def methods_paragraph(analysis: Analysis) -> str:
    context = {
        **page_context(analysis),
        "design": analysis.design,
        "tokens": sum(period["tokens"] for period in analysis.findings["periods"]),
        "unstable": [
            each["name"] for each in analysis.findings["periods"] if each["has_vectors"] and each["is_unstable"]
        ],
        "left_out": left_out_in_words(analysis.findings),
        "fewest_tokens": settings.FEWEST_TOKENS_FOR_VECTORS,
        "enough_terms": ENOUGH_TERMS,
        "fewest_terms": FEWEST_TERMS,
        "exact_targets": MOST_TARGETS_FOR_EXACT_P,
        "permutations": PERMUTATIONS,
    }
    return " ".join(render_to_string("biasapp/methods.txt", context | analysis.settings | analysis.findings).split())
