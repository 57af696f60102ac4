"""Score a corpus; show, correct and download its scores; and add its least certain sentences to the study."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.forms import BaseForm
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotation.models import Study
from annotation.sampling.forms import LaterRoundForm
from annotation.sampling.requests import LaterRoundRequest
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.corpus.intervals import MIN_SPEECHES
from parlascope.corpus.models import Corpus
from parlascope.errors import UserError
from parlascope.jobs.services import enqueue
from parlascope.ui import charts
from parlascope.ui.downloads import download
from parlascope.ui.forms import errors_as_messages, errors_shown_in
from training.methods.trend_queries import TrendQuery
from training.models import ScoredCorpus
from training.scores import estimates, exports, services, trend_chart, trends
from training.scores.forms import ScoringForm, TrendForm
from training.scores.plans import ScoringPlan, create_rerun
from training.scores.requests import PointRequest, ScoringRequest, TrendRequest
from training.scores.uncertain_rounds import order_uncertain_round
from training.views.classifiers import own_classifier
from training.views.reports import SENTENCES_PER_PAGE, table_download
from training.views.unfinished import unfinished_page


@researchers_only
def choose_corpus(request: SignedInRequest, classifier_id: int) -> HttpResponse:
    classifier = own_classifier(request, classifier_id)
    corpora = [(corpus, classifier.is_validated_for(corpus)) for corpus in Corpus.objects.all()]
    return render(request, "training/choose_corpus.html", {"classifier": classifier, "corpora": corpora})


@researchers_only
def score(request: SignedInRequest, classifier_id: int, corpus_id: int) -> HttpResponse:
    classifier, corpus = own_classifier(request, classifier_id), get_object_or_404(Corpus, pk=corpus_id)
    form = ScoringForm(request, ScoringRequest, corpus)
    context: dict[str, Any] = {"classifier": classifier, "corpus": corpus, "form": form}
    context["tests"] = classifier.notes_on_tests(corpus)
    if form.is_valid():
        with errors_shown_in(form):
            plan = context["plan"] = ScoringPlan(form.wanted(model=classifier, corpus=corpus))
            if request.method == "POST":
                return redirect(enqueue(services.order_scoring(plan.create_scoring("", request.user)), request.user))
    return render(request, "training/score.html", context)


@researchers_only
def trend(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    scored = get_object_or_404(ScoredCorpus.objects.visible_to(request.user), pk=scoring_id)
    if not scored.is_complete:
        done = services.shards_done(scored)
        return unfinished_page(
            request, scored, services.order_scoring(scored), lambda: services.discard(scored), done=done
        )
    form = TrendForm(request, TrendRequest, scored)
    context: dict[str, Any] = {"scoring": scored, "form": form, "query": urlencode(form.data, doseq=True)}
    if form.is_valid():
        with errors_shown_in(form):
            query = trends.query_for(scored, form.wanted())
            means = trends.means(scored, query)
            groups = trend_chart.charted_groups(means, query)
            context |= {
                "title": trends.measure_title(scored, query),
                "points": means.filter(means["group"].is_in(groups)).to_dicts(),
                "uncorrected": trends.UNCORRECTED,
                "min_speeches": MIN_SPEECHES,
                "hidden_groups": means["group"].n_unique() - len(groups),
            }
    return render(request, "training/trend.html", context)


@require_POST
@researchers_only
def rerun(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    earlier = get_object_or_404(ScoredCorpus.objects.visible_to(request.user), pk=scoring_id)
    with errors_as_messages(request):
        return redirect(enqueue(services.order_scoring(create_rerun(earlier, "", request.user)), request.user))
    return redirect(earlier)


@researchers_only
def trend_figure(request: SignedInRequest, scoring_id: int) -> HttpResponseBase:
    scored = _complete(request, scoring_id)
    query = _trend_query(request, scored)
    with trends.trend_figure(scored, query) as figure:
        return charts.figure_response(request, figure, f"{scored} trend")


@researchers_only
def trend_table(request: SignedInRequest, scoring_id: int, table_format: str) -> HttpResponseBase:
    scored = _complete(request, scoring_id)
    query = _trend_query(request, scored)
    table = trends.trend_table(scored, query)
    return table_download(table, table_format, f"{scored} trend", trends.trend_notes(scored, query))


@researchers_only
def sentences(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    scored = _complete(request, scoring_id)
    form = TrendForm(request, PointRequest, scored)
    with _as_not_found(form):
        point = form.wanted()
        found = trends.sentences_at(scored, point)
    skip = (form.page_number - 1) * SENTENCES_PER_PAGE
    context = {
        "scoring": scored,
        "corpus": scored.version.corpus,
        "point": point,
        "selection": point.selection(scored.version.corpus),
        "lines": trends.with_texts(scored, found.slice(skip, SENTENCES_PER_PAGE)),
        "total": found.height,
        "page": form.page_number,
        "has_next": skip + SENTENCES_PER_PAGE < found.height,
    }
    return render(request, "training/scored_sentences.html", context)


@researchers_only
def downloads(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    scored = _complete(request, scoring_id)
    context: dict[str, Any] = {"scoring": scored, "units": exports.UNITS, "formats": exports.DATA_FORMATS}
    context["scale"] = scored.has_sentiment and trends.sentiment_scale(scored)
    return render(request, "training/score_downloads.html", context)


@researchers_only
def data(request: SignedInRequest, scoring_id: int, unit: str, data_format: str) -> HttpResponseBase:
    scored = _complete(request, scoring_id)
    if unit not in exports.UNITS or data_format not in exports.DATA_FORMATS:
        raise Http404
    return download(exports.data_chunks(scored, unit, data_format), f"{scored} {unit}", data_format)


@researchers_only
def corrected_shares(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    scored = _complete(request, scoring_id)
    if request.method == "POST":
        with errors_as_messages(request):
            return redirect(enqueue(estimates.order_estimates(scored), request.user))
    found = [
        each | {"table": estimates.estimate_table(number, each), "notes": estimates.estimate_notes(scored, each)}
        if "shares" in each
        else each
        for number, each in enumerate(scored.estimates_for(request.user))
    ]
    context = {"scoring": scored, "estimates": found, "study": scored.classifier.dataset.study}
    context["is_reduced"] = estimates.is_reduced(scored.classifier)
    context["has_estimate_of_all"] = any("shares" in each and each["is_about_all"] for each in found)
    return render(request, "training/estimates.html", context)


@researchers_only
def estimate(request: SignedInRequest, scoring_id: int, estimate: int, table_format: str) -> HttpResponseBase:
    scored = _complete(request, scoring_id)
    found = scored.estimates_for(request.user)
    if estimate >= len(found) or "shares" not in found[estimate]:
        raise Http404
    notes = estimates.estimate_notes(scored, found[estimate]) + scored.notes()
    return table_download(estimates.estimate_table(estimate, found[estimate]), table_format, f"{scored} shares", notes)


@researchers_only
def next_round(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    scored = _complete(request, scoring_id)
    study = get_object_or_404(Study.objects.visible_to(request.user), pk=scored.classifier.dataset.study_id)
    form = LaterRoundForm(request, LaterRoundRequest, study)
    if form.is_valid():
        with errors_shown_in(form):
            return redirect(enqueue(order_uncertain_round(scored, study, form.wanted()), request.user))
    return render(request, "training/next_round.html", {"scoring": scored, "study": study, "form": form})


def _complete(request: SignedInRequest, scoring_id: int) -> ScoredCorpus:
    return get_object_or_404(ScoredCorpus.objects.visible_to(request.user), pk=scoring_id, is_complete=True)


def _trend_query(request: SignedInRequest, scored: ScoredCorpus) -> TrendQuery:
    form = TrendForm(request, TrendRequest, scored)
    with _as_not_found(form):
        query = trends.query_for(scored, form.wanted())
        trends.means(scored, query)
    return query


@contextmanager
def _as_not_found(form: BaseForm) -> Iterator[None]:
    """The trend page links only to queries that have an answer, so any other is a wrong address."""
    if not form.is_valid():
        raise Http404
    try:
        yield
    except UserError as error:
        raise Http404 from error
