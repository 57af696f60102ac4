"""Read a file of sentences with a label column for each annotator, such as ParlaSent or our own export."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl

from annotation.methods.schemes import MAX_LABEL_LENGTH, SIX_LEVEL, THREE_LEVEL, Scheme
from annotation.readers.peer_exports import (
    ANNOTATOR_COLUMNS,
    doccano_table,
    is_label_studio,
    label_studio_table,
    pivoted,
)
from parlascope.corpus.readers.speech_table import COLUMNS, speech_fields
from parlascope.corpus.store import SPEECH_SCHEMA
from parlascope.errors import FileError, listing
from parlascope.tables.readers import read_table
from parlascope.tables.table import TEXT_COLUMNS, Table, header_key
from parlascope.tables.values import is_missing, parse_flag

MAX_ITEMS = 1_000_000
MAX_ANNOTATORS = 100
FINAL_COLUMNS = ("label", "final_label", "final", "gold", "gold_label", "sentiment")
RECONCILIATION_COLUMNS = ("reconciliation", "reconciliation_hard", "reconciled", "adjudicated")
# Copied as they are, under the first name.
PLAIN_COLUMNS = {
    "round": ("round", "annotation_round"),
    "document_id": COLUMNS["id"],
    "sentence_id": ("sentence_id",),
    "stratum": ("stratum",),
    "before": ("before", "context_before"),
    "after": ("after", "context_after"),
    "source": ("source",),
    "corpus": ("corpus",),
    "purpose": ("purpose",),
}
ANNOTATOR_HEADER = re.compile(r"(?:an+otator|coder|rater)(?!.*(?:sarcasm|comment)|\d*(?:id|(?:user)?name)$).+")
# The suffix must be a separate word, since an annotator may be called David.
ABOUT_AN_ANNOTATOR = re.compile(r"(?i:[\W_](?:(?:uu|user)?id|(?:user|full)?name))$|[a-z](?:I[dD]|Name)$")
# Such a column may be full of labels and still be nobody's own judgement.
DERIVED_HEADER = re.compile(r"predict|model|majority|score|weight|sarcasm|^label(?:six|three|two|labels|groups)$")
LABEL_LIKE = re.compile(r"(?:pos|neg|neu)\w*", re.IGNORECASE)
MAX_CELLS_INSPECTED = 2000
SPLIT_NAMES = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ["dev", "development", "val", "valid", "validation"], "dev"
)
ANSWER_SCHEMA = pl.Schema(
    {"row": pl.UInt32(), "coder": pl.Int64(), "label": pl.String(), "sarcasm": pl.Boolean(), "comment": pl.String()}
)


@dataclass
class LabelledFile:
    scheme: Scheme
    annotators: list[str]  # the columns' titles
    # A row for each sentence, numbered by "row". "final" is a class of the main level, and "final_label" a
    # label, if the file's final column is as fine as that.
    items: pl.DataFrame
    answers: pl.DataFrame
    final_column: str | None
    unused_columns: list[str]
    encoding: str | None


def read_labelled(
    path: Path,
    text_column: str | None = None,
    label_columns: list[str] | None = None,
    scheme: Scheme | None = None,
    sheet: str | None = None,
) -> LabelledFile:
    """Without a scheme, the six-level one is taken, or the three-level one for a file with "Neutral"."""
    named = label_columns or []
    if path.suffix.lower() == ".zip":
        table = doccano_table(path, path.name)
    else:
        table = read_table(path, [*TEXT_COLUMNS, *filter(None, [text_column]), *named], sheet=sheet)
        if is_label_studio(table):
            table = label_studio_table(path, path.name, FINAL_COLUMNS)
        elif len(named) < 2 and table.find(ANNOTATOR_COLUMNS) is not None:
            table, named = _by_sentence(table, text_column, named, scheme)
    if len(table.rows) > MAX_ITEMS:
        raise FileError(table.file, f"a study may have at most {MAX_ITEMS:,} sentences.")
    return _Reader(table, text_column, named, scheme).read()


def _by_sentence(table: Table, text: str | None, named: list[str], scheme: Scheme | None) -> tuple[Table, list[str]]:
    """A table that says in a column who gave each row's label. Returns it with the label columns still to be named."""
    finals = {table.find([name]) for name in FINAL_COLUMNS}
    candidates = sorted({column for column in finals if column is not None} | {*_annotator_columns(table, scheme)})
    chosen = [table.column(named[0])] if named else candidates
    if len(chosen) == 1:
        return pivoted(table, table.text_column(text), chosen[0], candidates), []
    if finals != {None}:
        # As when a file came to Label Studio with labels. Taking those would make everybody agree.
        titles = listing(map(table.title, candidates))
        cause = f"several columns could hold each annotator's label: {titles}."
        raise FileError(table.file, f"{cause} Name the right one as the label column.")
    return table, named


