"""Check a request for an analysis or for a check of its terms, and order its job."""

import json
from dataclasses import replace
from typing import Any

from biasapp.analyses.scorings import scoring_fault, scoring_of, usable_scorings
from biasapp.methods.design import Design
from biasapp.models import Analysis
from biasapp.periods.presets import periods_for
from biasapp.requests import DEFAULT_SCORING, AnalysisOptionsRequest, AnalysisRequest, TermCheckRequest
from biasapp.specifications.single_words import require_matchable
from biasapp.specifications.specification import Specification
from parlascope.corpus.models import CorpusVersion
from parlascope.errors import UserError
from parlascope.jobs.services import JobOrder
from parlascope.names import new_name
from parlascope.text.languages import LANGUAGES, dictionary_of


def order_check(wanted: TermCheckRequest, typed_options: dict[str, Any] | None = None) -> JobOrder:
    return order_design_check(wanted.corpus.current, plan(wanted), typed_options)


def order_analysis(wanted: AnalysisRequest) -> JobOrder:
    return order_with_options(wanted, wanted.corpus.current, plan(wanted))


def order_rerun(wanted: AnalysisOptionsRequest, analysis: Analysis) -> JobOrder:
    return order_with_options(wanted, analysis.corpus_version, design_to_rerun(analysis))


def plan(wanted: TermCheckRequest) -> Design:
    """With the default options, among which are the corpus's newest unfiltered sentiment scores."""
    version, division, with_chair = wanted.corpus.current, wanted.division(), wanted.with_chair
    require_language(version, wanted.specification)
    require_matchable(wanted.specification)
    periods = periods_for(version, division)
    if with_chair is None:  # the chair's procedural speech would count for the chair's party
        with_chair = not any(period.party for period in periods)
    unfiltered = (each.name for each in usable_scorings(version) if each.selection["covers"] != "part")
    return Design(
        wanted.specification,
        periods,
        division if isinstance(division, str) else "own",
        with_chair=with_chair,
        common_terms=wanted.common_terms,
        scoring=next(unfiltered, None),
    )


def require_language(version: CorpusVersion, specification: Specification) -> None:
    language, corpus = specification.language, version.corpus
    if language and dictionary_of(language) != dictionary_of(corpus.language):
        raise UserError(
            f"The specification “{specification.name}” is in {LANGUAGES[language]}, but the corpus “{corpus}” is in "
            f"{corpus.language_name}. Give a specification in the corpus's language."
        )


def design_to_rerun(analysis: Analysis) -> Design:
    """The analysis's design. If its scores were faulty and have been rerun, it has the new scores."""
    if (used := analysis.scoring) and scoring_fault(used):
        for each in usable_scorings(analysis.corpus_version):
            if (each.model_name, each.selection, each.coverage) == (used.model_name, used.selection, used.coverage):
                return replace(analysis.design, scoring=each.name)
    return analysis.design


def order_with_options(
    wanted: AnalysisRequest | AnalysisOptionsRequest, version: CorpusVersion, design: Design
) -> JobOrder:
    design = replace(
        design,
        method=wanted.method or design.method,
        seeds=design.seeds if wanted.seeds is None else wanted.seeds,
        shuffles=design.shuffles if wanted.shuffles is None else wanted.shuffles,
        common_terms=design.common_terms if wanted.common_terms is None else wanted.common_terms,
        scoring=design.scoring if wanted.scoring == DEFAULT_SCORING else wanted.scoring,
    )
    return order_design(wanted.name, version, design)


def order_design(name: str, version: CorpusVersion, design: Design, repeats: dict[str, Any] | None = None) -> JobOrder:
    """`repeats` is an earlier run's name, libraries and scores, with which this run's are compared."""
    name = new_name(Analysis.objects.all(), name)
    scoring_of(version, design)
    params = _design_params(version, design) | {"name": name, "repeats": repeats}
    return JobOrder("bias-analysis", f"Run the analysis “{name}”", params, f"analysis:{name}")


def order_design_check(version: CorpusVersion, design: Design, typed_options: dict[str, Any] | None) -> JobOrder:
    """`typed_options` were typed on an earlier check's page, and are shown again on this one's."""
    # The specification may have been edited since the design was planned.
    require_language(version, design.specification)
    require_matchable(design.specification)
    title = f"Check the terms of “{design.specification.name}” in “{version.corpus}”"
    return JobOrder("bias-check", title[:200], _design_params(version, design) | {"typed_options": typed_options})


def _design_params(version: CorpusVersion, design: Design) -> dict[str, Any]:
    return {"corpus_version": version.pk, "design": json.dumps(design.to_json())}


def design_in(params: dict[str, Any]) -> tuple[CorpusVersion, Design]:
    return CorpusVersion.objects.get(pk=params["corpus_version"]), Design.from_json(json.loads(params["design"]))
