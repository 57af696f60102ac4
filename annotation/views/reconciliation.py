from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotation.access import for_members, is_lead
from annotation.labels import reconciliation
from annotation.labels.requests import DecisionRequest
from annotation.labels.sentences import with_answers
from annotation.models import Item, Study
from parlascope.accounts.access import SignedInRequest
from parlascope.operations.forms import RequestForm
from parlascope.ui.forms import errors_as_messages


@for_members
def disagreements(request: SignedInRequest, study: Study) -> HttpResponse:
    """Open disagreements appear only as a number here, since their labels are not final until the button is pressed."""
    if request.method == "POST":
        reconciliation.begin(request.user, study)
        numbers = list(reconciliation.waiting(request.user, study).values_list("number", flat=True))
        wanted = [number for number in numbers if str(number) == request.GET.get("number")]
        if numbers:
            return redirect("annotation:reconcile", study.pk, (wanted or numbers)[0])
        return redirect(request.path)
    settled = reconciliation.settled(request.user, study)
    newest_first = with_answers(settled.annotate(last=Max("reconciliations")).order_by("-last"))
    context = {
        "study": study,
        "is_lead": is_lead(request.user, study),
        "seat": study.coders.filter(user=request.user).first(),
        "open": reconciliation.open_count(request.user, study),
        "page": Paginator(newest_first, 50).get_page(request.GET.get("page")),
    }
    return render(request, "annotation/disagreements.html", context)


@never_cache
@for_members
def reconcile(request: SignedInRequest, study: Study, number: int) -> HttpResponse:
    item = reconciliation.find_item(request.user, study, number)
    if not item.is_locked:
        return redirect(reverse("annotation:disagreements", args=[study.pk], query={"number": number}))
    waiting = reconciliation.waiting(request.user, study)
    others = waiting.exclude(pk=item.pk).values_list("number", flat=True)
    following = others.filter(number__gt=number).first() or others.first()

    form = RequestForm(request, DecisionRequest)
    if form.is_valid():
        with errors_as_messages(request):
            reconciliation.reconcile(item, request.user, form.wanted())
            if following:
                return redirect("annotation:reconcile", study.pk, following)
            is_done = reconciliation.open_count(request.user, study) == 0
            messages.success(request, "Every disagreement so far is settled." if is_done else "The decision is saved.")
            return redirect("annotation:disagreements", study.pk)

    item.refresh_from_db()
    decisions = list(item.reconciliations.select_related("user"))
    answers = list(item.current_answers())
    sarcasm = form["sarcasm"].value() if form.is_bound else reconciliation.suggested_sarcasm(item)
    note = request.POST.get("note", decisions[-1].note if decisions else "")
    context = {
        "study": study,
        "item": item,
        "answers": answers,
        "decisions": decisions,
        "open": waiting.count(),
        "following": following,
        "previous": _last_settled(request, study, item),
        "errors": form.errors,
        "sarcasm": sarcasm,
        "note": note,
    }
    return render(request, "annotation/reconcile.html", context)


def _last_settled(request: SignedInRequest, study: Study, item: Item) -> int | None:
    """The sentence that this user settled before this one, to go back to."""
    own = study.items.filter(reconciliations__user=request.user).annotate(last=Max("reconciliations")).order_by("-last")
    if current := own.filter(pk=item.pk).first():
        own = own.filter(last__lt=current.last)
    return own.values_list("number", flat=True).first()
