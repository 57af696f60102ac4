"""The tables, figures and errors of an evaluation or an experiment."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.tables.writers import csv_chunks
from parlascope.ui import charts
from parlascope.ui.downloads import download
from parlascope.ui.forms import errors_as_messages
from training.methods.result_table import Table
from training.methods.task_data import ANNOTATORS
from training.models import Report
from training.reports import figures, tables

SENTENCES_PER_PAGE = 50


def report_context(report: Report) -> dict[str, Any]:
    confusions = []
    for number, model in enumerate(report.content["models"]):
        counts, shares = tables.confusion_tables(number, model)
        pairs = zip(counts.rows, shares.rows, strict=True)
        rows = [(name, list(zip(own, parts, strict=True))) for (name, *own), (_, *parts) in pairs]
        confusions.append({"number": number, "table": counts, "shares": shares, "rows": rows})
    has_runs = "runs" in figures.report_figures(report.content)
    return {"report": report, "dataset": report.dataset, "confusions": confusions, "has_runs_figure": has_runs}


def table_download(table: Table, extension: str, name: str, notes: list[str]) -> HttpResponseBase:
    if extension not in tables.TABLE_FORMATS:
        raise Http404
    return download([tables.table_bytes(table, extension, notes)], name, extension)


@researchers_only
def table(request: SignedInRequest, report_id: int, table: str, table_format: str) -> HttpResponseBase:
    report = get_object_or_404(Report.objects.visible_to(request.user), pk=report_id)
    for each in tables.all_tables(report):
        if each.key == table:
            return table_download(each, table_format, f"{report.subject} {table}", report.notes())
    raise Http404


@researchers_only
def figure(request: SignedInRequest, report_id: int, figure: str) -> HttpResponseBase:
    report = tables.finished_report(request.user, report_id)
    if figure not in figures.report_figures(report.content):
        raise Http404
    with figures.report_figure(report.content, figure, report.notes()) as drawn:
        return charts.figure_response(request, drawn, f"{report.subject} {figure}")


@researchers_only
def archive(request: SignedInRequest, report_id: int) -> HttpResponseBase:
    report = tables.finished_report(request.user, report_id)
    return download([tables.report_archive(report)], str(report.subject), "zip")


@researchers_only
def cell(request: SignedInRequest, report_id: int, model: int, labelled: int, predicted: int) -> HttpResponseBase:
    report = tables.finished_report(request.user, report_id)
    chosen = tables.cell_model(report, model, labelled, predicted)
    classes = chosen["classes"]
    title = f"Labelled {classes[labelled]}, predicted {classes[predicted]}"
    with errors_as_messages(request):
        found = tables.sentences_in_cell(report, request.user, model, labelled, predicted)
        if "csv" in request.GET:
            return download(csv_chunks([found]), f"{report.subject} {title}", "csv")
        annotators = found.select(ANNOTATORS).columns
        rows = [row | {"labels": [row[name] for name in annotators if row[name]]} for row in found.to_dicts()]
        page = Paginator(rows, SENTENCES_PER_PAGE).get_page(request.GET.get("page"))
        context = {"report": report, "title": title, "model": chosen, "page": page}
        return render(request, "training/cell.html", context)
    return redirect(report.subject)
