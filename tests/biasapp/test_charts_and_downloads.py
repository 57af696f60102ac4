"""Charts and tables say what they show, whatever is compared."""

import io
import re
import zipfile

import polars as pl
import pytest

from biasapp.charts.chart import short_labels
from biasapp.charts.scores import mean_chart, views_chart
from biasapp.demo import SPECIFICATION
from biasapp.periods.lists import parse_periods
from biasapp.results.grids import Grid
from tests.biasapp.support import analyse, records, with_lists
from tests.support import import_corpus, invented_file, write_jsonl

VIEWS = SPECIFICATION.document["views"]


def legend_and_axis(chart):
    with chart.drawn(with_notes=False) as figure:
        return [text.get_text() for text in figure.legends[0].texts], figure.axes[0].get_ylim()


def test_a_chart_of_one_view_and_one_period_promises_no_interval(corpus, small_vectors):
    one_view, one_period = with_lists(views={"order": VIEWS["order"]}), parse_periods("All, 1990, 2009")
    grid = Grid(analyse(corpus, "A", one_view, one_period, method="counts"), "ect")
    legend, (low, high) = legend_and_axis(mean_chart(grid))
    assert "95% interval" not in legend
    assert -1.2 < low < 0 < 1 < high < 1.2
    assert "95% interval" in legend_and_axis(views_chart(grid))[0]


def test_two_views_give_an_interval_that_fits_the_scale_and_the_chart(corpus, small_vectors):
    opposite = {"A1": VIEWS["order"]["A2"], "A2": VIEWS["order"]["A1"]}
    analysis = analyse(corpus, "A", with_lists(views={"order": VIEWS["order"], "Mean": opposite}), method="counts")
    assert records(analysis, "aggregates", measure="weat")[0]["interval"] == [-2, 2]
    grid = Grid(analysis, "cbt")
    legend, (_, high) = legend_and_axis(mean_chart(grid))
    assert "The interval goes beyond the axis" in legend
    assert high < grid.means[0]["interval"][1] / 2


def test_long_names_stay_apart():
    assert len(set(short_labels([f"The government of {name}, in its first term" for name in "AB"], 22))) == 2


def test_parties_are_never_called_periods(corpus, cast, client, command, small_vectors):
    analysis = analyse(corpus, division="party", method="counts")
    client.force_login(cast.lead)
    home = analysis.get_absolute_url()
    report = zipfile.ZipFile(io.BytesIO(client.get(home + "report.zip").getvalue()))
    pages = ["", "scores/", "terms/", "periods/", "frequency/", "meaning/", "downloads/", "again/"]
    texts = [client.get(home + page).text for page in pages] + [report.read("report.html").decode()]
    texts += [command("bias", "show", "A"), command("bias", "frequency", "A", "miner")]
    for text in texts:
        assert not re.findall(r"(?i).{0,30}\bperiods?\b", re.sub(r"<[^>]*>", " ", text))
    for table in (report.read("tables/scores.csv"), client.get(home + "frequency.csv").getvalue()):
        assert {"party", "period"}.intersection(pl.read_csv(table).columns) == {"party"}


@pytest.mark.django_db
def test_downloads_name_the_data_behind_their_numbers(tmp_path, cast, client, small_vectors):
    undated = write_jsonl(tmp_path, "undated.jsonl", [{"text": "Three undated words."}])
    corpus = import_corpus("C", invented_file(tmp_path, {1990: (70_000, 0.5)}), undated, language="en")
    analysis = analyse(corpus, method="counts", with_chair=False)
    client.force_login(cast.lead)
    home = analysis.get_absolute_url()
    tables = [f"table.csv?name={name}" for name in ("scores", "means", "terms", "periods")]
    for address in [*tables, "frequency.csv", "sentences.csv?word=miner&period=1990s"]:
        table = pl.read_csv(client.get(home + address).getvalue())
        scope = table.select("corpus", "corpus_version", "with_chair", "undated_tokens_left_out").unique()
        assert scope.rows() == [("C", 1, False, 3)]
        if address in tables:
            assert table["is_unstable"].any()
    notes = "without speech from the chair. Undated speeches are left out: 1"
    for figure in ("means.svg?", "views.svg?", "frequency.svg?", "map.svg?", "cloud.svg?period=1990s&"):
        svg = client.get(f"{home}{figure}download=svg").getvalue().decode()
        assert notes in " ".join(re.findall(r"<!-- (.*?) -->", svg))
    assert "Undated speeches are left out: 1" in client.get(home + "downloads/").text
