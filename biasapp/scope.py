"""What an analysis's numbers hold for, in the forms that travel with its downloads."""

from typing import Any

from biasapp.methods.matchable import NUMBER, unmatchable
from biasapp.methods.specification import without_years
from biasapp.models import Analysis
from biasapp.wording import left_out_in_words
from parlascope.errors import listing


def scope_columns(analysis: Analysis) -> dict[str, Any]:
    """For every row of a table."""
    version, findings = analysis.corpus_version, analysis.findings
    return {
        "analysis": analysis.name,
        "corpus": version.corpus.name,
        "corpus_version": version.number,
        "is_invented": analysis.is_invented,
        "with_chair": analysis.design.with_chair,
        "undated_tokens_left_out": findings["undated_tokens"],
        "other_tokens_left_out": findings["tokens_outside_periods"],
    }


def score_columns(analysis: Analysis) -> dict[str, Any]:
    """For every row of a table of scores."""
    return scope_columns(analysis) | {
        "specification": analysis.specification.name,
        "common_terms": analysis.design.common_terms,
        "vectors": analysis.design.method,
        "needs_rerun": bool(rerun_reasons(analysis)),
    }


def scope_notes(analysis: Analysis) -> list[str]:
    """For figures, commands and the API."""
    version = analysis.corpus_version
    corpus = f"{'invented ' if analysis.is_invented else ''}corpus “{version.corpus}”"
    chair = "with" if analysis.design.with_chair else "without"
    return [
        f"Version {version.number} of the {corpus}, {chair} speech from the chair.",
        *left_out_in_words(analysis.findings),
    ]


def score_notes(analysis: Analysis) -> list[str]:
    """The same, with what holds for the scores alone."""
    design = analysis.design
    common = f", with only the terms that every {design.unit.one} has" if design.common_terms else ""
    specification = f"The specification is “{analysis.specification.name}”{common}."
    return [*rerun_reasons(analysis), *scope_notes(analysis), specification]


def rerun_reasons(analysis: Analysis) -> list[str]:
    """Why some of a stored analysis's scores are wrong."""
    faults = unmatchable(analysis.specification.terms)
    counted = {term["term"] for each in analysis.term_check["lists"] for term in each["terms"] if any(term["counts"])}
    reasons = []
    if numbers := [f"“{term}”" for term in sorted(counted) if faults.get(without_years(term)) == NUMBER]:
        reasons.append(f"This analysis needs a rerun: among its terms, {listing(numbers)} stood for all numbers.")
    return reasons
