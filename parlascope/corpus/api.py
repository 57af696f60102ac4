"""Import, search and export corpora."""

from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.exceptions import NotFound, PermissionDenied

from parlascope.api.endpoints import FILE, Endpoint, PageOf, Slices, Typed, operation
from parlascope.api.fields import AnyOf, Input, Named, Paged, several, text, upload
from parlascope.corpus.frequency import frequencies
from parlascope.corpus.importing import chosen_columns, order_import
from parlascope.corpus.models import Corpus
from parlascope.corpus.search import Search
from parlascope.corpus.store import PUBLIC_COLUMNS
from parlascope.corpus.summary import speaker_sizes
from parlascope.downloads import download
from parlascope.errors import UserError
from parlascope.jobs.api import STARTED
from parlascope.jobs.models import Job
from parlascope.jobs.services import enqueue
from parlascope.tables.writing import jsonl_chunks
from parlascope.text.languages import LANGUAGES
from parlascope.uploads import upload_folder


class CorpusRow(serializers.ModelSerializer):
    class Meta:
        model = Corpus
        fields = ["id", "name", "language", "is_invented"]


class MoreFiles(Input):
    files = several(upload(), 5000, help_text="Files or archives.")
    server_paths = several(serializers.CharField(max_length=4000), help_text="On the server. For admins.")
    parliament = text("A short code such as HR, in place of what the files say.", 40)
    columns = several(serializers.CharField(), help_text="A table's column for a field, as in party=Klub.")
    encoding = text("Of tables and text files, if the guess is wrong.", 40)
    skip_broken = serializers.BooleanField(default=False)


class NewCorpus(Named, MoreFiles):
    language = serializers.ChoiceField(list(LANGUAGES))


class SentenceFilter(Input):
    lemma = serializers.BooleanField(default=False, help_text="Match any form of each word.")
    party = AnyOf("Only the speech of any of these parties.")
    speaker = text("The name, or enough words of it to tell one speaker.")
    gender = text()
    start = serializers.DateField(required=False, help_text="The first day.")
    end = serializers.DateField(required=False, help_text="The last day.")
    without_chair = serializers.BooleanField(default=False)


class SearchQuery(Paged, SentenceFilter):
    q = serializers.CharField(max_length=300, help_text="A word or phrase; * stands for any letters.")


class FrequencyQuery(SentenceFilter):
    q = several(serializers.CharField(max_length=300), required=True, help_text="A word or phrase. Repeat it.")


class SpeechQuery(Input):
    source = serializers.CharField(trim_whitespace=False)
    speech = serializers.CharField(trim_whitespace=False)


class Importing(Endpoint):
    def start_import(self, name: str, language: str, typed: Typed, *, must_be_new: bool) -> Job:
        if typed["server_paths"] and not self.user.is_admin:
            raise PermissionDenied("Paths on the server are for admins. Upload the files.")
        with upload_folder() as uploads:
            if not (paths := uploads.save(typed["files"]) + list(map(Path, typed["server_paths"]))):
                raise UserError("Give at least one file.")
            options = {"columns": chosen_columns(typed["columns"]), "skip_broken": typed["skip_broken"]}
            options |= {"encoding": typed["encoding"], "must_be_new": must_be_new}
            order = order_import(name, paths, language, typed["parliament"], **options)
            return enqueue(order, self.user, uploads.hand_over())


class Corpora(Importing):
    @operation(Paged, PageOf(CorpusRow))
    def get(self, _: Typed) -> QuerySet[Corpus]:
        """The corpora."""
        return Corpus.objects.all()

    @operation(NewCorpus, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Import proceedings as a new corpus."""
        return self.start_import(typed["name"], typed["language"], typed, must_be_new=True)


class OfCorpus(Endpoint):
    def find(self) -> None:
        self.corpus = get_object_or_404(Corpus, pk=self.kwargs["corpus_id"])
        self.store = self.corpus.current.store


class OneCorpus(OfCorpus):
    @operation()
    def get(self) -> dict[str, Any]:
        """A corpus's size by year, party and gender, and what its import left out."""
        return {"id": self.corpus.pk} | self.corpus.described()


class CorpusFiles(OfCorpus, Importing):
    @operation(MoreFiles, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Add files to a corpus."""
        return self.start_import(self.corpus.name, self.corpus.language, typed, must_be_new=False)


class CorpusExport(OfCorpus):
    @operation(answer=FILE)
    def get(self) -> HttpResponseBase:
        """Every sentence with its speech's metadata, as JSONL."""
        return download(jsonl_chunks(self.store.frames(PUBLIC_COLUMNS)), self.corpus.name, "jsonl")


class Speakers(OfCorpus):
    @operation(Paged, PageOf())
    def get(self, _: Typed) -> list[dict[str, Any]]:
        """The speakers, those who said most first."""
        return speaker_sizes(self.store).to_dicts()


class Hits(OfCorpus):
    @operation(SearchQuery, PageOf())
    def get(self, typed: Typed) -> Slices:
        """A word, lemma or phrase in its context."""
        found = Search(self.store, typed["q"], typed["lemma"], self.corpus.filters(typed))
        return Slices(found.count(), found.records)


class Speech(OfCorpus):
    @operation(SpeechQuery)
    def get(self, typed: Typed) -> dict[str, Any]:
        """The sentences of the speech that a hit names."""
        if not (sentences := self.store.speech(**typed)):
            raise NotFound("The corpus has no such speech.")
        return {"sentences": sentences}


class Frequency(OfCorpus):
    @operation(FrequencyQuery)
    def get(self, typed: Typed) -> dict[str, Any]:
        """Terms per 100,000 words in each year."""
        return {"rows": frequencies(self.store, typed["q"], typed["lemma"], self.corpus.filters(typed)).to_dicts()}