class _Reader:
    def __init__(self, table: Table, text: str | None, named: list[str], scheme: Scheme | None) -> None:
        self.table = table
        self.final = table.find(FINAL_COLUMNS)
        self.reconciliation = table.find(RECONCILIATION_COLUMNS)
        self.annotators = list(dict.fromkeys(map(table.column, named))) or _annotator_columns(table, scheme)
        if self.final is not None and not named and any(table.cells(self.final)):
            # Alone, or beside label2, the column "label" is an annotator's.
            name = header_key(table.title(self.final))
            if all(header_key(table.title(column)).startswith(name) for column in self.annotators):
                self.annotators.insert(0, self.final)
        if self.final in self.annotators:
            self.final = None
        if len(self.annotators) > MAX_ANNOTATORS:
            raise FileError(table.file, f"a study may have at most {MAX_ANNOTATORS} annotators.")
        others = [column for column in range(table.width) if column not in self.annotators]
        self.text = others[0] if not (text or table.header) and len(others) == 1 else table.text_column(text)
        self.scheme = scheme or self._fitting_scheme()

    def read(self) -> LabelledFile:
        table = self.table
        texts = table.texts(self.text)
        if "" in texts:
            raise table.error(texts.index(""), "the sentence is empty.", self.text)
        fields = speech_fields(table)
        reconciled = table.parse(self.reconciliation, self._parse_reconciled)
        final = table.parse(self.final, self._parse_final)
        for row, (label, main) in enumerate(zip(reconciled, final, strict=True)):
            if label and main and self.scheme.reduction(self.scheme.main)[label[0]] != main:
                raise table.error(row, f"the reconciled label {label[0]} contradicts the final label {main}.")
        answers = self._answers()
        # A single sarcasm column beside several annotators is their joint flag.
        sarcasm = table.parse(table.find(["sarcasm"]) if len(self.annotators) > 1 else None, parse_flag)
        is_only_flag = answers["sarcasm"].is_null().all()
        text_columns = {
            "text": texts,
            "final": final,
            "final_label": self._fine_finals(),
            "reconciled_label": [label and label[0] for label in reconciled],
            "split": table.parse(table.find(["split"]), _parse_split),
            **{name: table.ids(table.find(headers)) for name, headers in PLAIN_COLUMNS.items()},
        }
        items = pl.DataFrame(text_columns, dict.fromkeys(text_columns, pl.String)).with_columns(
            *(pl.Series(name, values, SPEECH_SCHEMA[name]) for name, values in fields.items()),
            reconciled_sarcasm=pl.Series(
                [
                    (label[1] or flag) if label else flag if is_only_flag else None
                    for label, flag in zip(reconciled, sarcasm, strict=True)
                ],
                dtype=pl.Boolean,
            ),
        )
        return LabelledFile(
            self.scheme,
            [table.title(column) for column in self.annotators],
            items.with_row_index("row"),
            answers,
            None if self.final is None else table.title(self.final),
            table.unused_columns(),
            table.encoding,
        )

    def _fitting_scheme(self) -> Scheme:
        cells = {cell for column in self.annotators for cell in self.table.cells(column)}
        only_six = any(SIX_LEVEL.recognise(cell) and not THREE_LEVEL.recognise(cell) for cell in cells)
        # A 0 is neutral beside -1, but beside 1 alone it could as well mean negative.
        has_neutral = "neutral" in map(str.casefold, cells) or {"-1", "0"} <= cells
        return THREE_LEVEL if has_neutral and not only_six else SIX_LEVEL

    def _answers(self) -> pl.DataFrame:
        table = self.table
        labels = [table.parse(column, self._parse_label) for column in self.annotators]
        # Only a file that uses the suffix shows that a label without it means "not sarcastic".
        unmarked = False if any(label and label[1] for column in labels for label in set(column)) else None
        answers = []
        for coder, column in enumerate(self.annotators):
            sarcasm_headers = [f"{table.title(column)}_sarcasm", *(["sarcasm"] if len(self.annotators) == 1 else [])]
            flags = table.parse(table.find(sarcasm_headers), parse_flag)
            comments = table.cells(table.find([f"{table.title(column)}_comment"]))
            answers += [
                (row, coder, label[0], label[1] or (unmarked if flag is None else flag), comment)
                for row, (label, flag, comment) in enumerate(zip(labels[coder], flags, comments, strict=True))
                if label
            ]
        return pl.DataFrame(answers, ANSWER_SCHEMA, orient="row")

    def _parse_label(self, cell: str) -> tuple[str, bool] | None:
        return self.scheme.recognise(cell) or (None if is_missing(cell) else self.scheme.parse(cell))

    def _parse_reconciled(self, cell: str) -> tuple[str, bool] | None:
        # ParlaSent writes 0 where there was nothing to reconcile.
        is_nothing = cell in ("0", "0.0") and not any(cell in self.table.cells(column) for column in self.annotators)
        return None if is_nothing else self._parse_label(cell)

    def _fine_finals(self) -> list[str | None]:
        """Negative is both a label and a class, so the column counts as labels only if some cell is no class."""
        classes = {name.casefold() for name in self.scheme.classes(self.scheme.main)}
        cells = {cell.casefold() for cell in set(self.table.cells(self.final)) if self._parse_final(cell)}
        is_fine = not cells <= classes and all(map(self.scheme.recognise, cells))
        return [
            label and label[0] for label in self.table.parse(self.final if is_fine else None, self.scheme.recognise)
        ]

    def _parse_final(self, cell: str) -> str | None:
        for name in self.scheme.classes(self.scheme.main):
            if name.casefold() == cell.casefold():
                return name
        if "disagreement" in cell.casefold() and not self.scheme.recognise(cell):  # a note that there is no final label
            return None
        label = self._parse_label(cell)
        return label and self.scheme.reduction(self.scheme.main)[label[0]]


