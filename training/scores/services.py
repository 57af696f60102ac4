"""Score a corpus with a model, in shards that spread over the workers and are never done twice."""

import shutil
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from django.conf import settings
from django.db import transaction

from annotation.methods.random_order import seeded_keys
from parlascope.accounts.models import User
from parlascope.corpus import scores
from parlascope.corpus.filters import Filters
from parlascope.corpus.models import Corpus, CorpusVersion, Scoring
from parlascope.errors import UserError
from parlascope.jobs.attempt import Attempt
from parlascope.jobs.models import rough_duration
from parlascope.jobs.services import JobOrder, require_idle
from parlascope.names import MAX_NAME_LENGTH, new_name
from parlascope.safe_files import write_file
from parlascope.tables.writers import parquet_bytes
from training.backends.registry import load_model
from training.methods.task import FASTTEXT, Model
from training.methods.trends import Selection
from training.models import Classifier, ScoredCorpus
from training.scores.estimates import order_estimates
from training.scores.requests import ScoringRequest
from training.unfinished import free_name

# Each shard loads the model anew, and a kill loses at most one shard's work.
SECONDS_A_SHARD, SECONDS_TO_START_A_SHARD = 180, 8
SENTENCES_A_STEP = 1024
# The selections that hold a whole frame of sampling, and so allow a corrected estimate.
COVERS = {Selection(): "all", Selection(Filters(without_chair=True)): "members"}


