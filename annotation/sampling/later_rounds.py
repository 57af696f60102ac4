"""Rounds that are added to a study after it was created. docs/methods.md says where their sentences may go."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl
from django.db.models import Max

from annotation.bulk import frame_of
from annotation.methods.random_order import seeded_keys
from annotation.methods.sampling import sentences_at, simple_random_sample
from annotation.models import Coder, Round, Study
from annotation.sampling.requests import MAX_ROUND_SIZE, NewRoundRequest
from annotation.sampling.samples import as_items, record_sample, require_whole_passages, sampler_of
from annotation.studies.assignments import MAX_ROUNDS, assign, give_known_answers, require_enough
from annotation.studies.creation import add_items, numeric_ids
from parlascope.corpus.imports.part_writer import text_hash
from parlascope.corpus.models import CorpusVersion
from parlascope.errors import UserError
from parlascope.jobs.attempt import Attempt
from parlascope.jobs.services import JobOrder
from parlascope.names import MAX_NAME_LENGTH

MIN_VALIDATION_SIZE = 2  # one draw has no variance


def texts_in(study: Study) -> pl.Series:
    """Every text of the study once, practice and check items included."""
    return frame_of(study.items.all(), text=pl.String)["text"].unique()


def text_hashes_in(study: Study) -> pl.Series:
    """The same, as the corpus store's column `text_hash` has them."""
    return pl.Series("text_hash", [text_hash(text) for text in texts_in(study)], pl.UInt64)


def check_round(study: Study, versions: Iterable[CorpusVersion], size: int, coders: list[Coder], overlap: int) -> None:
    """Refuse a round before its job is ordered."""
    if not 1 <= size <= MAX_ROUND_SIZE:
        raise UserError(f"A later round has 1 to {MAX_ROUND_SIZE:,} sentences.")
    require_enough(coders, overlap)
    if any(coder.study_id != study.pk for coder in coders):
        raise UserError(f"A round is shared among the annotators of “{study}” only.")
    if not study.is_invented and any(version.corpus.is_invented for version in versions):
        raise UserError(f"This corpus is invented, so its sentences cannot join the real ones of “{study}”.")
    _next_number(study)


def order_round(study: Study, wanted: NewRoundRequest) -> JobOrder:
    if wanted.validate_on:
        return order_validation_round(study, wanted.validate_on.current, wanted.size, wanted.seed, *wanted.team(study))
    return order_further_round(study, wanted.size, *wanted.team(study))


def order_validation_round(
    study: Study, corpus_version: CorpusVersion, size: int, seed: int, coders: list[Coder], overlap: int
) -> JobOrder:
    check_round(study, [corpus_version], size, coders, overlap)
    sentences = corpus_version.summary["sentences"]
    if not MIN_VALIDATION_SIZE <= size <= sentences:
        raise UserError(
            f"“{corpus_version.corpus}” has {sentences:,} sentences. Draw {MIN_VALIDATION_SIZE} to {sentences:,}."
        )
    earlier = study.rounds.filter(purpose=Round.Purpose.VALIDATION, sample__corpus_versions=corpus_version)
    if same := earlier.filter(sample__design__seed=seed).first():
        raise UserError(f"Seed {seed} would draw the sentences of the round “{same.name}” again. Choose another seed.")
    params = {"corpus_version": corpus_version.pk, "seed": seed}
    return _order("round-validation", "a validation round", study, size, coders, overlap, params)


def order_further_round(study: Study, size: int, coders: list[Coder], overlap: int) -> JobOrder:
    """More sentences to train on, drawn as the study's first ones were."""
    if not (sample := study.first_sample()):
        raise UserError(f"“{study}” was imported, so there is no sample to continue.")
    check_round(study, [], size, coders, overlap)
    require_whole_passages(size, sample.design["passage_length"])
    return _order("round-further", "a further round", study, size, coders, overlap, {})


def run_validation_round(attempt: Attempt) -> None:
    """Texts that the study has already are drawn like any other, since leaving them out would bias the estimate."""
    params = attempt.params
    study, coders = _study_and_coders(attempt)
    version = CorpusVersion.objects.get(pk=params["corpus_version"])
    drawn = simple_random_sample(version.store, params["size"], params["seed"])
    items = as_items(drawn).with_columns(corpus=pl.lit(version.corpus.name))
    design = {
        "size": params["size"],
        "seed": params["seed"],
        "sentences": version.summary["sentences"],
        "known_texts": int(items["text"].is_in(texts_in(study).implode()).sum()),
    }
    purpose = Round.Purpose.VALIDATION
    _add_round(attempt, study, purpose, purpose, items, coders, params["overlap"], [version.pk], design)


