"""Only researchers may send a large request. The headers alone decide, so a refused body is never stored."""

from collections.abc import Callable

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse, JsonResponse, parse_cookie
from django.template.loader import render_to_string

from parlascope.accounts import tokens
from parlascope.accounts.models import User

# Django keeps up to this much of an upload in memory.
UNCHECKED_BYTES = settings.FILE_UPLOAD_MAX_MEMORY_SIZE


def upload_refusal(path: str, cookie_header: str, authorization_header: str) -> HttpResponse | None:
    """The answer to a request of more than UNCHECKED_BYTES, or None if its sender may send it."""
    sender = _session_user(cookie_header) or _token_user(authorization_header)
    if sender and sender.is_researcher:
        return None
    cause = "Your role may not upload files." if sender else "You are not signed in, or your token has been revoked."
    message = f"{cause} Only researchers may send more than {UNCHECKED_BYTES / 2**20:g} MB. Nothing was stored."
    if path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=403)
    return HttpResponse(render_to_string("403_upload.html", {"message": message, "sender": sender}), status=403)


def check_uploads(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware. The CSRF check reads a form, and so stores its files, before anything else asks who sent it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        refusal = None
        if _length(request) > UNCHECKED_BYTES:
            headers = request.headers
            refusal = upload_refusal(request.path, headers.get("Cookie", ""), headers.get("Authorization", ""))
        return refusal or get_response(request)

    return middleware


def _length(request: HttpRequest) -> int:
    """Django reads no further than this."""
    try:
        return int(request.META.get("CONTENT_LENGTH") or 0)
    except ValueError:
        return 0


def _session_user(cookie_header: str) -> User | None:
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(cookie_header).get(settings.SESSION_COOKIE_NAME))
    user = auth.get_user(request)
    return user if isinstance(user, User) else None


def _token_user(authorization_header: str) -> User | None:
    scheme, _, key = authorization_header.partition(" ")
    token = tokens.find(key.strip()) if scheme.lower() == "bearer" else None
    return token.user if token else None
