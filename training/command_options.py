"""What the commands of this app share: options, and the printing of reports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from annotation.exports.datasets import find_dataset, freeze
from annotation.models import Dataset, Study
from parlascope.corpus.models import Corpus
from parlascope.names import find_named
from parlascope.text.languages import language_code
from parlascope.ui.console import print_table
from training.classifiers.bases import MAX_EPOCHS
from training.methods.tables import Table
from training.models import Report
from training.reports import tables

StudyName = Annotated[str, typer.Option("--study", help="The study whose labels are used.")]
DatasetVersion = Annotated[int | None, typer.Option(help="A frozen version; by default the study is frozen now.")]
Epochs = Annotated[
    int | None, typer.Option(min=1, max=MAX_EPOCHS, help="Epochs to train; an encoder keeps its best on dev.")
]
VectorFile = Annotated[Path | None, typer.Option(help="For fastText: a .vec or .vec.gz file to start from.")]
VectorCorpora = Annotated[list[str] | None, typer.Option(help="For fastText: a corpus to learn vectors from.")]
Language = Annotated[str | None, typer.Option(help="Of imported sentences; by default, their parliament's.")]


def dataset_of(study: str, version: int | None) -> Dataset:
    source = find_named(Study.objects.live(), study)
    return freeze(source) if version is None else find_dataset(source, version)


def find_corpora(names: list[str] | None) -> list[Corpus]:
    return [find_named(Corpus.objects.all(), name) for name in names or []]


def language_of(typed: str | None) -> str | None:
    return typed and language_code(typed)


def print_result(table: Table, notes: Sequence[str] = ()) -> None:
    print(f"\n{table.title}")
    print_table(table.headings, table.cells)
    if note := " ".join(filter(None, [table.note, *notes])):
        print(note)


def print_report(report: Report, warnings: Sequence[str] = ()) -> None:
    print(" ".join(report.notes()))
    for table in tables.all_tables(report):
        if not table.key.endswith("-shares"):
            print_result(table)
    for remark in [*warnings, *report.warnings, *report.dataset.notes_for_models]:
        print(f"\n{remark}")
