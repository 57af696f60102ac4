"""Changing somebody's role, and shutting them out."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from parlascope.accounts.models import Invitation, User


@transaction.atomic
def change_access(person: User, role: str | None = None, is_active: bool | None = None) -> User:
    """What a loss of access ends stays ended when the access is given back."""
    person = User.objects.select_for_update().get(pk=person.pk)
    # Before the change as well: a request under way during an earlier change may have left something behind.
    _end_what_is_not_allowed(person)
    person.role = role or person.role
    person.is_active = person.is_active if is_active is None else is_active
    person.save(update_fields=["role", "is_active"])
    _end_what_is_not_allowed(person)
    return person


def _end_what_is_not_allowed(person: User) -> None:
    Invitation.objects.filter(created_by=person, accepted_by=None).exclude(pk__in=Invitation.objects.open()).delete()
    if not person.is_active:
        Invitation.objects.filter(password_of=person).delete()
        person.api_tokens.all().delete()
        sessions = Session.objects.filter(expire_date__gt=timezone.now())
        own = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(person.pk)]
        Session.objects.filter(pk__in=own).delete()
