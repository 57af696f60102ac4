"""ParlaMint TEI, plain or linguistically annotated."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache

from parlascope.corpus.readers.parlamint_people import People
from parlascope.corpus.readers.speech import AnnotatedSentence, Speech
from parlascope.corpus.readers.xml import XML_ID, XML_LANG, Element, local_name, text_of
from parlascope.errors import FileError
from parlascope.tables.dates import parse_date
from parlascope.text.interjections import CUT
from parlascope.text.languages import LANGUAGES, dictionary_of

NOT_SPOKEN = {"note", "vocal", "kinesic", "incident", "gap", "desc", "head", "stage"}
BREAKS = {"pb", "lb", "cb"}


def read_parlamint(root: Element, file: str, language: str, people: People) -> Iterator[Speech]:
    describe = cache(people.including(root).describe)
    number = 0
    for sitting in root.iter("{*}TEI"):
        _check_language(sitting, file, language)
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


def spoken_text(element: Element) -> str:
    """Notes and applause sit inside a paragraph, and the speech goes on in their tails."""
    pieces = [element.text or ""]
    for child in element:
        name = local_name(child)
        if name in NOT_SPOKEN or (name in BREAKS and child.get("break") != "no"):
            pieces.append(CUT)
        else:
            pieces.append(spoken_text(child))
        pieces.append(child.tail or "")
    return "".join(pieces)


def _paragraphs(utterance: Element) -> list[str]:
    return [spoken_text(segment) for segment in utterance.findall("{*}seg") or [utterance]]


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
            try:
                return parse_date(start)
            except ValueError as error:
                raise FileError(file, str(error), f"line {element.sourceline}") from error
    return None


def _parliament(sitting: Element) -> str | None:
    # The id comes first because it tells Catalonia (ES-CT) from Spain.
    if match := re.match(r"ParlaMint-([A-Z]{2}(?:-[A-Z]{2})?)(?![A-Z])", sitting.get(XML_ID, "")):
        return match[1]
    country = sitting.find("{*}teiHeader//{*}setting/{*}name[@type='country']")
    return None if country is None else country.get("key")


def _check_language(sitting: Element, file: str, language: str) -> None:
    """The wrong language would give wrong sentences and lemmas without any other sign."""
    declared = sitting.get(XML_LANG, "").partition("-")[0]
    if declared in LANGUAGES and dictionary_of(declared) != dictionary_of(language):
        cause = f"the file says that it is in {LANGUAGES[declared]} ({declared}), not {LANGUAGES[language]}."
        raise FileError(file, f"{cause} Import it with that language.", f"line {sitting.sourceline}")
