"""What pages, commands and downloads take from a report: its tables, its files and the sentences behind a cell."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.exports.files import dataset_export, zipped
from parlascope.accounts.models import User
from parlascope.tables.writers import csv_chunks, latex_table
from parlascope.ui import charts
from training.classifiers.evaluations import describe_labels
from training.methods.result_table import Table
from training.methods.runs import without_collapsed
from training.methods.task_data import ANNOTATORS
from training.models import Experiment, Report
from training.reports import figures

TABLE_FORMATS = ("csv", "tex")


def confusion_tables(number: int, model: dict[str, Any]) -> tuple[Table, Table]:
    runs = len(model["values"])
    note = f"Summed over {runs} runs." if runs > 1 else ""
    counts = [[name, *row] for name, row in zip(model["classes"], model["confusion"], strict=True)]
    shares = [[name, *(count / sum(row) if sum(row) else None for count in row)] for name, *row in counts]
    columns = ["Labelled as", *(f"Predicted {name}" for name in model["classes"])]
    key, title, kinds = f"confusion-{number}", f"matrix of {model['title']}", [""] * len(columns)
    return (
        Table(key, f"Confusion {title}", note, columns, kinds, counts),
        Table(
            f"{key}-shares",
            f"Row-normalised confusion {title}",
            note,
            columns,
            kinds,
            shares,
            is_only_for_download=True,
        ),
    )


def runs_table(experiment: Experiment) -> Table:
    records = []
    for run in experiment.runs.all():
        result = run.result()
        records.append(
            {
                "Model": run.model,
                "Task": run.task_name,
                "Trained on": run.trained_on or "All",
                "Split": str(run.split or "Original"),
                "Collapsed": "yes" if run.is_collapsed else "no",
                "Seed": run.seed,
                "Epochs": run.fit and run.fit["chosen_epochs"],
                "Dev": run.fit and max(epoch["dev"] for epoch in run.fit["history"]),
                "Test": float(result.task.measure(result.truth, result.answers)),
            }
        )
    note = "Dev and Test are macro-F1, or R² for the score. Dev is measured before calibration."
    return Table.of("runs", "Every run", note, records)


def finished_report(viewer: User, report_id: int) -> Report:
    report = get_object_or_404(Report.objects.visible_to(viewer).exclude(content={}), pk=report_id)
    report.require_known_format()
    return report


def all_tables(report: Report) -> Iterator[Table]:
    if report.content:
        yield from report.tables
        for number, model in enumerate(report.content["models"]):
            yield from confusion_tables(number, model)
    if isinstance(subject := report.subject, Experiment) and report.runs.exists():
        yield runs_table(subject)


def describe_experiment(experiment: Experiment) -> dict[str, Any]:
    return {
        "name": experiment.name,
        "complete": experiment.is_complete,
        "needs_rerun": experiment.needs_rerun,
        "plan": experiment.plan,
        **describe_labels(experiment.dataset),
        "libraries": experiment.libraries,
        "tables": {table.key: table.frame().to_dicts() for table in all_tables(experiment)},
        "warnings": experiment.warnings,
    }


def cell_model(report: Report, number: int, labelled: int, predicted: int) -> dict[str, Any]:
    """The model whose confusion matrix has this cell."""
    if number >= len(models := report.content["models"]) or max(labelled, predicted) >= len(models[number]["classes"]):
        raise Http404
    return models[number]


def table_bytes(table: Table, extension: str, notes: list[str]) -> bytes:
    """Both formats include the title and the notes."""
    note = " ".join(filter(None, [table.note, *notes]))
    if extension == "tex":
        return latex_table(table.readable(), f"{table.title}. {note}")
    return b"".join(csv_chunks([table.frame().with_columns(Table=pl.lit(table.title), Note=pl.lit(note))]))


def report_archive(report: Report) -> bytes:
    """A ZIP of every table and figure, in every format."""
    notes = report.notes()
    files = {
        f"tables/{table.key}.{extension}": table_bytes(table, extension, notes)
        for table in all_tables(report)
        for extension in TABLE_FORMATS
    }
    for key in figures.report_figures(report.content):
        with figures.report_figure(report.content, key, notes) as figure:
            files |= {f"figures/{key}.{kind}": charts.figure_bytes(figure, kind) for kind in charts.FIGURE_FORMATS}
    return zipped(files)


def sentences_in_cell(report: Report, viewer: User | None, number: int, labelled: int, predicted: int) -> pl.DataFrame:
    """The sentences that any run put in this cell: sorted by the number of such `runs`, then by probability."""
    model = cell_model(report, number, labelled, predicted)
    runs = report.runs.filter(model_number=model["model_number"], task_name=model["task"], trained_on="", split=0)
    found = []
    for run in without_collapsed([run.result() for run in runs]):
        rows, columns = run.cells()
        answered = run.predictions.select("item", probability=pl.Series(run.probabilities[:, predicted]))
        found.append(answered.filter((rows == labelled) & (columns == predicted)))
    cell = pl.concat(found).group_by("item").agg(pl.mean("probability"), runs=pl.len())
    sentences = pl.concat(dataset_export(report.dataset, viewer).frames())
    shown = sentences.select("item", "sentence", "country", ANNOTATORS, "reconciliation").join(cell, on="item")
    return shown.sort("runs", "probability", "item", descending=[True, True, False])
