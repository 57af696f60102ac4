"""Experiments, and the reports of those and of a model's tests."""

from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from parlascope.api.endpoints import FILE, Endpoint, PageOf, Typed, operation
from parlascope.api.fields import Paged, several
from parlascope.jobs.api import STARTED
from parlascope.jobs.models import Job
from parlascope.jobs.services import enqueue
from parlascope.ui.downloads import download
from training.api.classifiers import BASES, TASKS, TrainingOptions
from training.backends.encoder.recipes import title_of
from training.experiments import services
from training.models import Experiment
from training.reports import tables


class ExperimentRow(serializers.ModelSerializer):
    is_complete = serializers.BooleanField()

    class Meta:
        model = Experiment
        fields = ["id", "name", "dataset", "is_complete", "needs_rerun"]


class NewExperiment(TrainingOptions):
    bases = several(serializers.CharField(max_length=300), 100, required=True, help_text=BASES)
    tasks = several(serializers.CharField(), 100, help_text=TASKS)
    seeds = serializers.IntegerField(default=services.DEFAULT_SEEDS, min_value=1, max_value=100)
    by_parliament = serializers.BooleanField(default=False, help_text="Also train on each one alone.")
    resplits = serializers.IntegerField(default=0, min_value=0, max_value=100)


class CellQuery(Paged):
    model = serializers.IntegerField(default=0, min_value=0, help_text="The N of the table confusion-N.")
    labelled = serializers.IntegerField(min_value=0, help_text="The cell's row, from 0.")
    predicted = serializers.IntegerField(min_value=0, help_text="The cell's column, from 0.")


class Experiments(Endpoint):
    @operation(Paged, PageOf(ExperimentRow))
    def get(self, _: Typed) -> QuerySet[Experiment]:
        """The experiments on the studies that you lead."""
        return Experiment.objects.visible_to(self.user)

    @operation(NewExperiment, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Compare models, tasks and parliaments over several seeds."""
        return services.start_typed(typed, lambda: typed["dataset"], self.user)


class OfExperiment(Endpoint):
    def find(self) -> None:
        self.experiment = get_object_or_404(Experiment.objects.visible_to(self.user), pk=self.kwargs["experiment_id"])


class OneExperiment(OfExperiment):
    @operation()
    def get(self) -> dict[str, Any]:
        """An experiment's tables, or its runs so far. Its id is also that of its report."""
        plan = self.experiment.plan
        without_paths = {"bases": list(map(title_of, plan["bases"])), "vectors": (plan["vectors"] or {}).get("title")}
        return {"id": self.experiment.pk} | tables.describe_experiment(self.experiment) | {"plan": plan | without_paths}

    @operation(answer=None)
    def delete(self) -> None:
        """Discard an experiment that was stopped before its end."""
        services.discard(self.experiment)


class ExperimentResumption(OfExperiment):
    @operation(**STARTED)
    def post(self) -> Job:
        """Do the runs that an experiment still lacks, and those that need a rerun."""
        return enqueue(services.order_experiment(self.experiment), self.user)


class OfReport(Endpoint):
    def find(self) -> None:
        self.report = tables.finished_report(self.user, self.kwargs["report_id"])


class ReportFiles(OfReport):
    @operation(answer=FILE)
    def get(self) -> HttpResponseBase:
        """Every table as CSV and LaTeX, and every figure as SVG, PDF and PNG."""
        return download([tables.report_archive(self.report)], str(self.report.subject), "zip")


class ReportCell(OfReport):
    @operation(CellQuery, PageOf())
    def get(self, typed: Typed) -> list[dict[str, Any]]:
        """The sentences behind a cell of a confusion matrix."""
        cell = (typed["model"], typed["labelled"], typed["predicted"])
        return tables.sentences_in_cell(self.report, self.user, *cell).to_dicts()
