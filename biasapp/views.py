from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from biasapp.forms import AnalysisForm
from biasapp.methods.specification import load_specification
from biasapp.models import Analysis
from biasapp.presenting import MEASURES, draw_measure, measure_table
from biasapp.services import order_analysis, results_table
from parlascope import charts
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.corpus.models import Corpus
from parlascope.downloads import download
from parlascope.forms import errors_shown_in, submitted
from parlascope.jobs.services import enqueue
from parlascope.tables.writing import csv_chunks
from parlascope.uploads import upload_folder


@researchers_only
def analysis_list(request: SignedInRequest) -> HttpResponse:
    analyses = Analysis.objects.select_related("corpus_version__corpus").defer("findings")
    return render(request, "biasapp/list.html", {"analyses": analyses, "has_corpora": Corpus.objects.exists()})


@researchers_only
def new_analysis(request: SignedInRequest) -> HttpResponse:
    form = AnalysisForm(*submitted(request), initial={"corpus": request.GET.get("corpus")})
    if form.is_valid():
        typed = form.cleaned_data
        with errors_shown_in(form), upload_folder() as uploads:
            specification = load_specification(
                uploads.save([typed["file"]])[0] if typed["file"] else typed["specification"]
            )
            order = order_analysis(
                typed["name"], typed["corpus"], specification, typed["periods"], typed["seeds"], typed["with_chair"]
            )
            return redirect(enqueue(order, request.user))
    return render(request, "biasapp/new.html", {"form": form})


@researchers_only
def analysis_detail(request: SignedInRequest, analysis_id: int) -> HttpResponse:
    analysis = get_object_or_404(Analysis, pk=analysis_id)
    tables = [measure_table(analysis, measure) for measure in MEASURES]
    return render(request, "biasapp/detail.html", {"analysis": analysis, "tables": tables, **analysis.findings})


@researchers_only
def measure_chart(request: SignedInRequest, analysis_id: int, measure: str) -> HttpResponse:
    analysis = get_object_or_404(Analysis, pk=analysis_id)
    if measure not in MEASURES:
        raise Http404
    with charts.drawing(width=10, height=4) as figure:
        draw_measure(figure, analysis, measure)
        return charts.svg_response(figure)


@researchers_only
def results_csv(request: SignedInRequest, analysis_id: int) -> StreamingHttpResponse:
    analysis = get_object_or_404(Analysis, pk=analysis_id)
    return download(csv_chunks([results_table(analysis)]), analysis.name, "csv")
