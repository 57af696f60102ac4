"""Changing somebody's role, and deactivating their account."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from parlascope.accounts.models import Invitation, User
from parlascope.accounts.requests import AccessRequest


@transaction.atomic
def change_access(person: User, wanted: AccessRequest) -> User:
    """Sessions, tokens and links that end here do not come back if the access is restored."""
    person = User.objects.select_for_update().get(pk=person.pk)
    # Also before the change: a request that overlapped an earlier change may have left a session or link behind.
    _revoke_what_is_not_allowed(person)
    person.role = wanted.role or person.role
    person.is_active = person.is_active if wanted.is_active is None else wanted.is_active
    person.save(update_fields=["role", "is_active"])
    _revoke_what_is_not_allowed(person)
    return person


def _revoke_what_is_not_allowed(person: User) -> None:
    Invitation.objects.filter(created_by=person, accepted_by=None).exclude(pk__in=Invitation.objects.open()).delete()
    if not person.is_active:
        Invitation.objects.filter(password_of=person).delete()
        person.api_tokens.all().delete()
        sessions = Session.objects.filter(expire_date__gt=timezone.now())
        own = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(person.pk)]
        Session.objects.filter(pk__in=own).delete()
