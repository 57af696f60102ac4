"""WEAT and ECT on vectors that the user brings."""

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from biasapp.analyses.services import start_vector_scores, vector_scores
from biasapp.forms import VectorsForm
from biasapp.results.tables import vector_scores_table
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.tables.writers import csv_chunks
from parlascope.ui.downloads import download
from parlascope.ui.forms import submitted


@researchers_only
def upload(request: SignedInRequest) -> HttpResponse:
    form = VectorsForm(*submitted(request))
    if form.is_valid():
        return redirect(start_vector_scores(form.cleaned_data, request.user))
    return render(request, "biasapp/own_vectors.html", {"form": form})


@researchers_only
def scores(request: SignedInRequest, job_id: int) -> HttpResponse:
    return render(request, "biasapp/vector_scores.html", vector_scores(request.user, job_id) | {"job_id": job_id})


@researchers_only
def scores_csv(request: SignedInRequest, job_id: int) -> HttpResponseBase:
    found = vector_scores(request.user, job_id)
    return download(csv_chunks([vector_scores_table(found)]), f"{found['file']} {found['specification']}", "csv")
