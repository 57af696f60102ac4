"""Read a scored corpus: trends, the sentences behind a point, and the scores as data."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

import polars as pl

from parlascope.corpus.intervals import SPEECH
from parlascope.corpus.scores import SENTIMENT
from parlascope.corpus.store import PUBLIC_COLUMNS, SPEECH_SCHEMA
from parlascope.errors import UserError, listing
from parlascope.tables.writers import csv_chunks, jsonl_chunks, parquet_chunks
from parlascope.ui import charts
from training.methods.tables import Table, estimate
from training.methods.trends import Question
from training.models import ScoredCorpus
from training.reports import tables
from training.scores import trend_chart
from training.scores.requests import TrendRequest

UNITS = ("sentences", "speeches")
TREND_FORMATS = [*tables.TABLE_FORMATS, *charts.FIGURE_FORMATS]
DATA_FORMATS = {"csv": csv_chunks, "parquet": parquet_chunks, "jsonl": jsonl_chunks}
NO_SENTIMENT = "These scores have no sentiment, since their classes have no declared polarity."
UNCORRECTED = "These are the model's own scores, uncorrected for its errors."


def measures_of(scoring: ScoredCorpus) -> dict[str, str]:
    """What a trend can show, with its title in a list. The first is the default."""
    sentiment = {SENTIMENT: "Mean sentiment"} if scoring.has_sentiment else {}
    return sentiment | {name: f"Share of {name}" for name in scoring.classes}


def question_for(scoring: ScoredCorpus, wanted: TrendRequest) -> Question:
    measure = wanted.measure or next(iter(measures_of(scoring)))
    if measure not in measures_of(scoring):
        reason = NO_SENTIMENT if measure == SENTIMENT else f"There is no class “{measure}”."
        raise UserError(f"{reason} Choose one of: {listing(measures_of(scoring))}.")
    selection = wanted.selection(scoring.version.corpus)
    return Question(selection, wanted.by, wanted.per, measure if measure in scoring.classes else None)


def sentiment_scale(scoring: ScoredCorpus) -> str:
    ends = sorted(zip(scoring.polarities or [], scoring.classes, strict=True))
    low, high = (f"{polarity:+g}".replace("-", "−") + f" ({name})" for polarity, name in (ends[0], ends[-1]))
    return f"from {low} to {high}"


def measure_title(scoring: ScoredCorpus, question: Question) -> str:
    if question.share_of:
        return f"Share of sentences that the model calls {question.share_of}"
    return f"Mean sentiment, {sentiment_scale(scoring)}"


def trend_notes(scoring: ScoredCorpus, question: Question) -> list[str]:
    """What must stand beside a trend wherever it goes."""
    notes = [f"In {scoring.version.corpus}: {question.selection}."]
    if undated := question.selection.undated_left_out(scoring.scores):
        notes.append(f"{undated:,} undated sentences are left out.")
    return [*notes, UNCORRECTED, *scoring.notes()]


def means(scoring: ScoredCorpus, question: Question) -> pl.DataFrame:
    return _means(scoring, scoring.folder, question)


@lru_cache(maxsize=8)
def _means(scoring: ScoredCorpus, _folder: str, question: Question) -> pl.DataFrame:
    """A page, its chart and its links ask the same, and complete scores never change."""
    return question.means(scoring.scores, scoring.classes)


def trend_table(scoring: ScoredCorpus, question: Question) -> Table:
    records = [
        {"Group": group, "Period": period}
        | estimate("Mean", mean, low=low, high=high)
        | {"Sentences": sentences, "Speeches": speeches}
        for group, period, mean, low, high, sentences, speeches in means(scoring, question).rows()
    ]
    note = "The intervals are 95%, clustered by speech."
    return Table.of("trend", measure_title(scoring, question), note, records)


def trend_figure(scoring: ScoredCorpus, question: Question) -> AbstractContextManager[Any]:
    title, notes = measure_title(scoring, question), trend_notes(scoring, question)
    return trend_chart.trend(means(scoring, question), question, title, notes)


def described_trend(scoring: ScoredCorpus, question: Question) -> dict[str, Any]:
    return {
        "points": means(scoring, question).to_dicts(),
        "measure": question.share_of or SENTIMENT,
        "selection": str(question.selection),
        "coverage": scoring.current_coverage,
        "corrected": False,
        "validated": scoring.is_validated,
        "tested_on": scoring.classifier.tested_on,
        **_flags(scoring),
        "notes": trend_notes(scoring, question),
    }


def trend_bytes(scoring: ScoredCorpus, question: Question, extension: str) -> bytes:
    if extension in tables.TABLE_FORMATS:
        return tables.table_bytes(trend_table(scoring, question), extension, trend_notes(scoring, question))
    with trend_figure(scoring, question) as figure:
        return charts.figure_bytes(figure, extension)


def sentences_at(
    scoring: ScoredCorpus, question: Question, group: str, period: str, order: str, skip: int, size: int
) -> tuple[int, list[dict[str, Any]]]:
    """How many sentences a point has, and a page of them: in the corpus's order, or "negative" or "positive" first."""
    means(scoring, question)  # refuses a question that has no answer
    parts = question.sentences(scoring.scores)
    columns = pl.selectors.by_name("part", "row", "label", SENTIMENT, require_all=False)
    found = pl.concat(part.filter(group=group, period=period).select(columns) for part in parts)
    if order in ("negative", "positive"):
        if not scoring.has_sentiment:
            raise UserError(NO_SENTIMENT)
        found = found.sort(SENTIMENT, descending=order == "positive", maintain_order=True)
    shown = found.slice(skip, size)
    texts = scoring.version.store.at(shown, *PUBLIC_COLUMNS)
    return found.height, shown.hstack(texts).with_columns(_label_name(scoring)).to_dicts()