def run_further_round(attempt: Attempt) -> None:
    study, coders = _study_and_coders(attempt)
    first = study.first_sample()
    assert first is not None
    size, overlap = attempt.params["size"], attempt.params["overlap"]
    versions = first.corpus_versions.all()
    sampler = sampler_of(versions, replace(first.drawn_by, size=size), without=text_hashes_in(study))
    # The first sample's weights add up to the frame already, so with these a total would count it twice.
    items = as_items(sampler.draw(0)).drop("weight")
    purpose, ids = Round.Purpose.FURTHER, [version.pk for version in versions]
    design = first.design | {"size": size}
    _add_round(attempt, study, purpose, purpose, items, coders, overlap, ids, design, sampler.funnel())


def add_chosen_round(
    attempt: Attempt,
    study: Study,
    corpus_version: CorpusVersion,
    chosen: pl.DataFrame,
    coders: list[Coder],
    overlap: int,
    name: str,
    chosen_by: str,
) -> Round:
    """End a job by adding the sentences at `chosen`'s `part` and `row`, which the model `chosen_by` is least sure of.

    A text that repeats, or that the study has, is left out and counted in the job's result.
    """
    check_round(study, [corpus_version], chosen.height, coders, overlap)
    places = chosen.select(pl.col("part", "row").cast(pl.UInt32))
    # The items' numbers must not tell an annotator how unsure the model was.
    keys = seeded_keys(places["part"].cast(pl.UInt64) * 2**32 + places["row"], study.seed, "chosen")
    items = as_items(sentences_at(corpus_version.store, places.sort(pl.lit(keys))))
    items = items.unique("text", keep="first", maintain_order=True).with_columns(
        corpus=pl.lit(corpus_version.corpus.name)
    )
    design = {"size": chosen.height, "chosen_by": chosen_by}
    return _add_round(
        attempt, study, Round.Purpose.UNCERTAIN, name, items, coders, overlap, [corpus_version.pk], design
    )


def _order(
    kind: str, what: str, study: Study, size: int, coders: list[Coder], overlap: int, params: dict[str, Any]
) -> JobOrder:
    params = params | {"study": study.pk, "size": size, "coders": [coder.pk for coder in coders], "overlap": overlap}
    return JobOrder(kind, f"Add {what} to “{study}”", params, f"round:{study.pk}")


def _study_and_coders(attempt: Attempt) -> tuple[Study, list[Coder]]:
    attempt.report(0.1, "Drawing the sentences")
    study = Study.objects.get(pk=attempt.params["study"])
    return study, list(study.coders.filter(pk__in=attempt.params["coders"]))


def _add_round(
    attempt: Attempt,
    study: Study,
    purpose: str,
    name: str,
    items: pl.DataFrame,
    coders: list[Coder],
    overlap: int,
    versions: list[int],
    design: dict[str, Any],
    funnel: dict[str, Any] | None = None,
) -> Round:
    with attempt.finishing() as outcome:
        study.lock()
        study.refresh_from_db()
        if study.deleted_at:
            raise UserError(f"“{study}” was deleted in the meantime. Restore it, and add the round again.")
        if purpose != Round.Purpose.VALIDATION:
            # Checked here, since another round may have been added while this one was drawn.
            items = items.filter(~pl.col("text").is_in(texts_in(study).implode()))
            if items.is_empty():
                raise UserError(f"“{study}” has all of these sentences already.")
        sample = record_sample(study, versions, design, funnel or {})
        round_ = study.rounds.create(
            number=_next_number(study), name=_free_name(study, name), purpose=purpose, overlap=overlap, sample=sample
        )
        if "passage" in items.columns:
            items = items.with_columns(pl.col("passage") + study.items.aggregate(last=Max("passage"))["last"] + 1)
        add_items(study, items.with_columns(round_id=round_.pk))
        assign(round_.items.all(), coders, overlap)
        give_known_answers(study)
        study.numeric_ids = [column for column in numeric_ids(items) if column in study.numeric_ids]
        study.save(update_fields=["numeric_ids"])
        outcome.url = study.get_absolute_url()
        outcome.result = {
            "study": study.name,
            "round": round_.name,
            "round_id": round_.pk,
            "items": items.height,
            "left_out": design["size"] - items.height,
        }
    return round_


def _next_number(study: Study) -> int:
    last = study.rounds.aggregate(last=Max("number"))["last"]
    if last >= MAX_ROUNDS:
        raise UserError(f"A study may have at most {MAX_ROUNDS} rounds.")
    return last + 1


def _free_name(study: Study, wanted: str) -> str:
    """Exports and the agreement page tell rounds apart by their names."""
    wanted = " ".join(wanted.split())[:MAX_NAME_LENGTH] or "later"
    taken = set(study.rounds.values_list("name", flat=True))
    return next(name for name in (wanted, *(f"{wanted} {n}" for n in range(2, len(taken) + 2))) if name not in taken)
