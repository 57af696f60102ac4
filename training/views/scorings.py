"""Score a corpus, explore and download its scores, correct them, and learn from where the model is unsure."""

from typing import Any

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotation.forms import LaterRoundForm
from annotation.models import Study
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.corpus.intervals import FEWEST_SPEECHES
from parlascope.corpus.models import Corpus
from parlascope.errors import UserError
from parlascope.jobs.services import enqueue
from parlascope.ui import charts
from parlascope.ui.downloads import download
from parlascope.ui.forms import errors_as_messages, errors_shown_in, submitted
from training.methods.trends import Question
from training.models import ScoredCorpus
from training.scores import estimates as estimating
from training.scores import services, trend_chart, trends
from training.scores.forms import ScoringForm, TrendForm
from training.scores.requests import PointRequest, ScoringRequest, TrendRequest
from training.scores.uncertain_rounds import order_uncertain_round
from training.views.classifiers import own_classifier
from training.views.reports import SENTENCES_A_PAGE, table_download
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
            wanted = context["wanted"] = services.Request.of(form.wanted(model=classifier, corpus=corpus))
            if request.method == "POST":
                return redirect(enqueue(services.order_scoring(wanted.begin(None, request.user)), request.user))
    return render(request, "training/score.html", context)


@researchers_only
def explore(request: SignedInRequest, scoring_id: int) -> HttpResponse:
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
            question = trends.question_for(scored, form.wanted())
            means = trends.means(scored, question)
            groups = trend_chart.charted_groups(means, question)
            context |= {
                "title": trends.measure_title(scored, question),
                "points": means.filter(means["group"].is_in(groups)).to_dicts(),
                "fewest_speeches": FEWEST_SPEECHES,
                "hidden_groups": means["group"].n_unique() - len(groups),
            }
    return render(request, "training/explore.html", context)


@require_POST
@researchers_only
def rerun(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    earlier = get_object_or_404(ScoredCorpus.objects.visible_to(request.user), pk=scoring_id)
    with errors_as_messages(request):
        return redirect(
            enqueue(services.order_scoring(services.begin_rerun(earlier, None, request.user)), request.user)
        )
    return redirect(earlier)


@researchers_only
def trend_figure(request: SignedInRequest, scoring_id: int) -> HttpResponseBase:
    scored, _, question = _asked(request, scoring_id)
    with trends.trend_figure(scored, question) as figure:
        return charts.figure_response(request, figure, f"{scored} trend")


@researchers_only
def trend_table(request: SignedInRequest, scoring_id: int, table_format: str) -> HttpResponseBase:
    scored, _, question = _asked(request, scoring_id)
    table = trends.trend_table(scored, question)
    return table_download(table, table_format, f"{scored} trend", trends.trend_notes(scored, question))


@researchers_only
def sentences(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    scored, form, question = _asked(request, scoring_id, PointRequest)
    typed, page, order = form.wanted(), form.page_number, form.wanted().order
    total, lines = trends.sentences_at(
        scored, question, typed.group, typed.period, order, (page - 1) * SENTENCES_A_PAGE, SENTENCES_A_PAGE
    )
    context = {"scoring": scored, "corpus": scored.version.corpus, "question": question, "point": typed, "order": order}
    paging = {"lines": lines, "total": total, "page": page, "has_next": page * SENTENCES_A_PAGE < total}
    return render(request, "training/scored_sentences.html", context | paging)


@researchers_only
def downloads(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    scored = _complete(request, scoring_id)
    context: dict[str, Any] = {"scoring": scored, "units": trends.UNITS, "formats": trends.DATA_FORMATS}
    context["scale"] = scored.has_sentiment and trends.sentiment_scale(scored)
    return render(request, "training/score_downloads.html", context)


@researchers_only
def data(request: SignedInRequest, scoring_id: int, unit: str, data_format: str) -> HttpResponseBase:
    scored = _complete(request, scoring_id)
    if unit not in trends.UNITS or data_format not in trends.DATA_FORMATS:
        raise Http404
    return download(trends.data_chunks(scored, unit, data_format), f"{scored} {unit}", data_format)


@researchers_only
def estimates(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    scored = _complete(request, scoring_id)
    if request.method == "POST":
        with errors_as_messages(request):
            return redirect(enqueue(estimating.order_estimates(scored), request.user))
    found = [
        each | {"table": estimating.estimate_table(number, each), "notes": estimating.estimate_notes(scored, each)}
        if "shares" in each
        else each
        for number, each in enumerate(scored.estimates_for(request.user))
    ]
    context = {"scoring": scored, "estimates": found, "study": scored.classifier.dataset.study}
    context["is_reduced"] = estimating.is_reduced(scored.classifier)
    context["has_estimate_of_all"] = any("shares" in each and each["is_about_all"] for each in found)
    return render(request, "training/estimates.html", context)


@researchers_only
def estimate(request: SignedInRequest, scoring_id: int, estimate: int, table_format: str) -> HttpResponseBase:
    scored = _complete(request, scoring_id)
    found = scored.estimates_for(request.user)
    if estimate >= len(found) or "shares" not in found[estimate]:
        raise Http404
    notes = estimating.estimate_notes(scored, found[estimate]) + scored.notes()
    return table_download(estimating.estimate_table(estimate, found[estimate]), table_format, f"{scored} shares", notes)


@researchers_only
def next_round(request: SignedInRequest, scoring_id: int) -> HttpResponse:
    scored = _complete(request, scoring_id)
    study = get_object_or_404(Study.objects.visible_to(request.user), pk=scored.classifier.dataset.study_id)
    form = LaterRoundForm(study, *submitted(request))
    if form.is_valid():
        typed = form.cleaned_data
        with errors_shown_in(form):
            order = order_uncertain_round(scored, study, typed["size"], typed["coders"], typed["overlap"])
            return redirect(enqueue(order, request.user))
    return render(request, "training/next_round.html", {"scoring": scored, "study": study, "form": form})


def _complete(request: SignedInRequest, scoring_id: int) -> ScoredCorpus:
    return get_object_or_404(ScoredCorpus.objects.visible_to(request.user), pk=scoring_id, is_complete=True)


def _asked(
    request: SignedInRequest, scoring_id: int, kind: Any = TrendRequest
) -> tuple[ScoredCorpus, TrendForm, Question]:
    """For what the exploring page links to, which it does only for a question that has an answer."""
    scored = _complete(request, scoring_id)
    form = TrendForm(request, kind, scored)
    if not form.is_valid():
        raise Http404
    try:
        trends.means(scored, question := trends.question_for(scored, form.wanted()))
    except UserError as error:
        raise Http404 from error
    return scored, form, question
