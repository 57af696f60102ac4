"""What a lead who also annotates may not see yet."""

from django.db.models import QuerySet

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


def visible_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """Every page and export that shows labels, strata or speakers starts from these."""
    return study.main_items().exclude(pk__in=hidden_items(study, viewer).values("pk"))
