"""Check a request for an analysis, for a check of its terms, or for scores on a user's vectors."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from biasapp.methods.design import Design
from biasapp.models import Analysis
from biasapp.periods.lists import parse_periods, read_periods
from biasapp.periods.period import Period
from biasapp.periods.presets import periods_for
from biasapp.results.texts import scoring_fault
from biasapp.specifications.single_words import require_matchable
from biasapp.specifications.specification import Specification
from parlascope.accounts.models import User
from parlascope.corpus.models import Corpus, CorpusVersion, Scoring
from parlascope.errors import UserError, listing
from parlascope.jobs.models import Job
from parlascope.jobs.services import JobOrder, enqueue, finished_job
from parlascope.names import new_name
from parlascope.text.languages import LANGUAGES, dictionary_of
from parlascope.ui.uploads import upload_folder


def plan(
    version: CorpusVersion,
    specification: Specification,
    division: str | list[Period],
    with_chair: bool | None = None,
    **options: Any,
) -> Design:
    """Unless the options say otherwise, the corpus's newest unfiltered sentiment scores give the fourth measure."""
    require_language(version, specification)
    require_matchable(specification)
    periods = periods_for(version, division)
    if with_chair is None:  # the chair's formulas would count as the speech of the chair's party
        with_chair = not any(period.party for period in periods)
    unfiltered = (each.name for each in usable_scorings(version) if each.selection["covers"] != "part")
    options = {"scoring": next(unfiltered, None)} | options
    preset = division if isinstance(division, str) else "own"
    return Design(specification, periods, preset, with_chair=with_chair, **options)


def require_language(version: CorpusVersion, specification: Specification) -> None:
    language, corpus = specification.language, version.corpus
    if language and dictionary_of(language) != dictionary_of(corpus.language):
        raise UserError(
            f"The specification “{specification.name}” is in {LANGUAGES[language]}, but the corpus “{corpus}” is in "
            f"{corpus.language_name}. Give a specification in the corpus's language."
        )


def own_periods(typed: str, file: UploadedFile | None) -> list[Period]:
    with upload_folder() as uploads:
        return read_periods(uploads.save([file])[0]) if file else parse_periods(typed)


def usable_scorings(version: CorpusVersion) -> list[Scoring]:
    """The newest first."""
    return list(Scoring.objects.filter(version=version).with_sentiment().order_by("-pk"))


def design_to_rerun(analysis: Analysis) -> Design:
    """Its own, except that scores which have been rerun since take the place of the faulty ones."""
    if (used := analysis.scoring) and scoring_fault(used):
        for each in usable_scorings(analysis.corpus_version):
            if (each.model_name, each.selection, each.coverage) == (used.model_name, used.selection, used.coverage):
                return replace(analysis.design, scoring=each.name)
    return analysis.design


def order_rerun(name: str, analysis: Analysis, **changes: Any) -> JobOrder:
    return order_design(name, analysis.corpus_version, replace(design_to_rerun(analysis), **changes))


def scoring_of(version: CorpusVersion, design: Design) -> Scoring | None:
    if design.scoring is None:
        return None
    if design.scoring in (usable := {each.name: each for each in usable_scorings(version)}):
        return usable[design.scoring]
    if (named := version.scorings.filter(name=design.scoring).first()) and (fault := scoring_fault(named)):
        raise UserError(fault)
    raise UserError(
        f"Version {version.number} of the corpus “{version.corpus}” has no finished sentiment scores named "
        f"“{design.scoring}”. It has: {listing(usable)}."
    )


def order_analysis(
    name: str, corpus: Corpus, specification: Specification, division: str | list[Period], **options: Any
) -> JobOrder:
    return order_design(name, corpus.current, plan(corpus.current, specification, division, **options))


def order_design(name: str, version: CorpusVersion, design: Design, repeats: dict[str, Any] | None = None) -> JobOrder:
    """`repeats` is an earlier run's name, libraries and scores, with which this run's are compared."""
    name = new_name(Analysis.objects.all(), name)
    scoring_of(version, design)
    params = design_params(version, design) | {"name": name, "repeats": repeats}
    return JobOrder("bias-analysis", f"Run the analysis “{name}”", params, f"analysis:{name}")


def order_check(version: CorpusVersion, design: Design, typed_options: dict[str, Any] | None = None) -> JobOrder:
    """`typed_options` were typed on an earlier check's page, and are shown again on this one's."""
    # It may have been edited since it was planned.
    require_language(version, design.specification)
    require_matchable(design.specification)
    title = f"Check the terms of “{design.specification.name}” in “{version.corpus}”"
    return JobOrder("bias-check", title[:200], design_params(version, design) | {"typed_options": typed_options})


def order_vector_scores(path: Path, specification: Specification, year: int | None) -> JobOrder:
    require_matchable(specification, allow_underscores=True)
    params = {"path": str(path), "specification": json.dumps(specification.document), "year": year}
    return JobOrder("bias-vector-scores", f"Score the vectors in {path.name}"[:200], params)


def start_vector_scores(typed: dict[str, Any], owner: User) -> Job:
    """From the checked fields of a form or an API request."""
    with upload_folder() as uploads:
        order = order_vector_scores(uploads.save([typed["vectors"]])[0], typed["specification"], typed["year"])
        return enqueue(order, owner, uploads.hand_over())


def vector_scores(viewer: User, job_id: int) -> dict[str, Any]:
    return json.loads(finished_job(viewer, job_id, "bias-vector-scores").result["json"])


def design_params(version: CorpusVersion, design: Design) -> dict[str, Any]:
    return {"corpus_version": version.pk, "design": json.dumps(design.to_json())}


def design_in(params: dict[str, Any]) -> tuple[CorpusVersion, Design]:
    return CorpusVersion.objects.get(pk=params["corpus_version"]), Design.from_json(json.loads(params["design"]))