@dataclass
class Request:
    """Which sentences of a corpus a model is to score."""

    classifier: Classifier
    corpus: Corpus
    selection: Selection = field(default_factory=Selection)
    percent: float = 100
    seed: int = 1

    @classmethod
    def of(cls, wanted: ScoringRequest) -> "Request":
        return cls(wanted.model, wanted.corpus, wanted.selection(wanted.corpus), wanted.percent, wanted.seed)

    def __post_init__(self) -> None:
        if not 0 < self.percent <= 100:
            raise UserError("The random share must be more than 0 and at most 100 per cent.")
        parts = []
        for number, selected in self.selection.rows(self.corpus.current.store, "words"):
            keys = seeded_keys(selected["row"].cast(pl.UInt64) + number * 2**32, self.seed, "scoring")
            parts.append(
                selected.with_columns(part=pl.lit(number, pl.UInt32)).filter(keys / 2**64 <= self.percent / 100)
            )
        if not any(part.height for part in parts):
            raise UserError(f"“{self.corpus}” has nothing to score among {self.coverage}.")
        seconds = pl.col("words").cast(pl.Float64).cum_sum() * self._letters_a_word() / self.classifier.letters_a_second
        self.chosen = pl.concat(parts).select("part", "row", seconds=seconds)

    @property
    def coverage(self) -> str:
        return str(self.selection) if self.percent == 100 else f"a random {self.percent:g}% of {self.selection}"

    @property
    def sentences(self) -> int:
        return self.chosen.height

    @property
    def seconds(self) -> float:
        """On one worker like the one that made the model."""
        working = self.chosen["seconds"][-1]
        starting = 2 if self.classifier.base == FASTTEXT else SECONDS_TO_START_A_SHARD
        return working + (working // SECONDS_A_SHARD + 1) * starting

    @property
    def duration(self) -> str:
        return rough_duration(self.seconds)

    @property
    def is_validated(self) -> bool:
        return self.classifier.is_validated_for(self.corpus)

    def described(self) -> dict[str, object]:
        tests = {"validated": self.is_validated, "tested_on": self.classifier.tested_on}
        return {"sentences": self.sentences, "estimated_seconds": self.seconds} | tests

    def begin(self, name: str | None, owner: User | None) -> ScoredCorpus:
        """The row appears now, unfinished, so that a job that was stopped can be resumed."""
        selection = {"covers": COVERS.get(self.selection, "part"), "percent": self.percent, "seed": self.seed}
        chosen = self.chosen.select("part", "row", shard=(pl.col("seconds") // SECONDS_A_SHARD).cast(pl.UInt32))
        scoring = _new_scoring(self.classifier, self.corpus.current, name, chosen, owner)
        scoring.selection, scoring.coverage = selection, self.coverage
        scoring.save()
        return scoring

    def _letters_a_word(self) -> float:
        first = self.corpus.current.store.sentences().head(5000)
        return first.select(pl.col("sentence").str.len_chars().sum() / pl.col("words").cast(int).sum()).collect().item()


def begin_rerun(earlier: ScoredCorpus, name: str | None, owner: User | None) -> ScoredCorpus:
    """The same sentences as a new scoring. The earlier one stays, since analyses may rest on it."""
    _require_rerun(earlier)
    scoring = _new_scoring(earlier.classifier, earlier.version, name, earlier.scores.chosen().collect(), owner)
    scoring.selection, scoring.coverage = earlier.selection, earlier.coverage
    if not earlier.is_miscalibrated:  # only the polarity has changed, so the model need not run again
        for path in earlier.scores.folder.glob("shard-*.parquet"):
            scored = pl.read_parquet(path, glob=False).drop(scores.SENTIMENT, strict=False)
            probabilities = scored.select(pl.col(r"^p\d+$")).to_numpy()
            _write_shard(scoring, scored, probabilities, scoring.scores.folder / path.name)
    try:
        with transaction.atomic():  # a double click sends two requests at once
            Classifier.objects.select_for_update().get(pk=earlier.classifier_id)
            _require_rerun(earlier)
            scoring.save()
    except UserError:
        shutil.rmtree(scoring.scores.folder)
        raise
    return scoring


def _require_rerun(scoring: ScoredCorpus) -> None:
    if not scoring.can_rerun:
        raise UserError(f"“{scoring}” is up to date, so a rerun would give the same scores.")
    if newer := scoring.replacement():
        raise UserError(f"“{scoring}” has been rerun already. The new scores are “{newer}”.")


def _new_scoring(
    classifier: Classifier, version: CorpusVersion, name: str | None, chosen: pl.DataFrame, owner: User | None
) -> ScoredCorpus:
    """Not saved yet."""
    free_name(ScoredCorpus.objects.all(), name or "", owner, _is_empty, discard)
    scoring = ScoredCorpus(
        name=new_name(Scoring.objects.all(), name or _numbered_name(f"{version.corpus} by {classifier}")),
        version=version,
        classifier=classifier,
        model_name=classifier.name,
        classes=classifier.classes,
        polarities=classifier.polarities,
        sentences=chosen.height,
        is_validated=classifier.is_validated_for(version.corpus),
        is_invented=classifier.is_invented or version.corpus.is_invented,
        is_collapsed=classifier.is_collapsed,
        format=scores.FORMAT,
        folder=f"scores/{uuid.uuid4().hex}",
        libraries=classifier.libraries,
        created_by=owner,
    )
    scoring.scores.folder.mkdir(parents=True)
    write_file([parquet_bytes(chosen)], scoring.scores.chosen_path)
    return scoring


def _is_empty(scoring: ScoredCorpus) -> bool:
    return not any(scoring.scores.folder.glob("shard-*.parquet"))


def _numbered_name(wanted: str) -> str:
    wanted, taken = wanted[: MAX_NAME_LENGTH - 6], Scoring.objects.values("name")
    names = (f"{wanted} {number}" if number > 1 else wanted for number in range(1, len(taken) + 2))
    return next(name for name in names if {"name": name} not in taken)


def order_scoring(scoring: ScoredCorpus) -> JobOrder:
    if scoring.is_complete:
        raise UserError(f"“{scoring}” is complete.")
    return JobOrder("scoring", f"Score “{scoring}”", {"scoring": scoring.pk}, f"scoring:{scoring.pk}")


def run_scoring(attempt: Attempt) -> None:
    scoring = ScoredCorpus.objects.get(pk=attempt.params["scoring"])
    attempt.gather(
        {
            str(shard): JobOrder("scoring-shard", f"Shard {shard + 1}", attempt.params | {"shard": shard})
            for shard in scoring.scores.missing_shards()
        }
    )
    if not scoring.is_miscalibrated:
        attempt.gather({"estimates": order_estimates(scoring)})
    with attempt.finishing() as outcome:
        Scoring.objects.filter(pk=scoring.pk).update(is_complete=True)
        outcome.url, outcome.result = scoring.get_absolute_url(), {"scoring": scoring.name}


def run_shard(attempt: Attempt) -> None:
    scoring, shard = ScoredCorpus.objects.get(pk=attempt.params["scoring"]), attempt.params["shard"]
    attempt.report(0, "Loading the model")
    chosen = scoring.scores.chosen().filter(shard=shard).drop("shard").collect()
    texts = scoring.version.store.at(chosen, "sentence")
    probabilities = _probabilities(attempt, load_model(scoring.classifier.path), texts["sentence"])
    scored = chosen.with_columns(
        label=pl.Series(probabilities.argmax(axis=1), dtype=pl.UInt8),
        **{f"p{number}": pl.Series(column, dtype=pl.Float32) for number, column in enumerate(probabilities.T)},
    )
    attempt.report(1, "Saving the scores", now=True)
    _write_shard(scoring, scored, probabilities, scoring.scores.shard_path(shard))
    with attempt.finishing() as outcome:
        outcome.url = scoring.get_absolute_url()


def _write_shard(scoring: ScoredCorpus, scored: pl.DataFrame, probabilities: np.ndarray, path: Path) -> None:
    if scoring.has_sentiment:
        scored = scored.with_columns(pl.Series(scores.SENTIMENT, probabilities @ scoring.polarities, pl.Float32))
    write_file([parquet_bytes(scored)], path)


def _probabilities(attempt: Attempt, model: Model, texts: pl.Series) -> np.ndarray:
    """Each distinct text once, and those of similar length together."""
    distinct = texts.unique(maintain_order=True)
    distinct = distinct.gather(distinct.str.len_chars().arg_sort())
    letters = distinct.str.len_chars().cast(pl.Int64).cum_sum()
    found = []
    for start in range(0, len(distinct), SENTENCES_A_STEP):
        attempt.report(letters[start] / letters[-1], f"{start:,} of {len(distinct):,} different sentences")
        found.append(model.probabilities(distinct[start : start + SENTENCES_A_STEP].to_list()))
    return np.vstack(found)[texts.replace_strict(distinct, range(len(distinct))).to_numpy()]


def discard(scoring: ScoredCorpus) -> None:
    """Only one that was stopped before its end."""
    require_idle(order_scoring(scoring))
    folder = settings.HOME / scoring.folder
    scoring.delete()
    shutil.rmtree(folder, ignore_errors=True)


def shards_done(scoring: ScoredCorpus) -> str:
    shards = scoring.scores.chosen().select(pl.col("shard").n_unique()).collect().item()
    return f"{shards - len(scoring.scores.missing_shards()):,} of {shards:,} shards"