def _annotator_columns(table: Table, scheme: Scheme | None) -> list[int]:
    """Columns named like annotator1, and any others that are mostly labels."""
    known = [*TEXT_COLUMNS, *FINAL_COLUMNS, *RECONCILIATION_COLUMNS]
    reserved = {header_key(name) for name in known + [name for names in PLAIN_COLUMNS.values() for name in names]}
    schemes = [scheme] if scheme else [SIX_LEVEL, THREE_LEVEL]
    keys = list(map(header_key, table.header)) if table.header else [""] * table.width
    titles = map(table.title, range(table.width))
    are_named = [
        bool(ANNOTATOR_HEADER.fullmatch(key)) and not ABOUT_AN_ANNOTATOR.search(title)
        for key, title in zip(keys, titles, strict=True)
    ]
    # Any flag or counter has 0 and 1. Beside named annotators, one that also has -1 is still a covariate.
    numbers = {"0", "1", "-1", "+1"} if any(are_named) else {"0", "1"}
    found = []
    for column, key in enumerate(keys):
        may_be_labels = key not in reserved and not DERIVED_HEADER.search(key)
        if are_named[column] or (may_be_labels and _holds_labels(table, column, schemes, numbers)):
            found.append(column)
    if table.header and all(re.fullmatch(r"annotator\d+", header_key(table.header[column])) for column in found):
        found.sort(key=lambda column: int(header_key(table.header[column]).removeprefix("annotator")))
    return found


def _holds_labels(table: Table, column: int, schemes: list[Scheme], plain_numbers: set[str]) -> bool:
    """Whether most of a column's cells are labels, or near enough that the user should hear why they are not."""
    cells = Counter(islice((row[column] for row in table.rows if row[column]), MAX_CELLS_INSPECTED))
    short = [cell for cell in cells if len(cell) <= MAX_LABEL_LENGTH + 2]
    labels = {cell for cell in short if LABEL_LIKE.fullmatch(cell) or any(each.recognise(cell) for each in schemes)}
    others = cells.total() - sum(cells[cell] for cell in short if cell in labels or is_missing(cell))
    return bool(labels - plain_numbers) and sum(cells[label] for label in labels) > others


def _parse_split(cell: str) -> str | None:
    if cell.casefold() not in SPLIT_NAMES and not is_missing(cell):
        raise ValueError(f"“{cell[:40]}” is not a split. Use train, dev or test.")
    return SPLIT_NAMES.get(cell.casefold())
