from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from parlascope import charts
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.corpus.forms import ImportForm
from parlascope.corpus.importing import order_import
from parlascope.corpus.models import Corpus
from parlascope.corpus.store import PUBLIC_COLUMNS
from parlascope.downloads import download
from parlascope.forms import errors_shown_in, submitted
from parlascope.jobs.services import enqueue
from parlascope.tables.writing import jsonl_chunks
from parlascope.uploads import upload_folder


@researchers_only
def corpus_list(request: SignedInRequest) -> HttpResponse:
    return render(request, "corpus/list.html", {"corpora": Corpus.objects.all()})


@researchers_only
def import_corpus(request: SignedInRequest) -> HttpResponse:
    form = ImportForm(request.user, *submitted(request))
    if form.is_valid():
        typed = form.cleaned_data
        with errors_shown_in(form), upload_folder() as uploads:
            paths = uploads.save(typed["uploads"] + typed["folder"]) + form.server_paths()
            order = order_import(typed["name"], paths, typed["language"], typed["parliament"])
            return redirect(enqueue(order, request.user, uploads.hand_over()))
    return render(request, "corpus/import.html", {"form": form})


@researchers_only
def corpus_detail(request: SignedInRequest, corpus_id: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=corpus_id)
    version = corpus.current
    preview = version.store.parts[0].sentences().select(PUBLIC_COLUMNS).head(8).collect().to_dicts()
    context = {"corpus": corpus, "version": version, "summary": version.summary, "preview": preview}
    return render(request, "corpus/detail.html", context)


@researchers_only
def size_chart(request: SignedInRequest, corpus_id: int) -> HttpResponse:
    years = get_object_or_404(Corpus, pk=corpus_id).current.summary["by_year"]
    with charts.drawing(width=7, height=2.6) as figure:
        axes = figure.subplots()
        axes.bar([row["year"] for row in years], [row["tokens"] for row in years], color=charts.colour(0))
        axes.set_ylabel("Words")
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        return charts.svg_response(figure)


@researchers_only
def export_corpus(request: SignedInRequest, corpus_id: int) -> StreamingHttpResponse:
    corpus = get_object_or_404(Corpus, pk=corpus_id)
    return download(jsonl_chunks(corpus.current.store.frames(PUBLIC_COLUMNS)), corpus.name, "jsonl")
