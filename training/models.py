from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from annotation.models import Dataset, Study
from parlascope.accounts.models import User
from parlascope.corpus.models import Corpus, Scoring
from parlascope.names import MAX_NAME_LENGTH
from parlascope.text.languages import dictionary_of

if TYPE_CHECKING:  # these bring Polars and NumPy, which the web process and the workers do without
    from training.methods.runs import Tested
    from training.methods.tables import Table
    from training.methods.task import Task

FORMAT = 1  # of models' folders, runs' predictions and reports
PREDICTIONS_FILE = "predictions.parquet"


class OfDatasetQuerySet(models.QuerySet):
    def visible_to(self, user: User) -> "OfDatasetQuerySet":
        return self.filter(dataset__study__in=Study.objects.led_by(user))


class Made(models.Model):
    """What is recorded of everything that is made from a dataset."""

    format = models.PositiveSmallIntegerField(default=FORMAT)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    dataset: Any

    class Meta:
        abstract = True

    @property
    def is_invented(self) -> bool:
        return self.dataset.study.is_invented


class Classifier(Made):
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="classifiers")
    base = models.TextField()
    # Somebody else trained it. Its dataset then only calibrated and tested it, and it has no `fit` or `seed`.
    is_registered = models.BooleanField(default=False)
    task_name = models.CharField(max_length=40)
    classes = models.JSONField()
    seed = models.PositiveIntegerField(null=True)
    folder = models.CharField(max_length=200)  # relative to the data folder
    fit = models.JSONField(null=True)
    temperature = models.FloatField()
    dev = models.JSONField()
    letters_a_second = models.FloatField()  # of prediction, on the machine that made it
    warnings = models.JSONField()
    libraries = models.JSONField()

    objects = OfDatasetQuerySet.as_manager()

    class Meta:
        verbose_name = "model"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("training:detail", args=[self.pk])

    @property
    def path(self) -> Path:
        return settings.HOME / self.folder

    @property
    def task(self) -> "Task":
        from training.methods.task import Task

        return Task(self.task_name, self.classes)

    @property
    def scale(self) -> list[str]:
        """The classes from a sentiment of -1 to +1. One that the model never learnt still has its place."""
        return self.classes if self.task.is_score else self.dataset.study.scheme.classes(self.task_name)

    @property
    def base_title(self) -> str:
        from training.methods.recipes import title_of

        return title_of(self.base)

    @cached_property
    def own_evaluation(self) -> "Evaluation":
        return next(each for each in self.evaluations.all() if each.dataset_id == self.dataset_id)

    @property
    def test(self) -> dict[str, Any]:
        return self.own_evaluation.summary

    @cached_property
    def is_collapsed(self) -> bool:
        return self.own_evaluation.runs.filter(is_collapsed=True).exists()

    def is_validated_for(self, corpus: Corpus) -> bool:
        """Tested in its language, where Bosnian, Croatian and Serbian count as one. Invented labels prove nothing."""
        tests = [each for each in self.evaluations.all() if corpus.is_invented or not each.is_invented]
        languages = [code for each in tests for code in each.languages]
        for scoring in self.scorings.select_related("version__corpus"):
            if (corpus.is_invented or not scoring.version.corpus.is_invented) and scoring.is_tested_by_a_round:
                languages.append(scoring.version.corpus.language)
        return dictionary_of(corpus.language) in map(dictionary_of, languages)

    def mark_validated_scorings(self) -> None:
        """After a new test."""
        for scoring in self.scorings.filter(is_validated=False):
            if self.is_validated_for(scoring.version.corpus):
                Scoring.objects.filter(pk=scoring.pk).update(is_validated=True)


class Report(Made):
    """Runs on one dataset's test split, and the tables that are worked out from them."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="+")
    content = models.JSONField(default=dict)  # see methods/report.py; empty until every run is there
    warnings = models.JSONField(default=list)

    objects = OfDatasetQuerySet.as_manager()

    @property
    def tables(self) -> list["Table"]:
        from training.methods.tables import Table

        return [Table(**table) for table in self.content.get("tables", [])]

    @property
    def subject(self) -> "Evaluation | Experiment":
        return self.experiment if hasattr(self, "experiment") else self.evaluation


class Evaluation(Report):
    classifier = models.ForeignKey(Classifier, models.CASCADE, related_name="evaluations")
    summary = models.JSONField()
    languages = models.JSONField()  # in which enough sentences were tested

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.classifier} on {self.dataset}"

    def get_absolute_url(self) -> str:
        is_own = self.dataset_id == self.classifier.dataset_id
        return self.classifier.get_absolute_url() if is_own else reverse("training:evaluation", args=[self.pk])

    @property
    def headline(self) -> float:
        return self.summary["r2" if self.classifier.task.is_score else "macro_f1"]


class Experiment(Report):
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    plan = models.JSONField()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("training:experiment", args=[self.pk])

    @property
    def is_complete(self) -> bool:
        return bool(self.content)

    @property
    def libraries(self) -> dict[str, str]:
        return {name: version for run in self.runs.all() for name, version in run.libraries.items()}


class Run(models.Model):
    """One model's answers to a test split. An experiment keeps these, and not its runs' weights."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()  # its place in the experiment's plan
    model = models.TextField()
    task_name = models.CharField(max_length=40)
    classes = models.JSONField()
    trained_on = models.TextField(blank=True)  # one parliament, or all
    split = models.PositiveSmallIntegerField(default=0)  # the number of a re-split
    seed = models.PositiveIntegerField(null=True)
    is_collapsed = models.BooleanField()
    fit = models.JSONField(null=True)
    libraries = models.JSONField()
    folder = models.CharField(max_length=200)  # relative to the data folder

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["report", "number"], name="one_run_a_number")]

    def tested(self) -> "Tested":
        import polars as pl

        from training.methods.runs import Tested
        from training.methods.task import Task

        predictions = pl.read_parquet(settings.HOME / self.folder / PREDICTIONS_FILE, glob=False)
        task = Task(self.task_name, self.classes)
        return Tested(self.model, task, predictions, self.trained_on, self.split, self.is_collapsed)


class ScoredCorpusQuerySet(models.QuerySet["ScoredCorpus"]):
    def visible_to(self, user: User) -> "ScoredCorpusQuerySet":
        return self.filter(classifier__in=Classifier.objects.visible_to(user))


class ScoredCorpus(Scoring):
    """The corpus store's scores, with the model that made them."""

    classifier = models.ForeignKey(Classifier, models.PROTECT, related_name="scorings")
    estimates = models.JSONField(default=list)  # see estimating.py
    estimated_at = models.DateTimeField(null=True)

    objects = ScoredCorpusQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        verbose_name = "scored corpus"
        ordering = ["name"]

    def get_absolute_url(self) -> str:
        return reverse("training:scoring", args=[self.pk])

    @property
    def is_tested_by_a_round(self) -> bool:
        return any(each["is_about_all"] and "macro_f1" in each for each in self.estimates)

    @property
    def takes_a_validation_round(self) -> bool:
        """A new one stands for all sentences of the corpus as it is now."""
        return self.selection["covers"] == "all" and self.version == self.version.corpus.current
