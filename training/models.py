from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from annotation.models import Dataset, Study
from parlascope.accounts.models import User
from parlascope.names import MAX_NAME_LENGTH


class ClassifierQuerySet(models.QuerySet["Classifier"]):
    def visible_to(self, user: User) -> "ClassifierQuerySet":
        return self.filter(dataset__study__in=Study.objects.led_by(user))


class Classifier(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="classifiers")
    base = models.TextField()
    level = models.CharField(max_length=40)
    classes = models.JSONField()
    seed = models.PositiveIntegerField()
    format = models.PositiveSmallIntegerField()
    folder = models.CharField(max_length=200)  # relative to the data folder
    fit = models.JSONField()
    dev = models.JSONField()
    test = models.JSONField()
    warnings = models.JSONField()
    libraries = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ClassifierQuerySet.as_manager()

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
    def is_invented(self) -> bool:
        return self.dataset.study.is_invented
