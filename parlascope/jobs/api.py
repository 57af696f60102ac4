"""Long work answers with its job, which the caller follows until it is no longer active."""

from typing import Any
from urllib.parse import urlsplit

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import resolve
from rest_framework import serializers

from parlascope.api.endpoints import Endpoint, PageOf, Typed, operation
from parlascope.api.fields import Input, Paged, text
from parlascope.demo import order_demo
from parlascope.jobs import services
from parlascope.jobs.models import Job, State
from parlascope.names import MAX_NAME_LENGTH


class JobRow(serializers.ModelSerializer):
    is_active = serializers.BooleanField()
    owner = serializers.CharField(allow_null=True)

    class Meta:
        model = Job
        fields = ["id", "kind", "title", "state", "is_active", "progress", "stage", "error", "owner"]
        fields += ["created_at", "started_at", "finished_at"]


class JobState(JobRow):
    lacks_worker = serializers.BooleanField()
    running_parts = JobRow(many=True)
    made = serializers.SerializerMethodField(help_text='The id of what a finished job made, as in {"study_id": 3}.')

    class Meta(JobRow.Meta):
        fields = [*JobRow.Meta.fields, "lacks_worker", "made", "result", "running_parts"]

    def get_made(self, job: Job) -> dict[str, int]:
        return resolve(urlsplit(job.result_url).path).kwargs if job.result_url else {}


STARTED: dict[str, Any] = {"answer": JobState, "status": 202}


class JobFilter(Paged):
    state = serializers.ChoiceField(State.choices, required=False)
    kind = serializers.CharField(required=False)


class Jobs(Endpoint):
    @operation(JobFilter, PageOf(JobRow))
    def get(self, typed: Typed) -> QuerySet[Job]:
        """Your jobs, the newest first. An admin gets everybody's."""
        wanted = {name: typed[name] for name in ("state", "kind") if name in typed}
        return (
            Job.objects.visible_to(self.user)
            .filter(whole=None, **wanted)
            .select_related("owner")
            .defer("params", "result")
        )


class Demo(Endpoint):
    @operation(**STARTED)
    def post(self) -> Job:
        """Load a small invented parliament with a model-labelled study, a classifier and a bias analysis."""
        return services.enqueue(order_demo(), self.user)


class OfJob(Endpoint):
    def find(self) -> None:
        self.job = get_object_or_404(Job.objects.visible_to(self.user), pk=self.kwargs["job_id"])


class OneJob(OfJob):
    @operation(answer=JobState)
    def get(self) -> Job:
        """A job's progress, and its result or why it failed."""
        return self.job


class Cancellation(OfJob):
    @operation(answer=JobState)
    def post(self) -> Job:
        """Stop a job and its parts."""
        services.cancel(self.job)
        return Job.objects.get(pk=self.job.pk)


class FollowUpAnswer(Input):
    name = text("Another name, if the job failed because its own was taken.", MAX_NAME_LENGTH)


class FollowUp(OfJob):
    @operation(FollowUpAnswer, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Take up the offer in a failed job's `result.follow_up`, such as to go on without broken files."""
        return services.follow_up(self.job, self.user, typed["name"])
