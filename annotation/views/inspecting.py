"""Agreement, and the sentences and label histories behind it."""

from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.db.models import Prefetch, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotation.access import for_leads
from annotation.agreement import GROUPINGS, LabelMatrix
from annotation.blindness import hidden_count, hidden_items, seal_own_labels, visible_items
from annotation.forms import SelectionForm
from annotation.methods.alpha import Agreement
from annotation.models import Assignment, Study
from parlascope import charts
from parlascope.accounts.access import SignedInRequest
from parlascope.corpus.models import Corpus


@for_leads
def agreement(request: SignedInRequest, study: Study) -> HttpResponse:
    matrix = LabelMatrix(study, visible_items(study, request.user))
    level = SelectionForm(matrix, request.GET).level

    def link(**selection: Any) -> str:
        return f"{reverse('annotation:items', args=[study.pk])}?{urlencode({'level': level} | selection)}"

    def row(title: object, alpha: Agreement, **selection: Any) -> dict[str, Any]:
        return {
            "title": title,
            "alpha": alpha,
            "url": link(shared=True, **selection),
            "differing": link(differing=True, **selection),
        }

    pairs = matrix.by_pair(level)
    breakdowns = {
        grouping: [row(key, alpha, **{grouping: key}) for key, alpha in matrix.by_group(grouping, level).items()]
        for grouping in (*GROUPINGS, "stretch")
    }
    breakdowns["pair"] = [
        row(f"{a} and {b}", alpha, first=a, second=b) | {"pair": f"{a}-{b}"} for (a, b), alpha in pairs.items()
    ]
    parliaments = {
        each: matrix.by_group("parliament", each, with_ordinal=False) for each in study.scheme.headline_levels
    }
    classes = matrix.classes(level)
    context = {
        "study": study,
        "level": level,
        "levels": matrix.levels,
        "classes": classes,
        "overall": [row(each, alpha, level=each) for each, alpha in matrix.overall().items()],
        "parliament_levels": list(parliaments),
        "parliaments": [
            (name, [row(name, groups[name], level=each, parliament=name) for each, groups in parliaments.items()])
            for name in next(iter(parliaments.values()))
        ],
        "breakdowns": breakdowns,
        "habits": [
            habit
            | {
                "cells": [
                    (share, link(first=habit["coder"].number, first_chose=name))
                    for name, share in habit["shares"].items()
                ]
            }
            for habit in matrix.habits(level)
        ],
        "disagreements": matrix.disagreements(),
        "hidden": hidden_count(study, request.user),
    }
    if pair := next(
        (pair for pair in pairs if request.GET.get("pair") == "{}-{}".format(*pair)), next(iter(pairs), None)
    ):
        context["pair"] = pair
        context["confusion"] = [
            (
                first,
                [
                    (count, link(first=pair[0], first_chose=first, second=pair[1], second_chose=second))
                    for second, count in zip(classes, counts, strict=True)
                ],
            )
            for first, counts in zip(classes, matrix.confusion(pair, level), strict=True)
        ]
    return render(request, "annotation/agreement.html", context)


@for_leads
def drift_chart(request: SignedInRequest, study: Study) -> HttpResponse:
    matrix = LabelMatrix(study, visible_items(study, request.user))
    stretches = matrix.by_group("stretch", SelectionForm(matrix, request.GET).level)
    with charts.drawing(width=7, height=2.6) as figure:
        axes = figure.subplots()
        points = [(stretch, alpha.nominal, *alpha.ci) for stretch, alpha in stretches.items() if alpha.ci]
        if points:
            places, alphas, lows, highs = zip(*points, strict=True)
            axes.fill_between(places, lows, highs, color=charts.colour(0), alpha=0.15, linewidth=0)
            axes.plot(places, alphas, color=charts.colour(0), marker="o")
            axes.set_ylim(min(0, *lows), 1.02)
        axes.set(xticks=list(stretches), xlabel="Stretch, in the order of labelling", ylabel="Nominal alpha")
        return charts.svg_response(figure)


@for_leads
def item_list(request: SignedInRequest, study: Study) -> HttpResponse:
    items = visible_items(study, request.user)
    if "flagged" in request.GET or "skipped" in request.GET:
        # A sentence that was flagged or skipped stays so when the work is moved to somebody else.
        marked = Assignment.with_withdrawn.filter(Q(is_skipped=True) if "skipped" in request.GET else ~Q(comment=""))
        items = items.filter(pk__in=marked.filter(coder__study=study).values("item"))
    ids: Any = items.order_by("number").values_list("pk", flat=True)
    selection = None
    if "level" in request.GET:
        matrix = LabelMatrix(study, items)
        form = SelectionForm(matrix, request.GET)
        if not form.is_valid():
            raise Http404
        selection = form.selection()
        ids = matrix.select(selection)
    page = Paginator(ids, 50).get_page(request.GET.get("page"))
    shown = items.filter(pk__in=list(page))
    seal_own_labels(request.user, shown)
    answers = Assignment.with_withdrawn.filter(Q(is_withdrawn=False) | ~Q(token="")).select_related("coder")
    rows = shown.order_by("number").prefetch_related(Prefetch("assignments", answers))
    hidden = hidden_count(study, request.user)
    context = {"study": study, "page": page, "items": rows, "selection": selection, "hidden": hidden}
    return render(request, "annotation/items.html", context)


@for_leads
def item_detail(request: SignedInRequest, study: Study, number: int) -> HttpResponse:
    shown = study.items.filter(number=number).exclude(pk__in=hidden_items(study, request.user))
    item = get_object_or_404(shown)
    seal_own_labels(request.user, shown)
    assignments = (
        Assignment.with_withdrawn.filter(item=item).order_by("coder").prefetch_related("revisions__user", "coder")
    )
    labels = tuple(assignment.label for assignment in assignments if not assignment.is_withdrawn)
    context = {
        "study": study,
        "item": item,
        "assignments": assignments,
        "decisions": item.reconciliations.select_related("user"),
        "final": study.scheme.settle(labels, item.reconciled_label, item.imported_label).classes[study.scheme.main],
        "corpus": Corpus.objects.filter(name=item.corpus).first() if item.round.sample_id else None,
        "line": {"source": item.source, "speech": item.document_id, "position": item.sentence_id},
        "is_open": study.open_disagreements().filter(pk=item.pk).exists(),
    }
    return render(request, "annotation/item.html", context)
