"""Read a scored corpus: trends, the sentences behind a point, and the scores as data."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

import polars as pl

from parlascope import charts
from parlascope.corpus.clustered import SPEECH
from parlascope.corpus.store import PUBLIC_COLUMNS, SPEECH_SCHEMA
from parlascope.tables.writing import csv_chunks, jsonl_chunks, parquet_chunks
from training import reports, trend_chart
from training.methods.tables import Table
from training.methods.trends import SENTIMENT, Question
from training.models import ScoredCorpus

UNITS = ("sentences", "speeches")
TREND_FORMATS = [*reports.TABLE_FORMATS, *charts.FIGURE_FORMATS]
DATA_FORMATS = {"csv": csv_chunks, "parquet": parquet_chunks, "jsonl": jsonl_chunks}


def marks_of(scoring: ScoredCorpus) -> str:
    """What must stand beside a mean of the model's scores wherever it goes."""
    marks = ["uncorrected for the model's errors"] + ["unvalidated in this language"] * (not scoring.is_validated)
    marks += ["from a model that collapsed"] * scoring.is_collapsed
    marks += [f"scored: {scoring.coverage}"] * (scoring.sentences < scoring.version.summary["sentences"])
    return f" ({'; '.join(marks + ['invented'] * scoring.is_invented)})"


def means(scoring: ScoredCorpus, question: Question) -> pl.DataFrame:
    return _means(scoring, scoring.folder, question)


@lru_cache(maxsize=8)
def _means(scoring: ScoredCorpus, _folder: str, question: Question) -> pl.DataFrame:
    """A page, its chart and its links ask the same, and complete scores never change."""
    return question.means(scoring.scores, scoring.classes)


def trend_table(scoring: ScoredCorpus, question: Question) -> Table:
    names = {"low": "Mean low", "high": "Mean high"}
    table = means(scoring, question).rename(lambda name: names.get(name, name.title()))
    measure = trend_chart.measure_title(question, scoring.classifier.scale)
    title = f"{measure} of {question.selection} in {scoring.version.corpus}"
    return Table.of("trend", title, "In brackets is the 95% interval, clustered by speech.", table.to_dicts())


def trend_figure(scoring: ScoredCorpus, question: Question) -> AbstractContextManager[Any]:
    remarks = f"In {scoring.version.corpus}: {question.selection}{marks_of(scoring)}"
    return trend_chart.trend(means(scoring, question), question, scoring.classifier.scale, remarks)


def described_trend(scoring: ScoredCorpus, question: Question) -> dict[str, Any]:
    marks = {"corrected": False, "validated": scoring.is_validated, "collapsed": scoring.is_collapsed}
    marks |= {"invented": scoring.is_invented}
    return {"points": means(scoring, question).to_dicts(), "coverage": scoring.coverage, **marks}


def trend_bytes(scoring: ScoredCorpus, question: Question, extension: str) -> bytes:
    if extension in reports.TABLE_FORMATS:
        return reports.table_bytes(trend_table(scoring, question), extension, marks_of(scoring))
    with trend_figure(scoring, question) as figure:
        return charts.figure_bytes(figure, extension)


def sentences_at(
    scoring: ScoredCorpus, question: Question, group: str, period: str, order: str, skip: int, size: int
) -> tuple[int, list[dict[str, Any]]]:
    """How many sentences a point has, and a page of them: in the corpus's order, or "negative" or "positive" first."""
    means(scoring, question)  # refuses a question that has no answer
    parts = question.sentences(scoring.scores)
    found = pl.concat(
        part.filter(group=group, period=period).select("part", "row", "label", SENTIMENT) for part in parts
    )
    if order in ("negative", "positive"):
        found = found.sort(SENTIMENT, descending=order == "positive", maintain_order=True)
    shown = found.slice(skip, size)
    texts = scoring.version.store.at(shown, *PUBLIC_COLUMNS)
    return found.height, shown.hstack(texts).with_columns(_label_name(scoring)).to_dicts()


def data_chunks(scoring: ScoredCorpus, unit: str, extension: str) -> Iterator[bytes]:
    return DATA_FORMATS[extension]((sentence_rows if unit == "sentences" else speech_rows)(scoring))


def sentence_rows(scoring: ScoredCorpus) -> Iterator[pl.DataFrame]:
    """The sentences with their speakers, label, sentiment and a p_CLASS column for each class."""
    probabilities = [pl.col(f"p{number}").alias(f"p_{name}") for number, name in enumerate(scoring.classes)]
    score = (pl.col("sentiment") + 1) / 2 * (len(scoring.classes) - 1)
    for part in scoring.scores.frames(*PUBLIC_COLUMNS):
        scores_too = [score.alias("score")] * scoring.classifier.task.is_score
        yield part.select(
            *PUBLIC_COLUMNS, _label_name(scoring), "sentiment", *scores_too, *probabilities, *_marks(scoring)
        )


def speech_rows(scoring: ScoredCorpus) -> Iterator[pl.DataFrame]:
    """For each speech, the means over its scored sentences and the share of each label."""
    shares = [(pl.col("label") == name).mean().alias(f"share_{name}") for name in scoring.classes]
    means = pl.selectors.by_name("sentiment", "score", require_all=False) | pl.selectors.starts_with("p_")
    speaker = pl.col([name for name in SPEECH_SCHEMA if name not in SPEECH]).first()
    for part in sentence_rows(scoring):  # no speech lies in two parts
        totals = (pl.len().alias("sentences"), pl.col("words").cast(pl.Int64).sum())
        speeches = part.group_by(SPEECH, maintain_order=True).agg(speaker, *totals, means.mean(), *shares)
        yield speeches.with_columns(_marks(scoring))


def _label_name(scoring: ScoredCorpus) -> pl.Expr:
    return pl.col("label").replace_strict(dict(enumerate(scoring.classes)), return_dtype=pl.String)


def _marks(scoring: ScoredCorpus) -> list[pl.Expr]:
    """What a reader of the file alone must know."""
    marks = {"model": scoring.model_name, "validated": scoring.is_validated}
    marks |= {"invented": True} if scoring.is_invented else {}
    marks |= {"collapsed": True} if scoring.is_collapsed else {}
    return [pl.lit(value).alias(name) for name, value in marks.items()]
