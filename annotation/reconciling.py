"""Settle disagreements. The independent labels stay as they were."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.access import is_lead
from annotation.blindness import seal_own_labels, unsealed_labels, visible_items
from annotation.models import Assignment, Item, Study
from parlascope.accounts.models import User
from parlascope.errors import UserError


def open_count(user: User, study: Study) -> int | None:
    """None while the user can still change a label, and so could watch the count to find somebody else's."""
    if unsealed_labels(user, study.main_items()).exists():
        return None
    return _open_to(user, study.open_disagreements(), study).count()


def waiting(user: User, study: Study) -> QuerySet[Item]:
    """The open disagreements that the user takes part in, as far as the user's own label is final."""
    changeable = unsealed_labels(user, study.open_disagreements().filter(is_locked=False)).values("item")
    return _open_to(user, study.open_disagreements(), study).exclude(pk__in=changeable).order_by("number")


def begin(user: User, study: Study) -> QuerySet[Item]:
    """Make the user's labels final, and so give all the disagreements that wait for them."""
    seal_own_labels(user, study.main_items())
    return waiting(user, study)


def settled(user: User, study: Study) -> QuerySet[Item]:
    return _open_to(user, visible_items(study, user).exclude(reconciled_label=None), study)


def opened(user: User, study: Study, number: int) -> Item:
    """A disagreement that the user takes part in, locked so that its labels can be shown."""
    item = get_object_or_404(_open_to(user, visible_items(study, user), study), number=number)
    seal_own_labels(user, study.items.filter(pk=item.pk))  # that it is none would tell of the other label too
    if not lock(study, item):
        raise Http404
    return item


def _open_to(user: User, items: QuerySet[Item], study: Study) -> QuerySet[Item]:
    """A lead takes part in every reconciliation, and an annotator in those of their own labels."""
    if is_lead(user, study):
        return items
    return items.filter(Exists(Assignment.objects.filter(item=OuterRef("pk"), coder__user=user)))


def suggested_sarcasm(item: Item) -> bool:
    """That of the last decision, or else what all annotators say."""
    if item.reconciled_label:
        return bool(item.reconciled_sarcasm)
    return all(item.assignments.values_list("sarcasm", flat=True))


@transaction.atomic
def lock(study: Study, item: Item) -> bool:
    """Lock an item's labels before they are shown together. False if they no longer differ."""
    list(Item.objects.select_for_update().filter(pk=item.pk))
    return bool(study.open_disagreements().filter(pk=item.pk).update(is_locked=True)) or (
        Item.objects.filter(pk=item.pk, is_locked=True).exists()
    )


@transaction.atomic
def reconcile(
    item: Item, user: User | None, label: str, sarcasm: bool, note: str = "", decisions_seen: int = 0
) -> None:
    """Record a joint decision. The same decision twice is one, and an unseen one is never replaced."""
    scheme = item.study.scheme
    scheme.require(label)
    if not lock(item.study, item):
        raise UserError("The labels of this sentence do not need reconciling.")
    decision = {"label": label, "sarcasm": sarcasm if scheme.has_sarcasm else None, "note": note}
    earlier = list(item.reconciliations.values(*decision))
    if earlier[-1:] == [decision]:
        return
    if len(earlier) != decisions_seen:
        raise UserError("Somebody has just settled this sentence, as shown below. Choose again to change that.")
    item.reconciliations.create(user=user, **decision)
    Item.objects.filter(pk=item.pk).update(reconciled_label=label, reconciled_sarcasm=decision["sarcasm"])
