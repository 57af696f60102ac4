import json
from functools import cached_property

from django.db import models
from django.urls import reverse

from biasapp.methods.specification import Specification
from parlascope.accounts.models import User
from parlascope.corpus.models import CorpusVersion, SharedQuerySet
from parlascope.names import MAX_NAME_LENGTH


class Analysis(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    corpus_version = models.ForeignKey(CorpusVersion, models.PROTECT, related_name="analyses")
    # As text, because PostgreSQL's JSON would not keep the order of the views.
    specification_json = models.TextField()
    format = models.PositiveSmallIntegerField()
    settings = models.JSONField()
    findings = models.JSONField()
    libraries = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = SharedQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("biasapp:detail", args=[self.pk])

    @cached_property
    def specification(self) -> Specification:
        return Specification(json.loads(self.specification_json))

    @property
    def is_invented(self) -> bool:
        return self.corpus_version.corpus.is_invented
