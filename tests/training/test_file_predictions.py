import csv
import io
import json

import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import write, write_jsonl
from training.classifiers.file_predictions import FilePredictions
from training.classifiers.requests import FilePredictionRequest

BLAME, PRAISE = "We condemn this shameful bill.", "We celebrate this splendid bill."


def as_csv(classifier, path):
    labelled = FilePredictions.of(classifier, FilePredictionRequest(file=path))
    return pl.read_csv(b"".join(labelled.csv(labelled.batches())), infer_schema=False)


def test_every_row_and_column_comes_back_in_its_place(classifier, tmp_path):
    cells = st.sampled_from(["", "", "007", "NA", "-0.5", "two\nlines", 'a "quote"'])
    rows = st.lists(st.tuples(cells, st.sampled_from(["", BLAME, PRAISE]), cells), max_size=8)

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(rows, st.sampled_from([",", ";"]))
    def check(rows, delimiter):
        rows = [*rows, ("1", PRAISE, "")]
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("id", "text", "label"), *rows])
        table = as_csv(classifier, write(tmp_path, "rows.csv", text.getvalue())).fill_null("")
        assert table.select("id", "text", "input_label").rows() == rows
        assert table["label"].to_list() == [{BLAME: "Negative", PRAISE: "Positive"}.get(row[1], "") for row in rows]

    check()


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "header"), [("lines.txt", []), ("column.csv", ["sentence"])])
def test_empty_lines_stay(classifier, tmp_path, ending, name, header):
    table = as_csv(classifier, write(tmp_path, name, ending.join([*header, "", BLAME, "", PRAISE, ""])))
    assert table["label"].to_list() == [None, "Negative", None, "Positive"]
    assert table.columns == ["sentence", "label", "p_Negative", "p_Neutral", "p_Positive"]


def test_blank_lines_at_the_end_and_a_last_separator_add_nothing(classifier, tmp_path):
    table = as_csv(classifier, write(tmp_path, "t.csv", f"id,text,\n1,{BLAME},\n\n\n"))
    assert table.select(table.columns[5:]).to_dicts() == [{"id": "1", "text": BLAME}]


def test_a_sheet_keeps_its_empty_rows_and_no_header_runs_as_a_formula(classifier, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "sheet.xlsx", {"strings_to_formulas": False}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in {0: ["text", "=1+1", "note", "Note"], 1: [BLAME], 3: [PRAISE]}.items():
            sheet.write_row(number, 0, row)
    table = as_csv(classifier, tmp_path / "sheet.xlsx")
    assert table["label"].to_list() == ["Negative", None, "Positive"]
    assert table.columns[-4:] == ["text", "'=1+1", "note", "input_Note"]


def test_json_keeps_its_types(classifier, tmp_path):
    rows = [{"id": 7, "text": BLAME, "tags": ["a"], "share": float("nan")}, {"id": 8}]
    labelled = FilePredictions.of(classifier, FilePredictionRequest(file=write_jsonl(tmp_path, "rows.jsonl", rows)))
    first, second = map(json.loads, labelled.jsonl(labelled.batches()))
    assert first.items() >= {"id": 7, "sentence": BLAME, "label": "Negative", "share": None}.items()
    assert first["tags"] == ["a"]
    assert second.items() >= {"id": 8, "label": None}.items()
