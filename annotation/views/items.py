"""A study's sentences, and the history of their labels."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotation.access import for_leads
from annotation.forms import SelectionForm
from annotation.labels import items as browsing
from annotation.labels.agreement import LabelMatrix
from annotation.labels.blindness import hidden_count, require_final, unhidden_items, visible_items
from annotation.models import Assignment, Study
from parlascope.accounts.access import SignedInRequest
from parlascope.corpus.models import Corpus


@for_leads
def item_list(request: SignedInRequest, study: Study) -> HttpResponse:
    items = visible_items(study, request.user)
    for mark in browsing.MARKS.keys() & request.GET.keys():
        items = browsing.marked(study, items, mark)
    ids: Any = items.order_by("number").values_list("pk", flat=True)
    selection = None
    if "level" in request.GET:
        require_final(study, request.user, items)  # even a count would tell of others' labels
        matrix = LabelMatrix(study, items)
        form = SelectionForm(matrix, request.GET)
        if not form.is_valid():
            raise Http404
        selection = form.selection()
        ids = matrix.select(selection)
    page = Paginator(ids, 50).get_page(request.GET.get("page"))
    rows = browsing.revealed(study, request.user, list(page))
    hidden = hidden_count(study, request.user)
    context = {"study": study, "page": page, "items": rows, "selection": selection, "hidden": hidden}
    return render(request, "annotation/items.html", context)


@for_leads
def item_detail(request: SignedInRequest, study: Study, number: int) -> HttpResponse:
    shown = unhidden_items(study, request.user).filter(number=number)
    item = get_object_or_404(shown)
    require_final(study, request.user, shown)
    assignments = (
        Assignment.with_withdrawn.filter(item=item).order_by("coder").prefetch_related("revisions__user", "coder")
    )
    context = {
        "study": study,
        "item": item,
        "assignments": assignments,
        "decisions": item.reconciliations.select_related("user"),
        "final": browsing.final_label(item, assignments),
        "corpus": Corpus.objects.filter(name=item.corpus).first() if item.round.sample_id else None,
        "line": {"source": item.source, "speech": item.document_id, "position": item.sentence_id},
        "is_open": study.open_disagreements().filter(pk=item.pk).exists(),
    }
    return render(request, "annotation/item.html", context)
