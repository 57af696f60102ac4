"""Views that the URLs name without importing them, since they bring Polars and NumPy."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import URLResolver, get_resolver
from django.utils.module_loading import import_string

# What the middleware and the API's schema read of a view.
_MARKS = {"csrf_exempt", "login_required", "cls", "initkwargs"}


class ResearchView:
    """The web process never calls one: it passes the request on."""

    def __init__(self, module: str, name: str) -> None:
        self.__module__, self.__name__, self.__qualname__ = module, name, name

    @cached_property
    def view(self) -> Any:
        found = import_string(f"{self.__module__}.{self.__name__}")
        return found.as_view() if hasattr(found, "as_view") else found

    def __call__(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return self.view(request, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name not in _MARKS:
            raise AttributeError(name)
        return getattr(self.view, name)


class ResearchViews:
    """Stands for a module of views or endpoints."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> ResearchView:
        return ResearchView(self._module, name)


def import_all() -> None:
    """For a process that has time now, and should not keep somebody waiting later."""
    for each in _research_views(get_resolver()):
        _ = each.view


def _research_views(resolver: URLResolver) -> Iterator[ResearchView]:
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _research_views(entry)
        elif isinstance(entry.callback, ResearchView):
            yield entry.callback
