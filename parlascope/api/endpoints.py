"""An endpoint finds what its address names. Its operations check their input and describe themselves."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, cast

from django.core.exceptions import SuspiciousOperation
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema, inline_serializer
from rest_framework import exceptions, serializers, views
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from parlascope.accounts.models import Role, User
from parlascope.api.fields import MOST_ROWS_A_PAGE, Input
from parlascope.api.parsers import UniqueKeysParser
from parlascope.errors import UserError
from parlascope.web.research_views import ResearchView

Typed = dict[str, Any]  # an operation's checked input
DOCUMENT, FILE = OpenApiTypes.OBJECT, OpenApiTypes.BINARY
REFUSALS = {
    400: "A mistake: `detail` says which, or each wrong field has its messages.",
    403: "The token is missing or revoked, or your role may not do this.",
    404: "There is no such thing, or it is not yours.",
    415: "The body is neither JSON nor a form.",
}


class Endpoint(views.APIView):
    least_role = Role.RESEARCHER
    parser_classes = [UniqueKeysParser, MultiPartParser, FormParser]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.user = cast(User, request.user)
        if Role.values.index(self.user.role) < Role.values.index(self.least_role):
            raise exceptions.PermissionDenied(f"This is for {self.least_role}s.")
        self.find()

    def find(self) -> None:
        """Look up what `self.kwargs` names. This comes first, so that no message tells a stranger that it exists."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # a download has only the one type

    def handle_exception(self, error: Exception) -> Response:
        # Django calls too large a request suspicious.
        is_mistake = isinstance(error, UserError | SuspiciousOperation)
        return super().handle_exception(exceptions.ParseError(str(error)) if is_mistake else error)


@dataclass(frozen=True)
class PageOf:
    """The answer of an operation that returns all of its rows, of which only those asked for are read."""

    row: Any = None  # a serializer, unless the rows are plain already


@dataclass(frozen=True)
class Slices:
    """Rows that are not in the database, for a `PageOf` them."""

    total: int
    read: Callable[[int, int], Iterable[Any]]  # from an offset, so many

    def __len__(self) -> int:
        return self.total

    def __getitem__(self, wanted: slice) -> Iterable[Any]:
        return self.read(wanted.start, wanted.stop - wanted.start)


class _Pagination(LimitOffsetPagination):
    default_limit, max_limit = 100, MOST_ROWS_A_PAGE


Addresses = Mapping[str, type[Endpoint] | ResearchView]


def routes(endpoints: Addresses) -> list[URLPattern]:
    return [
        path(address, endpoint if isinstance(endpoint, ResearchView) else endpoint.as_view(), name=endpoint.__name__)
        for address, endpoint in endpoints.items()
    ]


def operation(
    given: type[Input] | None = None, answer: Any = DOCUMENT, status: int = 200, conflict: str | None = None
) -> Callable[..., Any]:
    """Make a method of an Endpoint an operation, so that the schema cannot differ from what it does.

    The method gets its checked input, if it takes any: the query of a GET or DELETE, and otherwise the body.
    `answer` is a serializer for what it returns, a PageOf one, DOCUMENT, FILE or None.
    `conflict` says what status 409 means, if the operation gives it.
    """

    def decorate(method: Callable[..., Any]) -> Callable[..., Any]:
        has_body = method.__name__ not in ("get", "delete")

        @wraps(method)
        def handler(endpoint: Endpoint, request: Request, **_: Any) -> HttpResponseBase:
            if has_body and request.query_params:
                raise exceptions.ParseError("This request takes its fields in the body, and none in the address.")
            try:
                data = request.data if has_body else request.query_params
                form = (given or Input)(data=data, context={"request": request})
                form.is_valid(raise_exception=True)
            except RecursionError as error:
                raise exceptions.ParseError("The JSON is nested too deeply.") from error
            result = method(endpoint, form.validated_data) if given else method(endpoint)
            return _response(request, result, answer, status)

        summary, _, description = (method.__doc__ or "").partition("\n\n")
        refusals = REFUSALS | ({409: conflict} if conflict else {})
        return extend_schema(
            operation_id=f"{method.__name__}{method.__qualname__.partition('.')[0]}",
            summary=summary,
            description=" ".join(description.split()) or summary,
            parameters=[given] if given and not has_body else None,
            request=_body_schema(given) if given and has_body else None,
            responses=_answer_schema(answer, status)
            | {code: OpenApiResponse(DOCUMENT, meaning) for code, meaning in refusals.items()},
        )(handler)

    return decorate


def _response(request: Request, result: Any, answer: Any, status: int) -> HttpResponseBase:
    if isinstance(result, HttpResponseBase):
        return result
    if isinstance(answer, PageOf):
        rows = (pagination := _Pagination()).paginate_queryset(result, request)
        return pagination.get_paginated_response(answer.row(rows, many=True).data if answer.row else rows)
    if answer is None:
        return Response(status=204)
    return Response(result if answer == DOCUMENT else answer(result).data, status)


def _body_schema(given: type[Input]) -> dict[str, type[Input]]:
    fields = given().fields.values()
    files = [field for field in fields if isinstance(getattr(field, "child", field), serializers.FileField)]
    as_json = {} if any(field.required for field in files) else {"application/json": given}
    return as_json | ({"multipart/form-data": given} if files else {})


def _answer_schema(answer: Any, status: int) -> dict[Any, Any]:
    if answer is None:
        return {204: None}
    if answer == FILE:
        return {(status, "*/*"): FILE}
    return {status: _page_schema(answer.row) if isinstance(answer, PageOf) else answer}


@cache
def _page_schema(row: Any) -> serializers.Serializer:
    fields = {
        "count": serializers.IntegerField(),
        "next": serializers.URLField(allow_null=True),
        "previous": serializers.URLField(allow_null=True),
        "results": row(many=True) if row else serializers.ListField(child=serializers.DictField()),
    }
    return inline_serializer(f"PageOf{row.__name__ if row else 'Rows'}", fields)
