"""Predictions for programs."""

from typing import cast

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from parlascope.accounts.models import User
from parlascope.errors import UserError
from training.models import Classifier
from training.predicting import predict

MOST_SENTENCES = 1000


class Sentences(serializers.Serializer):
    sentences = serializers.ListField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False), max_length=MOST_SENTENCES
    )


@api_view(["GET"])
def classifiers(request: Request) -> Response:
    own = Classifier.objects.visible_to(cast(User, request.user))
    return Response([{"id": c.pk, "name": c.name, "task": c.task_name, "classes": c.classes} for c in own])


@api_view(["POST"])
def predictions(request: Request, classifier_id: int) -> Response:
    classifier = get_object_or_404(Classifier.objects.visible_to(cast(User, request.user)), pk=classifier_id)
    body = Sentences(data=request.data)
    body.is_valid(raise_exception=True)
    try:
        return Response({"predictions": predict(classifier, body.validated_data["sentences"])})
    except UserError as error:
        raise serializers.ValidationError(str(error)) from error
