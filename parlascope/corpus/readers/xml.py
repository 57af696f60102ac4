"""XML parsing that reaches neither other files nor the network, and reports a fault with its line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lxml import etree

from parlascope.errors import FileError

Element = Any  # lxml's element class is private

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_SAFE: dict[str, Any] = {
    "resolve_entities": "internal",
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
}


def parse_xml(path: Path, file: str) -> Element:
    with _faults_reported(file), path.open("rb") as stream:
        # Real drafts repeat ids, which libxml2 would refuse if it collected them.
        return etree.parse(stream, etree.XMLParser(collect_ids=False, **_SAFE)).getroot()


def opening_tags(path: Path, file: str) -> Iterator[str]:
    """Tag names from the top of the file, which is read only as far as the caller goes."""
    parser = etree.XMLPullParser(events=["start"], collect_ids=False, **_SAFE)
    with _faults_reported(file), path.open("rb") as stream:
        while chunk := stream.read(2**14):
            parser.feed(chunk)
            yield from (local_name(element) for _, element in parser.read_events())
        parser.close()


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


@contextmanager
def _faults_reported(file: str) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = error.msg.rpartition(", line ")[0] or error.msg
        advice = "The file may be cut short or damaged. Get it again, or leave it out."
        raise FileError(
            file, f"the XML is malformed ({cause}). {advice}", f"line {max(error.lineno or 1, 1)}"
        ) from error
