"""The input of each operation on analyses and specifications."""

from pathlib import Path
from typing import Annotated, Any

from biasapp.methods.design import DEFAULT_SEEDS, MAX_SEEDS, MAX_SHUFFLES, METHODS, MIN_SHUFFLES
from biasapp.periods.lists import parse_periods, read_periods
from biasapp.periods.period import DIVISIONS, Period
from biasapp.periods.presets import division_for
from biasapp.specifications.files import read_specification
from biasapp.specifications.saved import specification_for, specifications_by_name
from biasapp.specifications.specification import Specification, parse_specification
from parlascope.corpus.models import Corpus
from parlascope.errors import UserError
from parlascope.names import MAX_NAME_LENGTH
from parlascope.operations.requests import ARGUMENT, NO_OPTION, Field, Name, Request, row

DEFAULT_SCORING = "(automatic)"  # None cannot be the default, because it asks for no sentiment scores
METHOD = Field("The kind of word vectors.", choices=METHODS)

NamedSpecification = Annotated[
    Specification,
    Field(
        "antisemitism, anticommunism or a saved specification. A command also takes a JSON file or a table.",
        named=specifications_by_name,
        parse=specification_for,
        option="--spec",
    ),
]
NewName = Annotated[Name, Field(label="Name of the new analysis")]
Seeds = Annotated[int, Field("word2vec models to train for each period.", minimum=1, maximum=MAX_SEEDS)]
Shuffles = Annotated[
    int, Field(f"Test the trend on {MIN_SHUFFLES} or more shuffles of the speeches.", minimum=0, maximum=MAX_SHUFFLES)
]
CommonTerms = Annotated[bool, Field("Use only the terms that every period has.")]
ScoringName = Annotated[
    str | None,
    Field(
        'Sentiment scores by name. For none, give null, or "" in a command. By default, a new analysis takes the '
        "newest unfiltered scores."
    ),
]
PeriodName = Annotated[str, Field("One of the analysis's periods.")]
Word = Annotated[str, Field("It is looked up like a term.", option=ARGUMENT)]


class TermCheckRequest(Request):
    """What is studied."""

    corpus: Corpus = row("The corpus to analyse.", among=Corpus.objects.visible_to)
    specification: NamedSpecification
    periods: Annotated[
        str | list[Period] | None,
        Field(
            f"{', '.join(DIVISIONS)}. A command also takes a table of your own periods. By default, decade.",
            choices=DIVISIONS,
            parse=division_for,
        ),
    ] = None
    own_periods: Annotated[
        str,
        Field(
            "A line for each: its name, first day and last day, with commas. A year alone means the whole year. "
            "A party may follow.",
            label="My periods",
            max_length=100_000,
            strip=False,  # a line may end in empty cells between tabs
            option=NO_OPTION,
        ),
    ] = ""
    periods_file: Annotated[
        Path | None,
        Field(
            "With the columns name, from and until, and optionally party and parliament.",
            label="Or a table of them",
            option=NO_OPTION,
        ),
    ] = None
    with_chair: Annotated[
        bool | None,
        Field(
            "Whether speech from the chair counts. By default it does, except for parties.", option="--chair/--no-chair"
        ),
    ] = None
    common_terms: CommonTerms = False

    def __post_init__(self) -> None:
        if sum(map(bool, [self.periods, self.own_periods.strip(), self.periods_file])) > 1:
            raise UserError("Give only one of periods, own_periods and periods_file.")

    def division(self) -> str | list[Period]:
        """A key of DIVISIONS, or the user's own periods."""
        if self.periods_file:
            return read_periods(self.periods_file)
        if self.own_periods.strip():
            return parse_periods(self.own_periods)
        return "decade" if self.periods is None else self.periods


class AnalysisRequest(TermCheckRequest):
    name: NewName
    method: Annotated[str, METHOD] = "word2vec"
    seeds: Seeds = DEFAULT_SEEDS
    shuffles: Shuffles = 0
    scoring: ScoringName = DEFAULT_SCORING


class AnalysisOptionsRequest(Request):
    """For the text and term lists of an earlier analysis or check. An option that is left out stays as it was."""

    name: NewName
    method: Annotated[str | None, METHOD] = None
    seeds: Seeds | None = None
    shuffles: Shuffles | None = None
    common_terms: CommonTerms | None = None
    scoring: ScoringName = DEFAULT_SCORING


class ManifestRequest(Request):
    name: NewName
    manifest: Annotated[Path, Field("The manifest.json of an analysis's report.", option=ARGUMENT)]


class OwnVectorsRequest(Request):
    vectors: Annotated[Path, Field("word2vec's text or binary format, or a fastText .vec file. It may be gzipped.")]
    specification: NamedSpecification
    year: Annotated[
        int | None,
        Field(
            "Use the terms of this year. By default the current year, or that of the analysis that made the vectors.",
            minimum=1,
            maximum=9999,
        ),
    ] = None


class SpecificationRequest(Request):
    file: Annotated[
        Path | None, Field("JSON, or a table with the columns term, list (T1, T2, A1 or A2) and view.", option=ARGUMENT)
    ] = None
    document: Annotated[
        dict[str, Any] | None, Field("Instead of a file: T1, T2 and views, as in a JSON file.", option=NO_OPTION)
    ] = None
    name: Annotated[str, Field("By default, the name in the file.", max_length=MAX_NAME_LENGTH)] = ""

    def __post_init__(self) -> None:
        if (self.file is None) == (self.document is None):
            raise UserError("Give either a file or, in the API, a document.")

    def specification(self) -> Specification:
        return read_specification(self.file) if self.file else parse_specification(self.document, "document")


class PeriodRequest(Request):
    period: PeriodName


class ScoreRequest(PeriodRequest):
    view: Annotated[str, Field("One of the specification's views.", strip=False)] = ""
    measure: Annotated[str, Field("weat, ect, cbt, or another that the analysis has.")] = "weat"


class SentencesRequest(PeriodRequest):
    word: Word


class PeriodVectorsRequest(PeriodRequest):
    seed: Annotated[int, Field("Which word2vec model.")] = 1


class WordFrequencyRequest(Request):
    word: tuple[Word, ...]


class PeriodsRequest(Request):
    period: Annotated[
        tuple[str, ...], Field("The periods to compare. The default includes the first and the last.")
    ] = ()


class NeighboursRequest(PeriodsRequest):
    word: Word
