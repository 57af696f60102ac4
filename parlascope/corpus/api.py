"""Import, search and export corpora."""

from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.exceptions import NotFound, PermissionDenied

from parlascope.api.endpoints import FILE, Endpoint, PageOf, Slices, operation
from parlascope.corpus import answers
from parlascope.corpus.imports.services import order_import
from parlascope.corpus.models import Corpus
from parlascope.corpus.requests import FilesRequest, FrequencyRequest, ImportRequest, SearchRequest, SpeechRequest
from parlascope.corpus.store import PUBLIC_COLUMNS
from parlascope.corpus.summary import speaker_sizes
from parlascope.jobs.api import STARTED
from parlascope.jobs.models import Job
from parlascope.jobs.services import start_job
from parlascope.tables.writers import jsonl_chunks
from parlascope.ui.downloads import download


class CorpusRow(serializers.ModelSerializer):
    class Meta:
        model = Corpus
        fields = ["id", "name", "language", "is_invented"]


class Importing(Endpoint):
    def start_import(self, wanted: ImportRequest, *, must_be_new: bool) -> Job:
        if wanted.server_paths and not self.user.is_admin:
            raise PermissionDenied("Paths on the server are for admins. Upload the files.")
        return start_job(order_import(wanted, must_be_new=must_be_new), self.request)


class Corpora(Importing):
    @operation(answer=PageOf(CorpusRow))
    def get(self) -> QuerySet[Corpus]:
        """The corpora."""
        return Corpus.objects.all()

    @operation(**STARTED)
    def post(self, wanted: ImportRequest) -> Job:
        """Import proceedings as a new corpus."""
        return self.start_import(wanted, must_be_new=True)


class OfCorpus(Endpoint):
    def find(self) -> None:
        self.corpus = get_object_or_404(Corpus, pk=self.kwargs["corpus_id"])
        self.store = self.corpus.current.store


class OneCorpus(OfCorpus):
    @operation(answer=answers.CorpusFacts)
    def get(self) -> dict[str, Any]:
        """A corpus's size by year, party and gender, and what its import left out."""
        return {"id": self.corpus.pk} | self.corpus.described()


class CorpusFiles(OfCorpus, Importing):
    @operation(**STARTED)
    def post(self, wanted: FilesRequest) -> Job:
        """Add files to a corpus."""
        return self.start_import(wanted.into(self.corpus), must_be_new=False)


class CorpusExport(OfCorpus):
    @operation(answer=FILE)
    def get(self) -> HttpResponseBase:
        """Every sentence with its speech's metadata, as JSONL."""
        return download(jsonl_chunks(self.store.frames(PUBLIC_COLUMNS)), self.corpus.name, "jsonl")


class Speakers(OfCorpus):
    @operation(answer=PageOf(answers.SpeakerSize))
    def get(self) -> list[dict[str, Any]]:
        """The speakers, those who said most first."""
        return speaker_sizes(self.store).to_dicts()


class Hits(OfCorpus):
    @operation(answer=PageOf(answers.Hit))
    def get(self, wanted: SearchRequest) -> Slices:
        """A word, lemma or phrase in its context."""
        found = wanted.hits_in(self.corpus)
        return Slices(found.count(), found.records)


class Speech(OfCorpus):
    @operation(answer=answers.Speech)
    def get(self, wanted: SpeechRequest) -> dict[str, Any]:
        """The sentences of the speech that a hit names."""
        if not (sentences := self.store.speech(wanted.source, wanted.speech)):
            raise NotFound("The corpus has no such speech.")
        return {"sentences": sentences}


class Frequency(OfCorpus):
    @operation(answer=answers.Frequencies)
    def get(self, wanted: FrequencyRequest) -> dict[str, Any]:
        """Terms per 100,000 words in each year."""
        return {"rows": wanted.table_of(self.corpus).to_dicts()}
