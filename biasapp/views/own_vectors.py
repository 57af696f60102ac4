"""WEAT and ECT on vectors that the user brings."""

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from biasapp.analyses.own_vectors import finished_vector_scores, order_vector_scores
from biasapp.forms import SpecificationChoiceForm
from biasapp.requests import OwnVectorsRequest
from biasapp.results.tables import vector_scores_table
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.jobs.services import start_job
from parlascope.tables.writers import csv_chunks
from parlascope.ui.downloads import download
from parlascope.ui.forms import errors_shown_in


@researchers_only
def upload(request: SignedInRequest) -> HttpResponse:
    form = SpecificationChoiceForm(request, OwnVectorsRequest)
    if form.is_valid():
        with errors_shown_in(form):
            return redirect(start_job(order_vector_scores(form.wanted()), request))
    return render(request, "biasapp/own_vectors.html", {"form": form})


@researchers_only
def scores(request: SignedInRequest, job_id: int) -> HttpResponse:
    return render(
        request, "biasapp/vector_scores.html", finished_vector_scores(request.user, job_id) | {"job_id": job_id}
    )


@researchers_only
def scores_csv(request: SignedInRequest, job_id: int) -> HttpResponseBase:
    found = finished_vector_scores(request.user, job_id)
    return download(csv_chunks([vector_scores_table(found)]), f"{found['file']} {found['specification']}", "csv")
