"""What a lead who also annotates may not see yet."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Item, Study
from parlascope.accounts.models import User


def hidden_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """Items that the viewer has still to label. A command has no viewer, and sees all."""
    seat = study.coders.filter(user=viewer).first() if viewer else None
    if seat is None:
        return Item.objects.none()
    return study.items.filter(pk__in=Assignment.objects.filter(coder=seat, label=None).values("item"))


def hidden_count(study: Study, viewer: User | None) -> int:
    return hidden_items(study, viewer).filter(answer=None).count()


def unhidden_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """Every page and export that shows labels, strata or speakers starts from these."""
    return study.items.exclude(pk__in=hidden_items(study, viewer).values("pk"))


def visible_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """The same without practice and check items."""
    return unhidden_items(study, viewer) & study.main_items()


def seal_own_labels(viewer: User | None, shown: QuerySet[Item]) -> None:
    """Call this before showing items' labels. The viewer's own can then not be brought into line with others'."""
    own = Assignment.objects.filter(coder__user=viewer, item__in=shown, label__isnull=False, is_sealed=False)
    others = Assignment.objects.filter(item=OuterRef("item"), label__isnull=False).exclude(pk=OuterRef("pk"))
    if viewer and viewer.seats.exists() and (unsealed := own.filter(Exists(others))).exists():
        unsealed.update(is_sealed=True)
