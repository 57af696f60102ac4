"""An endpoint finds what its address names. Its operations check their input and describe themselves."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, wraps
from types import GenericAlias
from typing import Annotated, Any, cast, get_type_hints, is_typeddict

from django.core.exceptions import SuspiciousOperation
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_field, inline_serializer
from rest_framework import exceptions, serializers, views
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from parlascope.accounts.models import Role, User
from parlascope.api.parsers import UniqueKeysParser
from parlascope.errors import UserError
from parlascope.operations import requests
from parlascope.operations.requests import Field
from parlascope.operations.serializers import serializer_for

DEFAULT_ROWS_PER_PAGE, MAX_ROWS_PER_PAGE = 100, 1000
FILE = OpenApiTypes.BINARY
REFUSALS = {
    400: "A mistake: `detail` says which, or each wrong field has its messages.",
    403: "The token is missing or revoked, or your role may not do this.",
    404: "There is no such thing, or it is not yours.",
    415: "The body is neither JSON nor a form.",
}


class Endpoint(views.APIView):
    min_role = Role.RESEARCHER
    parser_classes = [UniqueKeysParser, MultiPartParser, FormParser]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.user = cast(User, request.user)
        if Role.values.index(self.user.role) < Role.values.index(self.min_role):
            raise exceptions.PermissionDenied(f"This is for {self.min_role}s.")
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

    row: Any  # a serializer or a TypedDict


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
    default_limit, max_limit = DEFAULT_ROWS_PER_PAGE, MAX_ROWS_PER_PAGE


def routes(endpoints: Mapping[str, type[Endpoint]]) -> list[URLPattern]:
    return [path(address, endpoint.as_view(), name=endpoint.__name__) for address, endpoint in endpoints.items()]


def operation(*, answer: Any, status: int = 200, conflict: str | None = None) -> Callable[..., Any]:
    """Make a method of an Endpoint an operation, so that the schema cannot differ from what it does.

    A method with a parameter gets the request that this is annotated with: from the query of a GET or DELETE, and
    otherwise from the body. `answer` describes what it returns: a serializer for an object, a TypedDict for plain
    data, a PageOf either, FILE or None. `conflict` says what status 409 means, if the operation gives it.
    """

    def decorate(method: Callable[..., Any]) -> Callable[..., Any]:
        has_body = method.__name__ not in ("get", "delete")
        request_type = next((hint for name, hint in get_type_hints(method).items() if name != "return"), None)
        fields = serializer_for(_with_paging(request_type or NoInput, answer))

        @wraps(method)
        def handler(endpoint: Endpoint, request: Request, **_: Any) -> HttpResponseBase:
            if has_body and request.query_params:
                raise exceptions.ParseError("This request takes its fields in the body, and none in the address.")
            try:
                checked = fields(data=request.data if has_body else request.query_params, context={"request": request})
                checked.is_valid(raise_exception=True)
            except RecursionError as error:
                raise exceptions.ParseError("The JSON is nested too deeply.") from error
            result = method(endpoint, checked.validated_data) if request_type else method(endpoint)
            return _response(request, result, answer, status)

        summary, _, description = (method.__doc__ or "").partition("\n\n")
        refusals = REFUSALS | ({409: conflict} if conflict else {})
        return extend_schema(
            operation_id=f"{method.__name__}{method.__qualname__.partition('.')[0]}",
            summary=summary,
            description=" ".join(description.split()) or summary,
            parameters=[fields] if fields().fields and not has_body else None,
            request=_body_schema(fields) if request_type and has_body else None,
            responses=_answer_schema(answer, status)
            | {code: OpenApiResponse(OpenApiTypes.OBJECT, meaning) for code, meaning in refusals.items()},
        )(handler)

    return decorate


class Link(serializers.Serializer):
    link = serializers.URLField(help_text="It works once, and is not shown again.")


class NoInput(requests.Request):
    pass


class Paging(requests.Request):
    offset: Annotated[int, Field("Rows to skip.", minimum=0, maximum=10**9)] = 0
    limit: Annotated[int, Field(minimum=1, maximum=MAX_ROWS_PER_PAGE)] = DEFAULT_ROWS_PER_PAGE


def _with_paging(request_type: Any, answer: Any) -> Any:
    return type(request_type.__name__, (Paging, request_type), {}) if isinstance(answer, PageOf) else request_type


def _is_serializer(answer: Any) -> bool:
    return isinstance(answer, type) and issubclass(answer, serializers.Serializer)


def _response(request: Request, result: Any, answer: Any, status: int) -> HttpResponseBase:
    if isinstance(result, HttpResponseBase):
        return result
    if isinstance(answer, PageOf):
        rows = (pagination := _Pagination()).paginate_queryset(result, request)
        return pagination.get_paginated_response(
            answer.row(rows, many=True).data if _is_serializer(answer.row) else rows
        )
    if answer is None:
        return Response(status=204)
    return Response(answer(result).data if _is_serializer(answer) else result, status)


def _body_schema(given: Any) -> dict[str, Any]:
    fields = given().fields.values()
    files = [field for field in fields if isinstance(getattr(field, "child", field), serializers.FileField)]
    as_json = {} if any(field.required for field in files) else {"application/json": given}
    return as_json | ({"multipart/form-data": given} if files else {})


def _answer_schema(answer: Any, status: int) -> dict[Any, Any]:
    if answer is None:
        return {204: None}
    if answer == FILE:
        return {(status, "*/*"): FILE}
    if isinstance(answer, PageOf):
        return {status: _page_schema(answer.row)}
    return {status: resolve_type_hint(answer) if is_typeddict(answer) else answer}


@cache
def _page_schema(row: Any) -> serializers.Serializer:
    if _is_serializer(row):
        results = row(many=True)
    else:
        rows = resolve_type_hint(GenericAlias(list, row))
        results = extend_schema_field(rows)(type("Rows", (serializers.Field,), {}))()
    fields = {
        "count": serializers.IntegerField(),
        "next": serializers.URLField(allow_null=True),
        "previous": serializers.URLField(allow_null=True),
        "results": results,
    }
    return inline_serializer(f"PageOf{row.__name__}", fields)
