"""Turn other tools' exports into a table with a label column for each annotator."""

import tempfile
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from parlascope.corpus.imports.archives import Unpacker
from parlascope.errors import FileError
from parlascope.tables.readers import json_records, read_table, records_table
from parlascope.tables.table import TEXT_COLUMNS, Table
from parlascope.tables.values import parse_flag
from parlascope.text.spelling import fold

SARCASM_CHOICES = {"sarcasm", "sarcastic"}
ANNOTATOR_COLUMNS = ("annotator", "coder", "rater", "annotator_id", "coder_id")
DOCCANO_SUFFIXES = (".jsonl", ".json", ".csv")
COLUMN_PREFIX = "annotator "


def is_label_studio(table: Table) -> bool:
    return {"data", "annotations"} <= set(table.header)


def label_studio_table(path: Path, file: str, ignored: Container[str]) -> Table:
    """`ignored` names fields of a task's data, such as a label that it came with, that no annotator gave."""
    records = {}
    for place, task in json_records(path, file):
        try:
            record = {name: value for name, value in task["data"].items() if name.lower() not in ignored}
            if not set(record) & set(TEXT_COLUMNS) and len(record) == 1:
                record = {"text": next(iter(record.values()))}
            # Label Studio lets one person submit twice. The later one is their answer.
            for annotation in sorted(task["annotations"], key=lambda entry: entry.get("updated_at") or ""):
                if not annotation.get("was_cancelled"):
                    author = annotation["completed_by"]
                    results = annotation["result"]
                    choices = [choice for result in results for choice in _choices(result)]
                    if not choices and any(result.get("type") != "textarea" for result in results):
                        raise ValueError
                    record |= _answer(str(author["id"] if isinstance(author, dict) else author), choices)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = "expected a task as Label Studio exports it, whose labels are Choices."
            raise FileError(file, cause, f"task {place}") from error
        records[place] = record
    return _in_annotator_order(records, file, "task")


