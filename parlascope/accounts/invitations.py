"""Single-use links, the only way to get an account or to replace a forgotten password."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from parlascope.accounts.models import Invitation, Role, User, hashed
from parlascope.errors import UserError

LIFETIME = timedelta(days=14)
ACCOUNT = "account"
FIRST_ADMIN = "first-admin"


def invite(purpose: str, role: str, created_by: User | None) -> tuple[Invitation, str]:
    """A new invitation and its token, which cannot be recovered later."""
    token = secrets.token_urlsafe(24)
    invitation = Invitation.objects.create(
        token_hash=hashed(token),
        purpose=purpose,
        role=role,
        created_by=created_by,
        expires_at=timezone.now() + LIFETIME,
    )
    return invitation, token


def account_path(role: str, created_by: User | None) -> str:
    return reverse("accounts:join", args=[invite(ACCOUNT, role, created_by)[1]])


def first_admin_path() -> str | None:
    """A fresh link for as long as there is no admin. It replaces those printed before."""
    Invitation.objects.filter(purpose=FIRST_ADMIN, accepted_by=None).delete()
    if User.objects.filter(role=Role.ADMIN, is_active=True).exists():
        return None
    return reverse("accounts:first-admin", args=[invite(FIRST_ADMIN, Role.ADMIN, None)[1]])


def password_reset_path(user: User) -> str:
    """Django's signed link, which stops working when the password changes or the user signs in."""
    arguments = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    return reverse("accounts:reset", args=arguments)


def link_to(path: str, request: HttpRequest) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def find_open(purpose: str, token: str) -> Invitation | None:
    return Invitation.objects.open().filter(purpose=purpose, token_hash=hashed(token)).first()


def accept(invitation: Invitation, user: User) -> None:
    """Spend the invitation. It can raise the user's role, and never lowers it."""
    if not Invitation.objects.open().filter(pk=invitation.pk).update(accepted_by=user):
        raise UserError("This link has just been used. Ask for a new one.")
    user.role = max(user.role, invitation.role, key=Role.values.index)
    user.save(update_fields=["role"])
