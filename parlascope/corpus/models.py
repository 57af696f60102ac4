from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse

from parlascope.accounts.models import User
from parlascope.corpus.store import Part, Store
from parlascope.names import MAX_NAME_LENGTH
from parlascope.text.languages import LANGUAGES


class SharedQuerySet(models.QuerySet):
    """What all researchers of an installation have in common."""

    def visible_to(self, user: User) -> "SharedQuerySet":
        return self if user.is_researcher else self.none()


class Corpus(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    language = models.CharField(max_length=8)
    is_invented = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = SharedQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus:detail", args=[self.pk])

    @property
    def language_name(self) -> str:
        return LANGUAGES[self.language]

    @cached_property
    def current(self) -> "CorpusVersion":
        return self.versions.latest("number")


class CorpusVersion(models.Model):
    """A manifest of files that never change. Samples and analyses name the version that they read."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    format = models.PositiveSmallIntegerField()
    parts = models.JSONField()  # relative to the data folder, which may move
    sources = models.JSONField()
    left_out = models.JSONField()
    summary = models.JSONField()
    libraries = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "number"], name="one_version_a_number")]

    @property
    def store(self) -> Store:
        return Store([Part(settings.HOME / part) for part in self.parts])