def doccano_table(path: Path, file: str) -> Table:
    """A ZIP with a JSONL, JSON or CSV file for each member."""
    records: dict[tuple[str, str, int], dict[str, Any]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for member, name in Unpacker(Path(folder), lambda _: None).unpack(path, file, 0):
            # A member who has approved nothing gets a file of one line break.
            if member.suffix not in DOCCANO_SUFFIXES or "__MACOSX" in name or not member.read_bytes().strip():
                continue
            seen: Counter[tuple[str, str]] = Counter()
            for line, example in _doccano_examples(member, f"{file}/{name}"):
                try:
                    labels, comments = example.pop("label"), example.pop("Comments", [])
                    # A column "id" in the file that doccano was given takes the place of its own, and may repeat.
                    same = (str(example["id"]), str(example["text"]))
                    seen[same] += 1
                    record = records.setdefault((*same, seen[same]), example)
                    record |= _answer(member.stem, list(map(str, labels if isinstance(labels, list) else [labels])))
                    remarks = [note["comment"] if isinstance(note, dict) else note for note in comments]
                    if remarks:
                        record[f"{COLUMN_PREFIX}{member.stem}_comment"] = "\n".join(remarks)
                except (KeyError, TypeError, AttributeError) as error:
                    cause = "this is not an example as doccano exports it, with an id, a text and a label."
                    raise FileError(f"{file}/{name}", cause, f"line {line}") from error
    if not records:
        raise FileError(file, "a ZIP must be a doccano export as JSONL, JSON or CSV, with a file for each annotator.")
    return _in_annotator_order(dict(enumerate(records.values(), 1)), file, "example")


def pivoted(table: Table, text: int, label: int, ignored: Container[int]) -> Table:
    """From a row for each single label, as in our own export of that name, to a row for each sentence."""
    who, key = table.find(ANNOTATOR_COLUMNS), table.find(["item", "id"])
    sarcasm, comment = table.find(["sarcasm"]), table.find(["comment"])
    own = (who, label, sarcasm, comment)
    shared = [column for column in range(table.width) if column not in own and column not in ignored]
    # Label Studio's flat exports have the choice's own name, and nothing where it was not ticked.
    is_flat_export = table.find(["annotation_id"]) is not None
    flags = table.parse(sarcasm, lambda cell: _means_sarcasm(cell.lower()) if is_flat_export else parse_flag(cell))
    is_named_id = key is not None and table.find(["item"]) is None and not is_flat_export
    ids_may_number_rows = is_named_id and len(set(table.cells(key))) == len(table.rows)
    authors: dict[str, str] = {}
    spellings: dict[str, str] = {}
    records: dict[tuple[str, str], tuple[int, dict[str, Any]]] = {}
    for row, (cells, item, typed) in enumerate(zip(table.rows, table.cells(key), table.cells(who), strict=True)):
        first = (table.places[row], {table.title(column): cells[column] for column in shared})
        sentence = " ".join(cells[text].split())
        record = records.setdefault((item, sentence), first)[1]
        author = spellings.setdefault(fold(unicodedata.normalize("NFKC", typed)).rstrip("."), typed)
        title = author if author.startswith(COLUMN_PREFIX.strip()) else f"{COLUMN_PREFIX}{author}"
        if not cells[label]:
            continue
        if ids_may_number_rows and authors.setdefault(sentence, author) != author:
            cause = "another annotator has this text under another id. If the ids only number the rows, delete them."
            raise table.error(row, f"{cause} If they name different sentences, copy them to a column “item”.", key)
        if key is None and title in record and any(record[name] != cell for name, cell in first[1].items()):
            cause = "this annotator has labelled the same text before."
            raise table.error(row, f"{cause} Add a column “item” that says which rows are one sentence.", text)
        if not author or record.get(title, cells[label]) != cells[label]:
            cause = "each label needs an annotator, and an annotator can give a sentence only one label."
            if is_flat_export:
                cause += " In Label Studio's JSON export, the later one would count."
            raise table.error(row, cause, who)
        record[title] = cells[label]
        if sarcasm is not None:
            record[f"{title}_sarcasm"] = bool(flags[row]) if is_flat_export else flags[row]
        if comment is not None:
            record[f"{title}_comment"] = cells[comment]
    return _in_annotator_order(dict(records.values()), table.file, table.place_noun)


def _doccano_examples(path: Path, file: str) -> Iterator[tuple[int, Any]]:
    if path.suffix != ".csv":
        yield from json_records(path, file)
        return
    table = read_table(path, ["text"], file)
    for place, cells in zip(table.places, table.rows, strict=True):
        example: dict[str, Any] = dict(zip(table.header, cells, strict=False))
        if "label" in example:
            example["label"] = [label for label in example["label"].split("#") if label]
        yield place, example | {"Comments": [*filter(None, [example.get("Comments")])]}


def _choices(result: dict[str, Any]) -> list[str]:
    choices = result["value"].get("choices", [])
    if "sarcas" in result.get("from_name", "").lower():  # a control of its own, such as yes and no
        return ["sarcasm" for choice in choices if _means_sarcasm(choice.lower())]
    return choices


def _means_sarcasm(choice: str) -> bool:
    if choice in SARCASM_CHOICES or choice.startswith(("not ", "no ", "non", "literal")):
        return choice in SARCASM_CHOICES
    return bool(parse_flag(choice))


def _answer(author: str, choices: list[str]) -> dict[str, Any]:
    """Several labels stay in one cell, which the label reader then refuses with its place."""
    labels = [choice for choice in choices if choice.lower() not in SARCASM_CHOICES]
    column = f"{COLUMN_PREFIX}{author}"
    return {column: " and ".join(labels), f"{column}_sarcasm": len(labels) < len(choices)} if labels else {}


def _in_annotator_order(records: dict[int, dict[str, Any]], file: str, place_noun: str) -> Table:
    names = {name for record in records.values() for name in record if name.startswith(COLUMN_PREFIX.strip())}
    flags = {name for name in names if name.endswith("_sarcasm")}
    if all(record.get(name, False) is False for record in records.values() for name in flags):
        # Nobody marked sarcasm, so the project may never have asked about it.
        records = {place: {k: v for k, v in record.items() if k not in flags} for place, record in records.items()}
        names -= flags
    return records_table(file, records.items(), place_noun, first=sorted(names, key=lambda n: (len(n), n)))
