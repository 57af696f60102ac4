"""A scored corpus's class shares, corrected by each set of labelled sentences that represents a part of it."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from django.utils import timezone

from annotation.models import Dataset, Round, Study
from annotation.sampling.weighted_labels import Labelled, frame_of_sample, from_test_split, from_validation_round
from parlascope.errors import UserError
from parlascope.jobs.attempt import Attempt
from parlascope.jobs.services import JobOrder
from training.classifiers.languages import MIN_TEST_SENTENCES
from training.methods.metrics import macro_f1
from training.methods.prevalence import LabelledSample, class_shares
from training.methods.result_table import Table, estimate_columns
from training.methods.task import Model
from training.methods.task_data import ANNOTATORS, seen_digests, text_digest
from training.models import Classifier, ScoredCorpus

MIN_LABELLED = 30  # below this, the interval's normal approximation fails


def order_estimates(scoring: ScoredCorpus) -> JobOrder:
    if scoring.is_miscalibrated:  # the repaired model's errors are not those of these scores
        raise UserError(scoring.rerun_reason)
    lock = f"estimate:{scoring.pk}"
    return JobOrder("scoring-estimate", f"Correct the shares of “{scoring}”", {"scoring": scoring.pk}, lock)


def run_estimates(attempt: Attempt) -> None:
    scoring = ScoredCorpus.objects.get(pk=attempt.params["scoring"])
    attempt.report(0.1, "Comparing the model with the labels")
    estimates = list(_Estimator(scoring).estimates())
    with attempt.finishing() as outcome:
        ScoredCorpus.objects.filter(pk=scoring.pk).update(estimates=estimates, estimated_at=timezone.now())
        scoring.classifier.mark_validated_scorings()
        outcome.url = scoring.get_absolute_url() + "estimates/"


def estimate_table(number: int, estimate: dict[str, Any]) -> Table:
    records = [
        {"Class": share["class"], "Raw share": share["raw"]}
        | estimate_columns("Corrected share", share["corrected"], low=share["low"], high=share["high"])
        for share in estimate["shares"]
    ]
    title = f"Class shares among {estimate['frame']}, corrected by {estimate['source']}"
    return Table.of(f"estimate-{number}", title, "The intervals are 95%.", records)


def estimate_notes(scoring: ScoredCorpus, estimate: dict[str, Any]) -> list[str]:
    """The notes that are shown and exported with an estimate."""
    corpus = scoring.version.corpus
    notes = [
        f"It holds for {estimate['frame_sentences']:,} of the {corpus.current.summary['sentences']:,} sentences of "
        f"{corpus}, and is based on {estimate['labelled']:,} labelled sentences."
    ]
    if estimate["skipped"] or estimate["unlabelled"]:
        notes.append(
            f"Non-response: of the sentences drawn, {estimate['skipped']:,} were skipped and "
            f"{estimate['unlabelled']:,} are still to be labelled. The estimate assumes that they are like the rest."
        )
    return notes


def is_reduced(classifier: Classifier) -> bool:
    """Soft disagreements have no label at the finest level, so finer answers are reduced to the main classes."""
    scheme = classifier.dataset.study.scheme
    return classifier.task.is_score or classifier.task_name == scheme.finest != scheme.main


class _Estimator:
    def __init__(self, scoring: ScoredCorpus) -> None:
        self.scoring, self.classifier, self.version = scoring, scoring.classifier, scoring.version
        self.scored = scoring.scores.scan().select("part", "row", "label").collect()
        scheme = self.classifier.dataset.study.scheme
        is_finer = is_reduced(self.classifier)
        self.level = scheme.main if is_finer else self.classifier.task_name
        self.classes = scheme.classes(self.level)
        reduction = scheme.reduction(self.level) if is_finer else {name: name for name in self.classes}
        self.class_of_answer = np.array([self.classes.index(reduction[name]) for name in self.classifier.classes])

    def estimates(self) -> Iterator[dict[str, Any]]:
        """Each has a `problem` in place of `shares` if its labels cannot correct the model."""
        studies = Study.objects.live().filter(pk__in=self.classifier.evaluations.values("dataset__study"))
        rounds = Round.objects.filter(
            study__in=studies,
            purpose=Round.Purpose.VALIDATION,
            sample__corpus_versions__corpus=self.version.corpus,
        )
        for round_ in rounds:
            source = f"the round “{round_.name}” of {round_.study}"
            estimate = self._estimate(source, "all sentences", from_validation_round(round_), None)
            yield estimate | {"study_id": round_.study_id}
        for evaluation in self.classifier.evaluations.all():
            dataset, labelled = evaluation.dataset, from_test_split(evaluation.dataset)
            if labelled.sample is None or labelled.sample.corpus_versions.filter(corpus=self.version.corpus).exists():
                frame = "the sentences that the sample was drawn from"
                estimate = self._estimate(f"the test split of {dataset}", frame, labelled, dataset)
                yield estimate | {"study_id": dataset.study_id}

    def _estimate(self, source: str, frame: str, labelled: Labelled, dataset: Dataset | None) -> dict[str, Any]:
        missing = {name: getattr(labelled, name) for name in ("skipped", "unlabelled", "open_disagreements")}
        described: dict[str, Any] = {"source": source, "frame": frame, "is_about_all": dataset is None, **missing}
        try:
            if labelled.problem:
                raise UserError(labelled.problem)
            if not (labelled.sample and labelled.sample.corpus_versions.filter(pk=self.version.pk).exists()):
                raise UserError("Files were added to the corpus between the drawing of these labels and the scoring.")
            sample, is_new = self._labelled_sample(labelled, dataset)
            if is_new.sum() >= MIN_TEST_SENTENCES:
                described["macro_f1"] = float(macro_f1(sample.labels[is_new], sample.answers[is_new]))
            answers, frame_size = self._answers_in_frame(labelled, dataset)
        except UserError as error:
            return described | {"problem": str(error)}
        shares = class_shares(np.bincount(answers, minlength=len(self.classes)), frame_size, sample)
        return described | {
            "frame_sentences": frame_size,
            "labelled": len(sample.labels),
            "shares": [{"class": name} | asdict(share) for name, share in zip(self.classes, shares, strict=True)],
        }

    def _labelled_sample(self, labelled: Labelled, dataset: Dataset | None) -> tuple[LabelledSample, np.ndarray]:
        """Also returns whether each sentence is new to the model."""
        rows = labelled.rows.filter(corpus=self.version.corpus.name)
        digests = pl.Series([text_digest(text) for text in rows["sentence"]], dtype=pl.String)
        rows = rows.with_columns(is_new=~digests.is_in(seen_digests(self.classifier.path).implode()))
        if dataset:  # a validation round is drawn without regard to the model, and so keeps even known texts
            rows = rows.filter("is_new")
        label = f"label_{self.level}"
        if label not in rows.columns or rows[label].has_nulls() or set(rows[label]) - set(self.classes):
            raise UserError("Some of these sentences have no final label among the model's classes.")
        if rows.height < MIN_LABELLED:
            raise UserError(
                f"Only {rows.height} labelled sentences are from this corpus, and {MIN_LABELLED} are needed."
            )
        labels = rows[label].replace_strict(self.classes, range(len(self.classes))).to_numpy()
        answers = self.class_of_answer[self._model.probabilities(rows["sentence"].to_list()).argmax(axis=1)]
        if dataset is None:
            return LabelledSample(labels, answers, rows["weight"].to_numpy()), rows["is_new"].to_numpy()
        first = dataset.rows().filter(purpose=Round.Purpose.SAMPLE.value)
        candidates = max(first.filter(pl.sum_horizontal(ANNOTATORS.is_not_null()) > 1).height, dataset.sizes["test"])
        strata = rows[f"label_{dataset.study.scheme.main}"].to_numpy()
        sample = LabelledSample(labels, answers, rows["weight"].to_numpy(), strata, dataset.sizes["test"] / candidates)
        return sample, rows["is_new"].to_numpy()

    def _answers_in_frame(self, labelled: Labelled, dataset: Dataset | None) -> tuple[np.ndarray, int]:
        covers = self.scoring.selection["covers"]
        if covers != "all" and not (dataset and covers == "members"):
            raise UserError(f"Only {self.scoring.coverage} were scored, and these labels stand for other sentences.")
        if dataset is None:
            return self.class_of_answer[self.scored["label"].to_numpy()], self.version.summary["sentences"]
        assert labelled.sample
        frame = frame_of_sample(labelled.sample).filter(corpus_version=self.version.pk)
        inside = self.scored.join(frame.select(pl.col("part", "row").cast(pl.UInt32)), on=["part", "row"], how="semi")
        if inside.height < MIN_LABELLED:
            raise UserError(f"Only {inside.height} of the sentences that the sample stands for were scored.")
        return self.class_of_answer[inside["label"].to_numpy()], frame.height

    @cached_property
    def _model(self) -> Model:
        return self.classifier.load()
