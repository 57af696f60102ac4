"""Tokens with which programs act as a user."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from parlascope.accounts.models import ApiToken, Invitation, User, hashed
from parlascope.errors import UserError

# Recording every use would add a write to every request.
RECORD_USE_EVERY = timedelta(minutes=10)


def issue(user: User, name: str) -> str:
    """The token, which cannot be recovered later."""
    if not user.is_active:
        raise UserError(f"{user} may not sign in. Allow that first, and then create the token.")
    token = secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, name=name, token_hash=hashed(token))
    return token


@transaction.atomic
def revoke(tokens: QuerySet[ApiToken]) -> int:
    """A token may have leaked, so the open links that it created are withdrawn with it. Returns their number."""
    links = Invitation.objects.filter(created_with__in=tokens, accepted_by=None)
    withdrawn = links.open().count()
    links.delete()
    tokens.delete()
    return withdrawn


def find(key: str) -> ApiToken | None:
    return ApiToken.objects.select_related("user").filter(token_hash=hashed(key), user__is_active=True).first()


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        if not (token := find(key)):
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        if not token.used_at or token.used_at < timezone.now() - RECORD_USE_EVERY:
            ApiToken.objects.filter(pk=token.pk).update(used_at=timezone.now())
        token.user.acting_token = token
        return token.user, token
