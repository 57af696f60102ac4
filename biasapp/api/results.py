"""A finished analysis, from its scores down to their sentences."""

from typing import Any

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.exceptions import NotFound

from biasapp.models import Analysis
from biasapp.results.grids import Grid, opened_cell
from biasapp.results.report import manifest_bytes, report_bytes
from biasapp.results.scope import scope_notes
from biasapp.results.tables import describe
from parlascope.api.endpoints import FILE, Endpoint, PageOf, Slices, Typed, operation
from parlascope.api.fields import Input, Paged, several, text
from parlascope.ui.downloads import download
from parlascope.vector_files import FORMATS


class InPeriod(Input):
    period = serializers.CharField()


class ScoreQuery(InPeriod):
    measure = serializers.CharField(default="weat")
    view = text()


class WordQuery(Paged, InPeriod):
    word = serializers.CharField(max_length=300)


class WordsQuery(Input):
    word = several(serializers.CharField(max_length=300), required=True, help_text="Repeat it for several.")


class PeriodsQuery(Input):
    period = several(serializers.CharField(), help_text="Repeat it. By default, the first and the last are among them.")


class NeighboursQuery(PeriodsQuery):
    word = serializers.CharField(max_length=300)


class VectorsQuery(InPeriod):
    seed = serializers.IntegerField(default=1)


class OfAnalysis(Endpoint):
    def find(self) -> None:
        self.analysis = get_object_or_404(Analysis.objects.visible_to(self.user), pk=self.kwargs["analysis_id"])
        self.analysis.require_readable()


class OneAnalysis(OfAnalysis):
    @operation()
    def get(self) -> dict[str, Any]:
        """Every score with its interval, significance and terms, and the check of the term lists."""
        return {"id": self.analysis.pk, **describe(self.analysis), "check": self.analysis.term_check}


class OpenedScore(OfAnalysis):
    @operation(ScoreQuery)
    def get(self, typed: Typed) -> dict[str, Any]:
        """One score, with each term's own score and the value without it."""
        cell = opened_cell(self.analysis, typed["measure"], typed["period"], typed["view"])
        return cell | {"notes": Grid(self.analysis, typed["measure"]).notes}


class WordSentences(OfAnalysis):
    @operation(WordQuery, PageOf())
    def get(self, typed: Typed) -> Slices:
        """The sentences in which a period has a word."""
        found = self.analysis.explorer.sentences(typed["word"], typed["period"])
        return Slices(found.count(), found.records)


class WordFrequency(OfAnalysis):
    @operation(WordsQuery)
    def get(self, typed: Typed) -> dict[str, Any]:
        """Words per 100,000 in each period."""
        return {
            "rows": self.analysis.explorer.frequencies(typed["word"]).to_dicts(),
            "notes": scope_notes(self.analysis),
        }


class CommonestWords(OfAnalysis):
    @operation(InPeriod)
    def get(self, typed: Typed) -> dict[str, int]:
        """The words of a period's cloud, with their counts."""
        return self.analysis.explorer.commonest(typed["period"])


class Neighbours(OfAnalysis):
    @operation(NeighboursQuery)
    def get(self, typed: Typed) -> dict[str, Any]:
        """A word's 15 nearest neighbours in aligned periods, with their places on the map."""
        return self.analysis.explorer.neighbourhood(typed["word"], typed["period"])


class ChangedWords(OfAnalysis):
    @operation(PeriodsQuery)
    def get(self, typed: Typed) -> dict[str, Any]:
        """The words that moved most between two periods."""
        return self.analysis.explorer.changed_most(typed["period"])


class AnalysisReport(OfAnalysis):
    @operation(answer=FILE)
    def get(self) -> HttpResponseBase:
        """The report: HTML, figures, tables, methods and manifest."""
        return download([report_bytes(self.analysis)], f"{self.analysis} report", "zip")


class AnalysisManifest(OfAnalysis):
    @operation()
    def get(self) -> HttpResponseBase:
        """What the analysis can be repeated from."""
        return download([manifest_bytes(self.analysis)], f"{self.analysis} manifest", "json")


class PeriodVectors(OfAnalysis):
    @operation(VectorsQuery, FILE)
    def get(self, typed: Typed) -> HttpResponseBase:
        """A period's vectors in word2vec's format, as txt or bin."""
        if (extension := self.kwargs["extension"]) not in FORMATS:
            raise NotFound
        chunks = self.analysis.explorer.vector_file(typed["period"], typed["seed"], extension)
        return download(chunks, f"{self.analysis} {typed['period']} {typed['seed']}", extension)
