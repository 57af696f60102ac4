"""Check a request for an analysis, and describe a finished one."""

import json
from datetime import date
from typing import Any

import polars as pl

from biasapp.methods.periods import Period, periods_of
from biasapp.methods.specification import LISTS, Specification
from biasapp.models import Analysis
from parlascope.corpus.models import Corpus, CorpusVersion
from parlascope.errors import UserError
from parlascope.jobs.services import JobOrder
from parlascope.names import new_name
from parlascope.text.languages import LANGUAGES, dictionary_of

# At a few million words, the effect size ranges by about 0.2 between seeds.
DEFAULT_SEEDS, MOST_SEEDS = 3, 20


def order_analysis(
    name: str,
    corpus: Corpus,
    specification: Specification,
    preset: str,
    seeds: int = DEFAULT_SEEDS,
    with_chair: bool = True,
) -> JobOrder:
    name = new_name(Analysis.objects.all(), name)
    language = specification.language
    if language and dictionary_of(language) != dictionary_of(corpus.language):
        raise UserError(
            f"The specification “{specification.name}” is in {LANGUAGES[language]}, but the corpus “{corpus}” is in "
            f"{corpus.language_name}. Give a specification in the corpus's language."
        )
    periods_for(corpus.current, preset)
    params = {
        "name": name,
        "corpus_version": corpus.current.pk,
        "specification": json.dumps(specification.document),
        "settings": {"periods": preset, "seeds": list(range(1, seeds + 1)), "with_chair": with_chair},
    }
    return JobOrder("bias-analysis", f"Run the analysis “{name}”", params, f"The analysis “{name}”")


def periods_for(version: CorpusVersion, preset: str) -> list[Period]:
    if not version.summary["first_date"]:
        raise UserError(f"No speech in the corpus “{version.corpus}” has a date, so it cannot be divided into periods.")
    first, last = (date.fromisoformat(version.summary[key]) for key in ("first_date", "last_date"))
    periods = periods_of(preset, first, last)
    if not any(period.start <= last and first <= period.end for period in periods):
        raise UserError(
            f"The corpus “{version.corpus}” runs from {first} to {last}, outside these periods. Use decades."
        )
    return periods


def describe(analysis: Analysis) -> dict[str, Any]:
    return {
        "name": analysis.name,
        "corpus": analysis.corpus_version.corpus.name,
        "specification": analysis.specification.name,
        "invented": analysis.is_invented,
        "settings": analysis.settings,
        "libraries": analysis.libraries,
        **analysis.findings,
    }


def results_table(analysis: Analysis) -> pl.DataFrame:
    """A row for each period, view and measure."""
    periods = {period["name"]: period for period in analysis.findings["periods"]}
    rows = [
        {name: result[name] for name in ("period", "view", "measure", "value", "p", "splits")}
        | {"lowest_seed": min(result["by_seed"], default=None), "highest_seed": max(result["by_seed"], default=None)}
        | {f"terms_{name}": result["used"] and len(result["used"][name]) for name in LISTS}
        | {name: periods[result["period"]][name] for name in ("tokens", "is_unstable")}
        | {"reason": result["reason"]}
        for result in analysis.findings["results"]
    ]
    return pl.DataFrame(rows, infer_schema_length=None)
