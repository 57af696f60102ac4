"""Single-use links, the only way to get an account or to replace a forgotten password."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.urls import reverse
from django.utils import timezone

from parlascope.accounts.models import ACCOUNT, FIRST_ADMIN, PASSWORD, Invitation, Role, User, hashed
from parlascope.accounts.people import change_access
from parlascope.accounts.requests import AccessRequest
from parlascope.errors import UserError

LIFETIME, PASSWORD_LIFETIME = timedelta(days=14), timedelta(days=3)


def invite(purpose: str, role: str, created_by: User | None, password_of: User | None = None) -> tuple[Invitation, str]:
    """A new invitation and its token, which cannot be recovered later."""
    token = secrets.token_urlsafe(24)
    invitation = Invitation.objects.create(
        token_hash=hashed(token),
        purpose=purpose,
        role=role,
        created_by=created_by,
        created_with=created_by.acting_token if created_by else None,
        password_of=password_of,
        expires_at=timezone.now() + (PASSWORD_LIFETIME if password_of else LIFETIME),
    )
    return invitation, token


def account_path(role: str, created_by: User | None) -> str:
    return reverse("accounts:join", args=[invite(ACCOUNT, role, created_by)[1]])


def first_admin_path() -> str | None:
    """A new link, if there is no admin yet. It replaces earlier ones."""
    Invitation.objects.filter(purpose=FIRST_ADMIN, accepted_by=None).delete()
    if User.objects.filter(role=Role.ADMIN, is_active=True).exists():
        return None
    return reverse("accounts:first-admin", args=[invite(FIRST_ADMIN, Role.ADMIN, None)[1]])


@transaction.atomic
def password_reset_path(person: User, created_by: User | None) -> str:
    """It replaces the person's earlier link."""
    if not User.objects.select_for_update().get(pk=person.pk).is_active:
        raise UserError(f"{person} may not sign in. Allow that first, and then create the link.")
    Invitation.objects.filter(password_of=person).delete()
    return reverse("accounts:reset", args=[invite(PASSWORD, person.role, created_by, person)[1]])


def link_to(path: str, request: HttpRequest) -> str:
    """The link is for somebody else, so it avoids localhost even if its creator uses that."""
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + path
    if settings.MAIN_HOST and split_domain_port(request.get_host())[0] in settings.LOCAL_HOSTS:
        return f"http://{settings.MAIN_HOST}:{request.get_port()}{path}"
    return request.build_absolute_uri(path)


def find_open(purpose: str, token: str) -> Invitation | None:
    return Invitation.objects.open().filter(purpose=purpose, token_hash=hashed(token)).first()


def open_links() -> QuerySet[Invitation]:
    return Invitation.objects.open().select_related("created_by", "created_with", "password_of").order_by("-pk")


def mark_used(invitation: Invitation, user: User) -> None:
    if not Invitation.objects.open().filter(pk=invitation.pk).update(accepted_by=user):
        raise UserError("This link has just been used or withdrawn. Ask for a new one.")


def accept(invitation: Invitation, user: User) -> None:
    """Use the invitation. It can raise the user's role, and never lowers it."""
    mark_used(invitation, user)
    if Role.values.index(invitation.role) > Role.values.index(user.role):
        user.role = change_access(user, AccessRequest(role=invitation.role)).role