def data_chunks(scoring: ScoredCorpus, unit: str, extension: str) -> Iterator[bytes]:
    return DATA_FORMATS[extension]((sentence_rows if unit == "sentences" else speech_rows)(scoring))


def sentence_rows(scoring: ScoredCorpus) -> Iterator[pl.DataFrame]:
    """The sentences with their speakers, label, any sentiment or score, and a p_CLASS column for each class."""
    answers = [_label_name(scoring)]
    if scoring.has_sentiment:
        answers.append(pl.col(SENTIMENT))
    if scoring.classifier.task.is_score:
        weighted = (pl.col(f"p{place}") * place for place in range(len(scoring.classes)))
        answers.append(pl.sum_horizontal(weighted).alias("score"))
    probabilities = [pl.col(f"p{number}").alias(f"p_{name}") for number, name in enumerate(scoring.classes)]
    marks = _marks(scoring)
    for part in scoring.scores.frames(*PUBLIC_COLUMNS):
        yield part.select(*PUBLIC_COLUMNS, *answers, *probabilities, *marks)


def speech_rows(scoring: ScoredCorpus) -> Iterator[pl.DataFrame]:
    """For each speech, the means over its scored sentences and the share of each label."""
    shares = [(pl.col("label") == name).mean().alias(f"share_{name}") for name in scoring.classes]
    means = pl.selectors.by_name(SENTIMENT, "score", require_all=False) | pl.selectors.starts_with("p_")
    speaker = pl.col([name for name in SPEECH_SCHEMA if name not in SPEECH]).first()
    marks = _marks(scoring)
    for part in sentence_rows(scoring):  # no speech lies in two parts
        totals = (pl.len().alias("sentences"), pl.col("words").cast(pl.Int64).sum())
        speeches = part.group_by(SPEECH, maintain_order=True).agg(speaker, *totals, means.mean(), *shares)
        yield speeches.with_columns(marks)


def _label_name(scoring: ScoredCorpus) -> pl.Expr:
    return pl.col("label").replace_strict(dict(enumerate(scoring.classes)), return_dtype=pl.String)


def _marks(scoring: ScoredCorpus) -> list[pl.Expr]:
    """What a reader of the file alone must know."""
    marks = {"model": scoring.model_name, "validated": scoring.is_validated}
    marks |= {name: True for name, applies in _flags(scoring).items() if applies}
    marks |= {"tested_on": scoring.classifier.tested_on, "coverage": scoring.current_coverage}
    return [pl.lit(value).alias(name) for name, value in marks.items()]


def _flags(scoring: ScoredCorpus) -> dict[str, bool]:
    return {
        "invented": scoring.is_invented,
        "collapsed": scoring.is_collapsed,
        "provisional": scoring.classifier.dataset.is_provisional,
        "needs_rerun": scoring.needs_rerun,
    }
