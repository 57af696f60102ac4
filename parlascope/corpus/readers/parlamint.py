"""ParlaMint TEI, plain or linguistically annotated."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache

from parlascope.corpus.readers.parlamint_text import parliament_of
from parlascope.corpus.readers.source import Reading, Source
from parlascope.corpus.readers.speech import AnnotatedSentence, Speech
from parlascope.corpus.readers.xml import (
    XML_ID,
    XML_LANG,
    Element,
    date_at,
    local_name,
    parse_xml,
    spoken_text,
    text_of,
)
from parlascope.errors import FileError
from parlascope.text.languages import LANGUAGES, dictionary_of

_ENDS_A_SENTENCE = re.compile(r"[.!?:]\W*$")


def read_parlamint(source: Source, reading: Reading) -> Iterator[Speech]:
    root, file = parse_xml(source.path, source.file), source.file
    describe = cache(reading.people.including(root).describe)
    number = 0
    for sitting in root.iter("{*}TEI"):
        _check_language(sitting, file, reading.language)
        day, parliament = _day(sitting, file), _parliament(sitting)
        for utterance in sitting.iter("{*}u"):
            number += 1
            roles = {role.rpartition("#")[2] for role in utterance.get("ana", "").split()}
            annotated = [_annotated(sentence) for sentence in utterance.iter("{*}s")]
            yield Speech(
                id=utterance.get(XML_ID) or str(number),
                paragraphs=[] if annotated else _paragraphs(utterance),
                sentences=annotated,
                date=day,
                parliament=parliament,
                is_chair="chair" in roles if roles else None,
                **describe(utterance.get("who", "").lstrip("#"), day),
            )


def _paragraphs(utterance: Element) -> list[str]:
    """A page break may part one paragraph into two segments, in the middle of a sentence or a word."""
    paragraphs: list[list[Element]] = []
    goes_on = False
    for child in utterance.iterchildren("{*}seg", "{*}pb"):
        if local_name(child) == "pb":
            goes_on = bool(paragraphs) and not _ENDS_A_SENTENCE.search(spoken_text(paragraphs[-1][-1])[-40:])
        elif goes_on:
            paragraphs[-1].append(child)
            goes_on = False
        else:
            paragraphs.append([child])
    return [spoken_text(*segments) for segments in paragraphs or [[utterance]]]


def _annotated(sentence: Element) -> AnnotatedSentence:
    # A contraction is one <w> with its parts inside it.
    tokens = [token for token in sentence.iter("{*}w", "{*}pc") if local_name(token.getparent()) != "w"]
    forms = [text_of(token) for token in tokens]
    spaced = (form if token.get("join") == "right" else f"{form} " for form, token in zip(forms, tokens, strict=True))
    lemmas = {form: lemma for form, token in zip(forms, tokens, strict=True) if (lemma := token.get("lemma"))}
    return AnnotatedSentence("".join(spaced) if tokens else spoken_text(sentence), lemmas)


def _day(sitting: Element, file: str) -> date | None:
    """A range of days, or a year alone, leaves the date unknown."""
    for element in sitting.findall("{*}teiHeader//{*}setting/{*}date"):
        start = element.get("when") or element.get("from", "")
        if len(start) > len("2019-03") and element.get("to", start)[:10] == start[:10]:
            return date_at(element, start, file)
    return None


def _parliament(sitting: Element) -> str | None:
    # The id comes first because it tells Catalonia (ES-CT) from Spain.
    if parliament := parliament_of(sitting.get(XML_ID, "")):
        return parliament
    country = sitting.find("{*}teiHeader//{*}setting/{*}name[@type='country']")
    return None if country is None else country.get("key")


def _check_language(sitting: Element, file: str, language: str) -> None:
    """The wrong language would give wrong sentences and lemmas without any other sign."""
    declared = sitting.get(XML_LANG, "").partition("-")[0]
    if declared in LANGUAGES and dictionary_of(declared) != dictionary_of(language):
        cause = f"the file says that it is in {LANGUAGES[declared]} ({declared}), not {LANGUAGES[language]}."
        raise FileError(file, f"{cause} Import it with that language.", f"line {sitting.sourceline}")
