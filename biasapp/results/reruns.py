"""Why a stored analysis must be run again."""

from biasapp.analyses.scorings import scoring_fault
from biasapp.models import Analysis
from biasapp.specifications.specification import without_years
from biasapp.text.normaliser import is_number
from parlascope.errors import listing


def needs_rerun(analysis: Analysis) -> bool:
    return analysis.is_readable and bool(rerun_reasons(analysis))


def rerun_reasons(analysis: Analysis) -> list[str]:
    """Why some of a stored analysis's scores are wrong."""
    return [*term_faults(analysis), *_scoring_faults(analysis)]


def term_faults(analysis: Analysis) -> list[str]:
    if not (numbers := set(filter(is_number, analysis.specification.terms))):
        return []
    terms = [term for term_list in analysis.term_check["lists"] for term in term_list["terms"]]
    counted = numbers & {without_years(term["term"]) for term in terms if any(term["counts"])}
    named = listing(f"“{number}”" for number in sorted(counted))
    return [f"This analysis needs a rerun: among its terms, {named} stood for all numbers."] if counted else []


def _scoring_faults(analysis: Analysis) -> list[str]:
    fault = analysis.scoring and scoring_fault(analysis.scoring)
    return [f"This analysis needs a rerun, because its Sentiment measure cannot be trusted. {fault}"] if fault else []
