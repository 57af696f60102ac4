"""The endpoints behind the labelling page. They give an annotator a sentence and their own answer, no more."""

from typing import Any, cast

from django.shortcuts import get_object_or_404
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import labelling
from annotation.access import seat_of
from annotation.models import Assignment, Round
from parlascope.accounts.models import User
from parlascope.errors import UserError

MAX_COMMENT_LENGTH = 2000


class QueueQuery(serializers.Serializer):
    skipped = serializers.BooleanField(default=False)
    start = serializers.IntegerField(default=0, min_value=0, max_value=2**53)
    limit = serializers.IntegerField(default=50, min_value=1, max_value=200)


class ReplyBody(serializers.Serializer):
    label = serializers.CharField(allow_null=True)
    sarcasm = serializers.BooleanField(default=False)
    is_skipped = serializers.BooleanField(default=False)
    comment = serializers.CharField(default="", allow_blank=True, max_length=MAX_COMMENT_LENGTH)
    token = serializers.CharField(min_length=8, max_length=40)
    replaces = serializers.CharField(default="", allow_blank=True, max_length=40)
    seconds = serializers.FloatField(default=None, allow_null=True, min_value=0)


def as_card(assignment: Assignment) -> dict[str, Any]:
    """Every field is named here, so that nothing added to an item can leak. A check item looks like any other."""
    item = assignment.item
    solution = {"label": item.answer, "explanation": item.explanation} if labelling.shows_solution(assignment) else None
    return {
        "id": assignment.pk,
        "position": assignment.position,
        "text": item.text,
        "before": item.before,
        "after": item.after,
        "label": assignment.label,
        "sarcasm": bool(assignment.sarcasm),
        "is_skipped": assignment.is_skipped,
        "comment": assignment.comment,
        "token": assignment.token,
        "is_practice": item.round.kind == Round.Kind.PRACTICE,
        "is_final": labelling.is_final(assignment),
        "solution": solution,
    }


@api_view(["GET"])
def queue(request: Request, study_id: int) -> Response:
    coder = seat_of(cast(User, request.user), study_id)
    query = _validated(QueueQuery(data=request.query_params))
    waiting = labelling.queue(coder, skipped=query["skipped"], start=query["start"])[: query["limit"]]
    return Response({"cards": [as_card(assignment) for assignment in waiting]})


@api_view(["GET"])
def progress(request: Request, study_id: int) -> Response:
    return Response(labelling.progress(seat_of(cast(User, request.user), study_id)))


@api_view(["PUT"])
def answer(request: Request, study_id: int, assignment_id: int) -> Response:
    user = cast(User, request.user)
    coder = seat_of(user, study_id)
    assignment = get_object_or_404(Assignment.with_withdrawn, pk=assignment_id, coder=coder)
    assignment.coder = coder
    body = _validated(ReplyBody(data=request.data))
    reply = labelling.Reply(body["label"], body["sarcasm"], body["is_skipped"], body["comment"])
    try:
        saved = labelling.save_reply(assignment, user, reply, body["token"], body["replaces"], body["seconds"])
    except labelling.StaleReplyError as error:
        return Response({"detail": str(error), "card": as_card(error.current)}, status.HTTP_409_CONFLICT)
    except UserError as error:
        return Response({"detail": str(error)}, status.HTTP_400_BAD_REQUEST)
    return Response({"card": as_card(saved)})


def _validated(serializer: serializers.Serializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
