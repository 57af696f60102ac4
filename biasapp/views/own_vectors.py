"""WEAT and ECT on vectors that the user brings."""

import json
from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from biasapp.forms import VectorsForm
from biasapp.services import order_vector_scores
from biasapp.tables import vector_scores_table
from biasapp.views import finished_job
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.downloads import download
from parlascope.forms import submitted
from parlascope.jobs.services import enqueue
from parlascope.tables.writing import csv_chunks
from parlascope.uploads import upload_folder


@researchers_only
def upload(request: SignedInRequest) -> HttpResponse:
    form = VectorsForm(*submitted(request))
    if form.is_valid():
        typed = form.cleaned_data
        with upload_folder() as uploads:
            order = order_vector_scores(uploads.save([typed["vectors"]])[0], typed["specification"], typed["year"])
            return redirect(enqueue(order, request.user, uploads.hand_over()))
    return render(request, "biasapp/own_vectors.html", {"form": form})


@researchers_only
def scores(request: SignedInRequest, job_id: int) -> HttpResponse:
    return render(request, "biasapp/vector_scores.html", _scores(request, job_id) | {"job_id": job_id})


@researchers_only
def scores_csv(request: SignedInRequest, job_id: int) -> HttpResponseBase:
    found = _scores(request, job_id)
    return download(csv_chunks([vector_scores_table(found)]), f"{found['file']} {found['specification']}", "csv")


def _scores(request: SignedInRequest, job_id: int) -> dict[str, Any]:
    return json.loads(finished_job(request, job_id, "bias-vector-scores").result["json"])
