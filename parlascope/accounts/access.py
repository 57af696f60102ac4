"""Who may open a page. Signing in is required everywhere by middleware; these decorators also require a role."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from parlascope.accounts.models import User

View = Callable[..., HttpResponseBase]


class SignedInRequest(HttpRequest):
    user: User


def researchers_only(view: View) -> View:
    return _guarded(view, lambda user: user.is_researcher)


def admins_only(view: View) -> View:
    return _guarded(view, lambda user: user.is_admin)


def _guarded(view: View, is_allowed: Callable[[User], bool]) -> View:
    @wraps(view)
    def guarded(request: SignedInRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not is_allowed(request.user):
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return guarded


def throttled_name(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """All spellings of one username share one count of wrong passwords."""
    return User.normalize_username((credentials or request.POST).get("username") or "").strip().casefold()
