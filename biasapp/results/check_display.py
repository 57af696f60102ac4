"""The check of an analysis's terms, arranged for pages and commands."""

from typing import Any

from biasapp.specifications.single_words import refusal, unmatchable
from biasapp.specifications.specification import without_years


def check_for_display(check: dict[str, Any]) -> dict[str, Any]:
    """The check with its coverage as a grid for each basis, and the terms that need a look."""
    coverage: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for cell in check["coverage"]:
        coverage.setdefault(cell["basis"], {}).setdefault(cell["view"], []).append(cell)
    terms = {term["term"]: term for term_list in check["lists"] for term in term_list["terms"]}.values()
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
