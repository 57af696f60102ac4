from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from parlascope.accounts.models import User
from parlascope.names import MAX_NAME_LENGTH
from parlascope.text.languages import LANGUAGES

if TYPE_CHECKING:  # these bring Polars and NumPy, which the web process and the workers do without
    from parlascope.corpus.filters import Filters
    from parlascope.corpus.scores import Scores
    from parlascope.corpus.store import Store


class SharedQuerySet(models.QuerySet):
    """What all researchers of an installation have in common."""

    def visible_to(self, user: User) -> "SharedQuerySet":
        return self if user.is_researcher else self.none()


class Corpus(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    language = models.CharField(max_length=8)
    parliament = models.TextField(null=True)  # if the user named it, in place of what the files say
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

    def described(self) -> dict[str, Any]:
        version = self.current
        facts = {"name": self.name, "language": self.language, "invented": self.is_invented, "version": version.number}
        read = {"formats": version.formats(), "left_out": version.left_out}
        return facts | {"files": len(version.sources)} | version.summary | read

    def filters(self, typed: Mapping[str, Any]) -> "Filters":
        """From the checked fields of a form, an API request or a command."""
        from parlascope.corpus.filters import Filters

        parties = tuple(filter(None, typed.get("party") or ()))
        filters = Filters(parties, **{name: typed[name] for name in vars(Filters()) if name in typed})
        return filters.spelt_as_in(self.current.store, self.current.summary)


class CorpusVersion(models.Model):
    """A manifest of files that never change. Samples and analyses name the version that they read."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    format = models.PositiveSmallIntegerField()
    parts = models.JSONField()  # relative to the data folder, which may move
    lists = models.JSONField()  # copies of the person and organisation lists, for files that are added later
    sources = models.JSONField()
    left_out = models.JSONField()  # by the import that made this version
    summary = models.JSONField()
    libraries = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "number"], name="one_version_a_number")]

    @property
    def store(self) -> "Store":
        from parlascope.corpus.store import Part, Store

        return Store([Part(settings.HOME / part) for part in self.parts])

    def formats(self) -> list[dict[str, Any]]:
        """How many files were read in each way: by format, encoding and a table's columns."""
        ways = Counter(
            (source["format"], source.get("encoding"), tuple(sorted(source.get("columns", {}).items())))
            for source in self.sources
        )
        return [
            {"files": files, "format": name, "encoding": encoding, "columns": dict(columns)}
            for (name, encoding, columns), files in ways.most_common()
        ]


class Scoring(models.Model):
    """A sentiment model's scores for a corpus, or for a part of it. They lie in files beside its sentences."""

    version = models.ForeignKey(CorpusVersion, models.CASCADE, related_name="scorings")
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    model_name = models.TextField()
    classes = models.JSONField()  # in order, from a sentiment of -1 to one of +1
    selection = models.JSONField()  # what it covers, the random share and its seed
    coverage = models.TextField()  # the same in words, with any filters: "all sentences"
    sentences = models.PositiveBigIntegerField()
    # False if the model was never tested in the corpus's language.
    is_validated = models.BooleanField()
    is_invented = models.BooleanField()
    is_collapsed = models.BooleanField(default=False)  # the model gives the same answer to everything
    is_complete = models.BooleanField(default=False)
    format = models.PositiveSmallIntegerField()
    folder = models.CharField(max_length=200)  # relative to the data folder
    libraries = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def scores(self) -> "Scores":
        from parlascope.corpus.scores import Scores

        return Scores(settings.HOME / self.folder, self.version.store)
