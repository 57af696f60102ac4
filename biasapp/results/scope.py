"""What an analysis's numbers hold for, in the forms that travel with its downloads."""

from typing import Any

from biasapp.methods.terms import is_number
from biasapp.models import Analysis
from biasapp.results.texts import left_out_in_words, scoring_fault
from biasapp.specifications.specification import without_years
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
        "needs_rerun": needs_rerun(analysis),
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


def score_notes(analysis: Analysis, *, with_sentiment: bool = True) -> list[str]:
    """The same, with what holds for the scores alone."""
    design = analysis.design
    common = f", with only the terms that every {design.unit.one} has" if design.common_terms else ""
    notes = [*scope_notes(analysis), f"The specification is “{analysis.specification.name}”{common}."]
    if with_sentiment:
        return [*rerun_reasons(analysis), *notes, *analysis.sentiment_notes]
    return [*_faults_of_terms(analysis), *notes]


def needs_rerun(analysis: Analysis) -> bool:
    return analysis.is_readable and bool(rerun_reasons(analysis))


def rerun_reasons(analysis: Analysis) -> list[str]:
    """Why some of a stored analysis's scores are wrong."""
    return [*_faults_of_terms(analysis), *_faults_of_scoring(analysis)]


def _faults_of_terms(analysis: Analysis) -> list[str]:
    if not (numbers := set(filter(is_number, analysis.specification.terms))):
        return []
    terms = [term for holder in analysis.term_check["lists"] for term in holder["terms"]]
    counted = numbers & {without_years(term["term"]) for term in terms if any(term["counts"])}
    named = listing(f"“{number}”" for number in sorted(counted))
    return [f"This analysis needs a rerun: among its terms, {named} stood for all numbers."] if counted else []


def _faults_of_scoring(analysis: Analysis) -> list[str]:
    fault = analysis.scoring and scoring_fault(analysis.scoring)
    return [f"This analysis needs a rerun, because its Sentiment measure cannot be trusted. {fault}"] if fault else []
