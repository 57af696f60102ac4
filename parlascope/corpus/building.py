"""Turn source files into parts of the store: sentences, tokens and lemmas."""

import hashlib
import multiprocessing
import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from parlascope.corpus.readers.catalogue import Format, Source, read_speeches
from parlascope.corpus.readers.parlamint_people import People
from parlascope.corpus.readers.speech import Speech
from parlascope.corpus.store import SPEECH_SCHEMA, Part
from parlascope.text.interjections import without_interjections
from parlascope.text.sentences import split_sentences
from parlascope.text.spelling import fold, tidy
from parlascope.text.words import lemma_of, words_of

BYTES_A_BATCH = 12 * 2**20
SENTENCES_A_PART = 100_000
# Each process holds a dictionary of lemmas and a part, so many of them would need much memory.
MAX_PROCESSES = 4


@dataclass(frozen=True)
class BuildSettings:
    folder: Path
    language: str
    people: People
    parliament: str | None  # overrides what the files say
    default_parliament: str


@dataclass
class Built:
    parts: list[str] = field(default_factory=list)
    # Speeches are counted as the files have them, with those that hold nothing but a remark of the record.
    counts: Counter[str] = field(default_factory=Counter)


def build_parts(sources: list[Source], settings: BuildSettings, report: Callable[[float], None]) -> Built:
    batches = _batches([source for source in sources if source.format != Format.PEOPLE])
    built = Built()
    for done, batch in enumerate(_build_all(batches, settings), 1):
        built.parts += batch.parts
        built.counts.update(batch.counts)
        report(done / len(batches))
    return built


def _batches(sources: list[Source]) -> list[list[Source]]:
    batches: list[list[Source]] = []
    size = BYTES_A_BATCH
    for source in sources:
        if size >= BYTES_A_BATCH:
            batches.append([])
            size = 0
        batches[-1].append(source)
        size += source.path.stat().st_size
    return batches


def _build_all(batches: list[list[Source]], settings: BuildSettings) -> Iterator[Built]:
    processes = min(len(batches), os.cpu_count() or 1, MAX_PROCESSES)
    arguments = (range(len(batches)), batches, [settings] * len(batches))
    if processes == 1:
        yield from map(_build_batch, *arguments)
        return
    # Forking a process in which Polars has threads can deadlock.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"))
    try:
        yield from pool.map(_build_batch, *arguments)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # a broken file is reported without waiting


def _build_batch(number: int, sources: list[Source], settings: BuildSettings) -> Built:
    built = Built()
    writer = _PartWriter(settings.language)

    def flush() -> None:
        name = f"{number:05}-{len(built.parts):04}"
        if writer.write(Part(settings.folder / name)):
            built.parts.append(name)

    for source in sources:
        seen: Counter[str] = Counter()
        for speech in read_speeches(source, settings.language, settings.people):
            seen[speech.id] += 1
            if seen[speech.id] > 1:  # sentence ids must be unique even where a file's own are not
                speech.id = f"{speech.id}~{seen[speech.id]}"
            speech.parliament = settings.parliament or speech.parliament or settings.default_parliament
            built.counts.update(
                speeches=1,
                chair_speeches=int(bool(speech.is_chair)),
                speeches_without_text=int(not writer.add(source.name, speech)),
                speeches_without_date=int(speech.date is None),
                speeches_without_party=int(speech.party is None),
                speeches_without_role=int(speech.is_chair is None),
            )
            if len(writer.texts) >= SENTENCES_A_PART:
                flush()
                writer = _PartWriter(settings.language)
    flush()
    return built


class _PartWriter:
    """Collects whole speeches, so that a sentence's neighbours are always in its own part."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.texts: list[str] = []
        self.speeches: list[tuple[object, ...]] = []
        self.speech_of_text: list[int] = []
        self.given_lemmas: list[tuple[int, str, str]] = []

    def add(self, source: str, speech: Speech) -> bool:
        """False for a speech without a word of its own."""
        start = len(self.texts)
        paragraphs = (tidy(without_interjections(paragraph)) for paragraph in speech.paragraphs)
        self.texts += filter(_has_word, split_sentences(paragraphs, self.language))
        for sentence in speech.sentences:
            if _has_word(text := tidy(without_interjections(sentence.text))):
                self.given_lemmas += [(len(self.texts), *pair) for pair in sentence.lemmas.items()]
                self.texts.append(text)
        self.speech_of_text += [len(self.speeches)] * (len(self.texts) - start)
        self.speeches.append((source, speech.id, *(getattr(speech, name) for name in SPEECH_SCHEMA.names()[2:])))
        return len(self.texts) > start

    def write(self, part: Part) -> bool:
        if not self.texts:
            return False
        texts = pl.Series("sentence", self.texts)
        words = words_of(texts)
        vocabulary, tokens = self._encode(words)
        pl.DataFrame(self.speeches, SPEECH_SCHEMA, orient="row")[self.speech_of_text].with_columns(
            texts,
            position=pl.int_range(1, pl.len() + 1, dtype=pl.UInt32).over("source", "speech"),
            words=words.list.len(),
            text_hash=pl.Series([text_hash(text) for text in self.texts], dtype=pl.UInt64),
            tokens=tokens,
        ).write_parquet(part.sentences_path)
        vocabulary.write_parquet(part.vocabulary_path)
        return True

    def _encode(self, words: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
        """The part's distinct words with their lemmas, and each sentence as numbers of those."""
        schema = pl.Schema({"row": pl.UInt32(), "form": pl.String(), "given": pl.String()})
        given = pl.DataFrame(self.given_lemmas, schema, orient="row")
        running = words.to_frame("form").with_row_index("row").explode("form")
        running = running.join(given, on=["row", "form"], how="left", maintain_order="left")
        distinct = running.group_by("form", "given", maintain_order=True).len().with_row_index("token")
        running = running.join(distinct, on=["form", "given"], nulls_equal=True, maintain_order="left")
        forms = distinct["form"].to_list()
        lemmas = [lemma or lemma_of(form, self.language) for form, lemma in zip(forms, distinct["given"], strict=True)]
        vocabulary = pl.DataFrame(
            {"form": forms, "lemma": lemmas, "folded_form": map(fold, forms), "folded_lemma": map(fold, lemmas)}
        ).with_columns(count=distinct["len"].cast(pl.Int64))
        return vocabulary, running.group_by("row", maintain_order=True).agg("token")["token"]


def text_hash(text: str) -> int:
    """Stable across versions, unlike the hash of Polars, so that a seed keeps giving the same sample."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))
