"""The pages of an analysis's scores and terms, and its downloads."""

from itertools import groupby
from operator import itemgetter

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from biasapp.charts.scores import mean_chart, views_chart
from biasapp.methods.design import MIN_SHUFFLES
from biasapp.models import Analysis
from biasapp.requests import ScoreRequest
from biasapp.results.check_display import check_for_display
from biasapp.results.grids import Grid, grids, page_context, score_details
from biasapp.results.methods_paragraph import methods_paragraph
from biasapp.results.report import manifest_bytes, report_bytes
from biasapp.results.tables import TABLES, table_for_download
from biasapp.views import chart_response, of_analysis
from parlascope.accounts.access import SignedInRequest
from parlascope.tables.writers import csv_chunks
from parlascope.ui.downloads import download
from parlascope.vector_files import FORMATS


@of_analysis
def overview(request: SignedInRequest, analysis: Analysis) -> HttpResponse:
    context = page_context(analysis) | {"grids": grids(analysis), "min_shuffles": MIN_SHUFFLES}
    return render(request, "biasapp/overview.html", context)


@of_analysis
def scores(request: SignedInRequest, analysis: Analysis) -> HttpResponse:
    return render(
        request,
        "biasapp/scores.html",
        page_context(analysis) | {"grid": _grid(request, analysis), "grids": grids(analysis)},
    )


@of_analysis
def cell(request: SignedInRequest, analysis: Analysis) -> HttpResponse:
    grid = _grid(request, analysis)
    wanted = ScoreRequest(measure=grid.key, period=request.GET.get("period", ""), view=request.GET.get("view", ""))
    details = score_details(analysis, wanted)
    titles = analysis.specification.labels | {"A1": "favourable attributes", "A2": "unfavourable attributes"}
    lists = [(name, titles[name], list(rows)) for name, rows in groupby(details["rows"], itemgetter("list"))]
    return render(
        request, "biasapp/cell.html", page_context(analysis) | {"grid": grid, "cell": details, "lists": lists}
    )


@of_analysis
def means_figure(request: SignedInRequest, analysis: Analysis) -> HttpResponseBase:
    return chart_response(request, analysis, mean_chart(_grid(request, analysis)))


@of_analysis
def views_figure(request: SignedInRequest, analysis: Analysis) -> HttpResponseBase:
    return chart_response(request, analysis, views_chart(_grid(request, analysis)))


@of_analysis
def terms(request: SignedInRequest, analysis: Analysis) -> HttpResponse:
    context = page_context(analysis) | {"findings": analysis.findings, "check": check_for_display(analysis.term_check)}
    return render(request, "biasapp/terms.html", context)


@of_analysis
def downloads(request: SignedInRequest, analysis: Analysis) -> HttpResponse:
    return render(request, "biasapp/downloads.html", page_context(analysis) | {"methods": methods_paragraph(analysis)})


@of_analysis
def report(request: SignedInRequest, analysis: Analysis) -> HttpResponseBase:
    return download([report_bytes(analysis)], f"{analysis} report", "zip")


@of_analysis
def manifest(request: SignedInRequest, analysis: Analysis) -> HttpResponseBase:
    return download([manifest_bytes(analysis)], f"{analysis} manifest", "json")


@of_analysis
def table(request: SignedInRequest, analysis: Analysis) -> HttpResponseBase:
    if (name := request.GET.get("name", "scores")) not in TABLES:
        raise Http404
    return download(csv_chunks([table_for_download(analysis, name)]), f"{analysis} {name}", "csv")


@of_analysis
def vectors(request: SignedInRequest, analysis: Analysis, extension: str) -> HttpResponseBase:
    period, seed = request.GET.get("period", ""), request.GET.get("seed", "1")
    if extension not in FORMATS or not seed.isdecimal():
        raise Http404
    return download(
        analysis.explorer.vector_file(period, int(seed), extension), f"{analysis} {period} {seed}", extension
    )


def _grid(request: SignedInRequest, analysis: Analysis) -> Grid:
    return Grid(analysis, request.GET.get("measure", "weat"))
