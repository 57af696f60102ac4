"""Turn other tools' exports into a table with a label column for each annotator."""

import tempfile
from collections.abc import Container
from pathlib import Path
from typing import Any

from parlascope.corpus.archives import Unpacker
from parlascope.errors import FileError
from parlascope.tables.reading import json_records, records_table
from parlascope.tables.table import TEXT_COLUMNS, Table
from parlascope.tables.values import parse_flag

SARCASM_CHOICES = {"sarcasm", "sarcastic"}
WHO_COLUMNS = ("annotator", "coder", "rater", "annotator_id", "coder_id")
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
    """A ZIP with a JSONL file for each member, joined on the examples' ids."""
    records: dict[Any, dict[str, Any]] = {}
    with tempfile.TemporaryDirectory() as folder:
        members = Unpacker(Path(folder), lambda _: None).unpack(path, file, 0)
        for member, name in members:
            if member.suffix != ".jsonl" or "__MACOSX" in name or not member.stat().st_size:
                continue
            for line, example in json_records(member, f"{file}/{name}"):
                try:
                    labels, comments = example.pop("label"), example.pop("Comments", [])
                    record = records.setdefault(example["id"], example)
                    record |= _answer(member.stem, list(map(str, labels if isinstance(labels, list) else [labels])))
                    remarks = [note["comment"] if isinstance(note, dict) else note for note in comments]
                    if remarks:
                        record[f"{COLUMN_PREFIX}{member.stem}_comment"] = "\n".join(remarks)
                except (KeyError, TypeError, AttributeError) as error:
                    cause = "this is not an example as doccano exports it, with an id, a text and a label."
                    raise FileError(f"{file}/{name}", cause, f"line {line}") from error
    if not records:
        raise FileError(file, "a ZIP must be a doccano export, with a .jsonl file for each annotator.")
    return _in_annotator_order(dict(enumerate(records.values(), 1)), file, "example")


def pivoted(table: Table, text: int, label: int) -> Table:
    """From a row for each single label, as in our own export of that name, to a row for each sentence."""
    who, key = table.find(WHO_COLUMNS), table.find(["item", "id"])
    own = {suffix: table.find([suffix[1:]]) for suffix in ("_sarcasm", "_comment")} | {"": label}
    shared = [column for column in range(table.width) if column not in (who, *own.values())]
    records: dict[tuple[str, str], tuple[int, dict[str, Any]]] = {}
    for row, (cells, item, author) in enumerate(zip(table.rows, table.cells(key), table.cells(who), strict=True)):
        first = (table.places[row], {table.title(column): cells[column] for column in shared})
        record = records.setdefault((item, cells[text]), first)[1]
        title = author if author.startswith(COLUMN_PREFIX.strip()) else f"{COLUMN_PREFIX}{author}"
        if cells[label] and (not author or record.get(title, cells[label]) != cells[label]):
            raise table.error(row, "each label needs its annotator, who can give a sentence only one.", who)
        if cells[label]:
            record |= {title + suffix: cells[column] for suffix, column in own.items() if column is not None}
    return _in_annotator_order(dict(records.values()), table.file, table.place_noun)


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
