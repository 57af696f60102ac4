"""What can be asked of a corpus."""

from datetime import date
from pathlib import Path
from typing import Annotated

import polars as pl

from parlascope.corpus.filters import Filters
from parlascope.corpus.frequency import frequencies
from parlascope.corpus.models import Corpus
from parlascope.corpus.search import Search
from parlascope.operations.requests import ARGUMENT, NO_OPTION, Field, Name, Request
from parlascope.text.languages import LANGUAGES, language_code

Language = Annotated[str, Field(choices=LANGUAGES, parse=language_code)]
WithoutChair = Annotated[bool, Field(label="Leave out the chair", option="--no-chair/--chair")]


class CorpusNameRequest(Request):
    name: Annotated[Name, Field("For example “Sabor 2003–2020”.")]
    language: Annotated[Language, Field("The language of the speeches.")]


class FilesRequest(Request):
    files: Annotated[
        tuple[Path, ...],
        Field(
            "With ParlaMint, include the person and organisation lists: they hold names and parties.",
            label="Files or archives",
            max_items=5000,
            option=ARGUMENT,
        ),
    ] = ()
    server_paths: Annotated[
        tuple[str, ...],
        Field("For admins.", label="Or files and folders on the server", max_length=4000, option=NO_OPTION),
    ] = ()
    parliament: Annotated[str, Field("A short code such as HR. By default, what the files say.", max_length=40)] = ""
    columns: Annotated[
        tuple[str, ...], Field("A table's column for a field, as in party=Klub.", option="--column")
    ] = ()
    encoding: Annotated[str, Field("Of tables and text files, if the guess is wrong.", max_length=40)] = ""
    skip_broken: Annotated[bool, Field("Go on without files that are broken.")] = False

    def into(self, corpus: Corpus) -> "ImportRequest":
        return ImportRequest(name=corpus.name, language=corpus.language, **vars(self))


class ImportRequest(FilesRequest, CorpusNameRequest):
    pass


class FilterRequest(Request):
    """What every question about a corpus's sentences can say."""

    lemma: Annotated[bool, Field(label="Match any form of each word")] = False
    party: Annotated[tuple[str, ...], Field("Only this party's speech.", max_items=100)] = ()
    speaker: Annotated[str, Field("A surname will do if it is unique.")] = ""
    gender: str = ""
    start: Annotated[date | None, Field(label="First day")] = None
    end: Annotated[date | None, Field(label="Last day")] = None
    without_chair: WithoutChair = False

    def filters(self, corpus: Corpus) -> Filters:
        filters = Filters(self.party, self.speaker, self.gender, self.start, self.end, self.without_chair)
        return filters.spelt_as_in(corpus.current.store, corpus.current.summary)


class SearchRequest(FilterRequest):
    q: Annotated[
        str,
        Field(
            "In any script and letter case. * stands for any letters.",
            label="Word or phrase",
            option=ARGUMENT,
            metavar="QUERY",
        ),
    ]

    def hits_in(self, corpus: Corpus) -> Search:
        return Search(corpus.current.store, self.q, self.lemma, self.filters(corpus))


class FrequencyRequest(FilterRequest):
    q: Annotated[
        tuple[str, ...], Field("* stands for any letters.", label="Words or phrases", option=ARGUMENT, metavar="TERM")
    ]

    def table_of(self, corpus: Corpus) -> pl.DataFrame:
        return frequencies(corpus.current.store, list(self.q), self.lemma, self.filters(corpus))


class SpeechRequest(Request):
    source: Annotated[str, Field(strip=False, max_length=4000)]
    speech: Annotated[str, Field(strip=False, max_length=4000)]
