"""Tokens with which programs act as a user."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from parlascope.accounts.invitations import ACCOUNT
from parlascope.accounts.models import ApiToken, Invitation, User, hashed

# Noting every use would make each reading request a writer.
NOTE_USE_EVERY = timedelta(minutes=10)


def issue(user: User, name: str) -> str:
    """The token, which cannot be recovered later."""
    token = secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, name=name, token_hash=hashed(token))
    return token


def revoke(user: User, tokens: QuerySet[ApiToken]) -> None:
    """A token that has leaked may have made invitations, so the user's open ones to new accounts end with it."""
    if tokens.delete()[0]:
        Invitation.objects.open().filter(created_by=user, purpose=ACCOUNT).delete()


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = ApiToken.objects.select_related("user").filter(token_hash=hashed(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        if not token.used_at or token.used_at < timezone.now() - NOTE_USE_EVERY:
            ApiToken.objects.filter(pk=token.pk).update(used_at=timezone.now())
        return token.user, token
