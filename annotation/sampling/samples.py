"""Preview a sample's funnel, and draw it into a new study."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import polars as pl
from django.urls import reverse

from annotation.methods.sampling import LEXICON, PASSAGES, Design, Sampler
from annotation.methods.schemes import SIX_LEVEL, Scheme
from annotation.models import Sample, Study
from annotation.readers.labels import MAX_ANNOTATORS, MAX_ITEMS
from annotation.readers.lexicons import Entries
from annotation.sampling import lexicons
from annotation.studies import services
from annotation.studies.assignments import MAX_PASSAGE_LENGTH, assign
from annotation.studies.creation import add_items, begin_study, publish
from parlascope.corpus.models import Corpus, CorpusVersion
from parlascope.errors import UserError
from parlascope.jobs.attempt import Attempt
from parlascope.jobs.services import JobOrder
from parlascope.names import new_name
from parlascope.provenance import library_versions

MAX_CORPORA = 100


@dataclass
class Plan:
    """A study as the lead asks for it. The defaults are the ParlaSent paper's."""

    name: str
    corpora: list[Corpus]
    lexicons: dict[str, Entries] = field(default_factory=dict)
    size: int = 2600
    seed: int = 1
    design: str = LEXICON
    passage_length: int = 5
    scheme: Scheme = field(default_factory=lambda: SIX_LEVEL)
    annotators: int = 2
    overlap: int = services.USUAL_OVERLAP
    overlap_percent: int = 50


def typed_plan(typed: dict[str, Any]) -> Plan:
    """From the checked fields of a form or an API request."""
    plain = ("name", "size", "seed", "design", "passage_length", "annotators", "overlap", "overlap_percent")
    return Plan(
        corpora=list(typed["corpora"]),
        lexicons=lexicons.chosen(typed),
        scheme=services.find_scheme(typed["scheme"]),
        **{name: typed[name] for name in plain},
    )


def plan_params(plan: Plan) -> dict[str, Any]:
    """Check a plan and pin it down, so that the draw is the one that its preview showed."""
    seeds = Entries.merged(plan.lexicons.values()).seeds if plan.design == LEXICON else {}
    length = plan.passage_length if plan.design == PASSAGES else 1
    for is_wrong, message in [
        (len(plan.corpora) > MAX_CORPORA, f"A sample is drawn from at most {MAX_CORPORA} corpora."),
        (not 1 <= plan.annotators <= MAX_ANNOTATORS, f"A study has 1 to {MAX_ANNOTATORS} annotators."),
        (not 1 <= length <= MAX_PASSAGE_LENGTH, f"A passage has 1 to {MAX_PASSAGE_LENGTH} sentences."),
        (
            plan.overlap_percent and plan.overlap > plan.annotators,
            f"For {plan.overlap} labels a sentence, the study needs at least {plan.overlap} annotators.",
        ),
        (plan.design == LEXICON and not plan.lexicons, "The lexicon design needs a lexicon."),
        (
            plan.design == LEXICON and set(seeds.values()) != {-1, 1},
            "The lexicons need both negative and positive words. If they come as two files, give both.",
        ),
    ]:
        if is_wrong:
            raise UserError(message)
    return {
        "name": new_name(Study.objects.live(), plan.name),
        "corpus_versions": sorted({corpus.current.pk for corpus in plan.corpora}),
        "is_invented": any(corpus.is_invented for corpus in plan.corpora),
        "design": asdict(Design(plan.design, checked_size(plan.size, length), plan.seed, seeds, length)),
        "lexicons": list(plan.lexicons) if seeds else [],
        "scheme": plan.scheme.to_json(),
        "annotators": plan.annotators,
        "overlap": plan.overlap,
        "overlap_percent": plan.overlap_percent,
    }


def resized(params: dict[str, Any], typed_size: str) -> dict[str, Any]:
    size = checked_size(int(typed_size[:20]) if typed_size.isdecimal() else 0, params["design"]["passage_length"])
    return params | {"design": params["design"] | {"size": size}}


def checked_size(size: int, passage_length: int) -> int:
    if not 1 <= size <= MAX_ITEMS:
        raise UserError(f"A sample has 1 to {MAX_ITEMS:,} sentences.")
    if size % passage_length:
        raise UserError(f"For passages of {passage_length} sentences, make the size a multiple of {passage_length}.")
    return size


def order_preview(params: dict[str, Any]) -> JobOrder:
    return JobOrder("sample-preview", f"Count the sentences for “{params['name']}”", params)


def order_draw(params: dict[str, Any]) -> JobOrder:
    name = new_name(Study.objects.live(), params["name"])
    return JobOrder("sample-draw", f"Draw the sample for “{name}”", params, f"study:{name}")


def run_preview(attempt: Attempt) -> None:
    funnel = _sampler(attempt).funnel()
    with attempt.finishing() as outcome:
        outcome.url, outcome.result = reverse("annotation:funnel", args=[attempt.job.pk]), {"funnel": funnel}


def run_draw(attempt: Attempt) -> None:
    params = attempt.params
    sampler = _sampler(attempt)
    drawn = sampler.draw(params["overlap_percent"] / 100)

    study = begin_study(
        attempt, Scheme.from_json(params["scheme"]), [""] * params["annotators"], seed=sampler.design.seed
    )
    design = params["design"] | {"lexicons": params["lexicons"]}
    sample = record_sample(study, params["corpus_versions"], design, sampler.funnel())
    items = as_items(drawn)
    coders = list(study.coders.all())
    parts = [(items.filter("overlaps"), params["overlap"]), (items.filter(~pl.col("overlaps")), 1)]
    for number, (part, overlap) in enumerate((part for part in parts if part[0].height), 1):
        round_ = study.rounds.create(
            number=number, name=("first", "second")[number - 1], overlap=overlap, sample=sample
        )
        add_items(
            study, part.with_columns(round_id=round_.pk), attempt.stage(0.4 + number / 5, 0.1, "Saving the sample")
        )
        # In the paper, the second annotator goes on alone.
        assign(round_.items.all(), coders[1:] if number == len(coders) == 2 else coders, overlap)
    publish(attempt, study, items, {"funnel": sample.funnel})


def record_sample(study: Study, versions: list[int], design: dict[str, Any], funnel: dict[str, Any]) -> Sample:
    libraries = library_versions("numpy", "polars")
    sample = Sample.objects.create(study=study, design=design, funnel=funnel, libraries=libraries)
    sample.corpus_versions.set(versions)
    return sample


def as_items(sentences: pl.DataFrame) -> pl.DataFrame:
    """A corpus's sentences under the names of an Item's fields."""
    renamed = sentences.rename({"sentence": "text", "speech": "document_id"})
    return renamed.with_columns(sentence_id=pl.col("position").cast(pl.String))


def sampler_of(versions: Iterable[CorpusVersion], design: Design, without: pl.Series | None = None) -> Sampler:
    return Sampler({version.corpus.name: version.store for version in versions}, design, without)


def _sampler(attempt: Attempt) -> Sampler:
    attempt.report(0.1, "Reading the corpora")
    versions = CorpusVersion.objects.filter(pk__in=attempt.params["corpus_versions"]).select_related("corpus")
    return sampler_of(versions, Design(**attempt.params["design"]))
