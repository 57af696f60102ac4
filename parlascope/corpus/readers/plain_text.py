"""Text with no speakers or dates. Each block between empty lines counts as a speech."""

import re
from collections.abc import Iterator

from parlascope.corpus.readers.source import Reading, Source
from parlascope.corpus.readers.speech import Speech
from parlascope.tables.readers import read_text
from parlascope.text.line_breaks import is_wrapped, join_lines, unstick

# A file without empty lines is cut into pieces, since a speech must fit on a page and in one part of the store.
MAX_PARAGRAPHS_PER_SPEECH = 200


def read_plain_text(source: Source, reading: Reading) -> Iterator[Speech]:
    text, source.notes["encoding"] = read_text(source.path, source.file, reading.encoding)
    lines = [line.strip() for line in text.splitlines()]
    wrapped = is_wrapped([line for line in lines if line])
    number = 0
    for block in re.split(r"\n{2,}", "\n".join(lines).strip()):
        paragraphs = block.split("\n")
        if wrapped:
            paragraphs = [unstick(join_lines(paragraphs)) if reading.language == "de" else join_lines(paragraphs)]
        for start in range(0, len(paragraphs), MAX_PARAGRAPHS_PER_SPEECH):
            number += 1
            yield Speech(str(number), paragraphs[start : start + MAX_PARAGRAPHS_PER_SPEECH])
