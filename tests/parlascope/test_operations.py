"""One request gives a form, API fields and command options that agree."""

from datetime import date
from pathlib import Path
from typing import Annotated

import pytest
import typer
from django.test import RequestFactory
from typer.testing import CliRunner

from parlascope.corpus.models import Corpus
from parlascope.errors import UserError
from parlascope.operations.forms import RequestForm
from parlascope.operations.options import with_request_options
from parlascope.operations.requests import ARGUMENT, Field, Request, row
from parlascope.operations.serializers import serializer_for
from parlascope.ui.uploads import UploadFolder


class ExampleRequest(Request):
    corpus: Corpus = row()
    title: Annotated[str, Field(max_length=10, option=ARGUMENT)]
    size: Annotated[int, Field(minimum=1, maximum=9)] = 3
    unit: Annotated[str, Field(choices={"year": "Years", "month": "Months"})] = "year"
    start: date | None = None
    party: Annotated[tuple[str, ...], Field(max_items=2)] = ()
    lemma: bool = False


def posted(data):
    request = RequestFactory().post("/", data)
    request.user, request.uploads = None, UploadFolder()
    return request


def through_a_form(corpus, given):
    form = RequestForm(posted(given | {"corpus": corpus.pk}), ExampleRequest)
    if not form.is_valid():
        raise UserError(form.errors.as_text())
    return form.wanted()


def through_the_api(corpus, given):
    fields = serializer_for(ExampleRequest)(data=given | {"corpus": corpus.pk}, context={"request": posted({})})
    if not fields.is_valid():
        raise UserError(str(fields.errors))
    return fields.validated_data


def run_command(command, arguments):
    (app := typer.Typer()).command()(with_request_options(command))
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    if result.exit_code:
        raise UserError(result.output)


def through_a_command(corpus, given):
    received, arguments = [], [given["title"], "--corpus", corpus.name]

    def command(wanted: ExampleRequest):
        received.append(wanted)

    for name in given.keys() - {"title"}:
        for value in given[name] if isinstance(given[name], list) else [given[name]]:
            arguments += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    run_command(command, arguments)
    return received[0]


@pytest.fixture(params=[through_a_form, through_the_api, through_a_command])
def read(request, db):
    corpus = Corpus.objects.create(name="Sabor", language="hr")
    return lambda **given: request.param(corpus, {"title": "T"} | given)


def test_what_is_left_out_has_its_default(read):
    assert read() == ExampleRequest(corpus=Corpus.objects.get(), title="T")


def test_each_kind_of_value_arrives_with_its_type(read):
    wanted = read(title=" Ours ", size=9, unit="month", start="2001-02-03", party=["A, B", "C"], lemma=True)
    assert wanted == ExampleRequest(
        corpus=Corpus.objects.get(),
        title="Ours",
        size=9,
        unit="month",
        start=date(2001, 2, 3),
        party=("A, B", "C"),
        lemma=True,
    )


def test_a_blank_item_of_a_list_is_skipped(read):
    assert read(party=["", "A"]).party == ("A",)


@pytest.mark.parametrize(
    ("query", "without_chair"), [("", True), ("size=4", True), ("size=", True), ("without_chair=false", False)]
)
def test_an_address_changes_only_the_defaults_that_it_names(query, without_chair):
    class TrendRequest(Request):
        size: int = 3
        without_chair: bool = True

    request = RequestFactory().get(f"/?{query}")
    request.user, request.uploads = None, UploadFolder()
    form = RequestForm(request, TrendRequest, in_query=True)
    assert form.is_valid()
    assert form.wanted().without_chair is without_chair
    assert f'value="{without_chair}" selected' in str(form["without_chair"])


@pytest.mark.parametrize(
    ("name", "value"),
    [("title", ""), ("title", "x" * 11), ("size", 0), ("size", 10), ("unit", "day"), ("party", ["A", "B", "C"])],
)
def test_a_value_outside_its_limits_is_refused_by_name(read, name, value):
    with pytest.raises(UserError, match=f"(?i){name}"):
        read(**{name: value})


def test_a_tilde_is_the_home_folder_in_every_path_of_a_command():
    class FilesRequest(Request):
        files: Annotated[tuple[Path, ...], Field(option=ARGUMENT)]

    received = []

    def command(wanted: FilesRequest, output: Annotated[Path, typer.Option()]):
        received.extend([*wanted.files, output])

    run_command(command, ["~/in.csv", "--output=~/out.csv"])
    assert received == [Path.home() / "in.csv", Path.home() / "out.csv"]
