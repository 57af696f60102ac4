"""ParlaMint's text and CoNLL-U forms, whose speakers stand in a -meta.tsv beside them."""

import io
import re
from collections.abc import Iterator
from typing import Any

from parlascope.corpus.readers.source import Reading, Source
from parlascope.corpus.readers.speech import AnnotatedSentence, Speech
from parlascope.corpus.readers.speech_table import CHAIR_ROLE, speech_fields
from parlascope.errors import FileError
from parlascope.tables.readers import read_table, read_text
from parlascope.text.spelling import fold

CONLLU_FIELDS = 10
# The roles are in the parliament's language, except in -meta-en.tsv. One that we cannot read stays unknown.
OTHER_ROLE = re.compile(r"regular|guest|redovni|gost|navadni|regulär|gast")


def parliament_of(identifier: str) -> str | None:
    match = re.match(r"ParlaMint-([A-Z]{2}(?:-[A-Z]{2})?)(?![A-Z])", identifier)
    return match and match[1]


def read_parlamint_text(source: Source, reading: Reading) -> Iterator[Speech]:
    metadata = _metadata(source)
    for number, line in _lines(source, reading):
        speech_id, tab, text = line.partition("\t")
        if " " in speech_id.strip() or "\t" in text or (not tab and re.search("[;,]", line)):
            raise FileError(source.file, "expected a speech's id, a tab and its text.", f"line {number}")
        if line:
            yield Speech(
                speech_id.strip(), [text], **metadata.get(speech_id.strip(), {"parliament": parliament_of(speech_id)})
            )


def read_conllu(source: Source, reading: Reading) -> Iterator[Speech]:
    metadata = _metadata(source)
    speech = None
    for count, (comments, sentence) in enumerate(_conllu_sentences(source, reading), 1):
        if speech is None or "newdoc id" in comments or "newdoc" in comments:
            if speech:
                yield speech
            speech_id = comments.get("newdoc id") or str(count)
            speech = Speech(speech_id, **metadata.get(speech_id, {"parliament": parliament_of(speech_id)}))
        speech.sentences.append(sentence)
    if speech:
        yield speech


def _conllu_sentences(source: Source, reading: Reading) -> Iterator[tuple[dict[str, str], AnnotatedSentence]]:
    comments: dict[str, str] = {}
    lemmas: dict[str, str] = {}
    spaced: list[str] = []
    contraction_end = 0
    for number, line in [*_lines(source, reading), (0, "")]:
        if line.startswith("#"):
            name, _, value = line[1:].partition("=")
            comments[name.strip()] = value.strip()
        elif line:
            fields = line.split("\t")
            place = re.fullmatch(r"(\d+)(?:([-.])(\d+))?", fields[0])
            if len(fields) != CONLLU_FIELDS or not place:
                raise FileError(
                    source.file, "a word needs its number and nine more fields, with tabs.", f"line {number}"
                )
            if place[2] != "." and int(place[1]) > contraction_end:
                contraction_end = int(place[3] or 0)
                spaced.append(fields[1] if "SpaceAfter=No" in fields[9] else f"{fields[1]} ")
                if fields[2] != "_":
                    lemmas[fields[1]] = fields[2]
        elif spaced:
            yield comments, AnnotatedSentence(comments.get("text") or "".join(spaced), lemmas)
            comments, lemmas, spaced, contraction_end = {}, {}, [], 0


def _lines(source: Source, reading: Reading) -> Iterator[tuple[int, str]]:
    text, source.notes["encoding"] = read_text(source.path, source.file, reading.encoding)
    return enumerate((line.strip() for line in io.StringIO(text, newline=None)), 1)


def _metadata(source: Source) -> dict[str, dict[str, Any]]:
    """Each speech's fields by its id. The English file comes last, and so has the last word."""
    metadata: dict[str, dict[str, Any]] = {}
    for companion in sorted(source.metadata, key=lambda companion: "-meta-en" in companion.path.name):
        table = read_table(companion.path, ["ID"], companion.file)
        roles = table.parse(table.find(["Speaker_role"]), _is_chair)
        fields: dict[str, list[Any]] = speech_fields(table) | {"is_chair": roles}
        for row, speech_id in enumerate(table.cells(table.column("ID"))):
            metadata[speech_id] = {name: values[row] for name, values in fields.items()}
            metadata[speech_id]["parliament"] = parliament_of(speech_id)
    return metadata


def _is_chair(role: str) -> bool | None:
    return True if CHAIR_ROLE.fullmatch(fold(role)) else False if OTHER_ROLE.fullmatch(fold(role)) else None
