"""Split speeches into sentences and words, and write them as one part of the store."""

import hashlib

import numpy as np
import polars as pl

from parlascope.corpus.readers.speech import Speech
from parlascope.corpus.store import SPEECH_SCHEMA, Part
from parlascope.text.compounds import completions
from parlascope.text.interjections import without_interjections
from parlascope.text.sentences import split_sentences
from parlascope.text.spelling import fold, tidy
from parlascope.text.words import lemma_of, words_of

# Small row groups let a page of search results, or one speech, be read without the rest of the part.
SENTENCES_PER_ROW_GROUP = 16_384
_SPEECH_FIELDS = SPEECH_SCHEMA.names()[2:]
_NOTE_SCHEMA = pl.Schema({"row": pl.UInt32(), "form": pl.String(), "full_form": pl.String(), "lemma": pl.String()})


class PartWriter:
    """Collects whole speeches, so that a sentence's neighbours are always in its own part."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.texts: list[str] = []
        self._speeches: list[tuple[object, ...]] = []
        self._speech_of_text: list[int] = []
        self._given_lemmas: dict[int, dict[str, str]] = {}

    def add(self, source: str, speech: Speech) -> bool:
        """False for a speech without a word of its own."""
        start = len(self.texts)
        paragraphs = (tidy(without_interjections(paragraph)) for paragraph in speech.paragraphs)
        self.texts += filter(_has_word, split_sentences(paragraphs, self.language))
        for sentence in speech.sentences:
            if _has_word(text := tidy(without_interjections(sentence.text))):
                self._given_lemmas[len(self.texts)] = sentence.lemmas
                self.texts.append(text)
        self._speech_of_text += [len(self._speeches)] * (len(self.texts) - start)
        self._speeches.append((source, speech.id, *(getattr(speech, name) for name in _SPEECH_FIELDS)))
        return len(self.texts) > start

    def write(self, part: Part) -> bool:
        if not self.texts:
            return False
        texts = pl.Series("sentence", self.texts)
        words = words_of(texts)
        pl.DataFrame(self._speeches, SPEECH_SCHEMA, orient="row")[self._speech_of_text].with_columns(
            texts,
            position=pl.int_range(1, pl.len() + 1, dtype=pl.UInt32).over("source", "speech"),
            words=words.list.len(),
            text_hash=pl.Series([text_hash(text) for text in self.texts], dtype=pl.UInt64),
        ).write_parquet(part.sentences_path, row_group_size=SENTENCES_PER_ROW_GROUP)

        running = words.to_frame("form").with_row_index("row").explode("form")
        running = running.join(self._notes(), on=["row", "form"], how="left", maintain_order="left").drop("row")
        distinct = running.group_by(running.columns, maintain_order=True).len("count").with_row_index("token")
        tokens = running.join(distinct, on=running.columns, nulls_equal=True, maintain_order="left")["token"]
        np.save(part.tokens_path, tokens.to_numpy())
        self._lemmatised(distinct).write_parquet(part.vocabulary_path)
        return True

    def _notes(self) -> pl.DataFrame:
        """What holds for a word only in its own sentence: the file's lemma, or the compound that it stands for."""
        notes: dict[tuple[int, str], tuple[str | None, str | None]] = {
            (row, form): (None, lemma) for row, lemmas in self._given_lemmas.items() for form, lemma in lemmas.items()
        }
        if self.language == "de":
            for row, text in enumerate(self.texts):
                notes |= {(row, form): (full_form, None) for form, full_form in completions(text).items()}
        return pl.DataFrame([(*word, *note) for word, note in notes.items()], _NOTE_SCHEMA, orient="row")

    def _lemmatised(self, distinct: pl.DataFrame) -> pl.DataFrame:
        vocabulary = distinct.with_columns(
            pl.col("full_form").fill_null(pl.col("form")), pl.col("count").cast(pl.Int64)
        )
        lemmas = [
            given or lemma_of(word, self.language) for word, given in vocabulary.select("full_form", "lemma").rows()
        ]
        return vocabulary.with_columns(
            lemma=pl.Series(lemmas),
            folded_form=pl.Series([fold(form) for form in vocabulary["form"].to_list()]),
            folded_lemma=pl.Series([fold(lemma) for lemma in lemmas]),
        )


def text_hash(text: str) -> int:
    """Stable across versions, unlike the hash of Polars, so that a seed keeps giving the same sample."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))
