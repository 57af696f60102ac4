"""Word vectors for a model to start from: a user's file, or learnt from corpora."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from annotation.methods.random_order import seeded_keys
from parlascope.corpus.store import Store
from parlascope.errors import UserError
from parlascope.text.spelling import fold
from training.methods.metrics import Array

# Published files list millions of words, the most frequent first. The rest would cost gigabytes and add little.
MAX_WORDS = 200_000
# A word's vector is averaged with those of its character n-grams, which start near 0 and would outweigh a short vector.
LENGTH = 15
MIN_CORPUS_WORDS, MAX_CORPUS_WORDS = 10_000, 5_000_000
# A small corpus is read more often, up to this many words in all.
WORDS_TO_READ, MAX_EPOCHS = 12_000_000, 15
SKIP_GRAM = {"sg": 1, "vector_size": 100, "window": 12, "min_n": 4, "max_n": 6, "sample": 1e-4, "alpha": 0.05}
# An underscore stands alone, so no word of a sentence can be mistaken for a fastText label.
_TOKEN = re.compile(r"[^\W_]+|[^\s\0]")


def as_line(text: str) -> str:
    """A text in lower case and Latin script, with punctuation set apart."""
    return " ".join(_TOKEN.findall(fold(text)))


def dimensions_of(path: Path) -> int:
    with path.open("rb") as file:
        return int(file.readline().split()[1])


def vector_lines(words: Sequence[str], vectors: Array) -> Iterator[bytes]:
    """A .vec file with the words spelt as `as_line` spells them, and the vectors centred and of one length."""
    place_of: dict[str, int] = {}
    for place, word in enumerate(map(as_line, words)):
        if word and " " not in word:
            place_of.setdefault(word, place)
    centred = vectors[list(place_of.values())] - vectors.mean(axis=0)
    scaled = centred * LENGTH / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    yield f"{len(scaled)} {scaled.shape[1]}\n".encode()
    table = pl.from_numpy(scaled).insert_column(0, pl.Series("word", list(place_of), pl.String))
    for rows in table.iter_slices():
        yield rows.write_csv(separator=" ", include_header=False, quote_style="never", float_precision=3).encode()


def learn_vectors(stores: list[Store], work: Path, report: Callable[[float], None]) -> tuple[list[str], Array]:
    """Skip-gram with character n-grams, on one thread so that the same corpora give the same vectors."""
    from gensim.models import FastText
    from gensim.models.callbacks import CallbackAny2Vec

    words = sum(store.sentences().select(pl.col("words").cast(pl.Int64).sum()).collect().item() for store in stores)
    if words < MIN_CORPUS_WORDS:
        raise UserError(f"Learning vectors needs {MIN_CORPUS_WORDS:,} words or more, and there are {words:,}.")
    share = min(1, MAX_CORPUS_WORDS / words)
    parts = (part for store in stores for part in store.frames(["sentence", "text_hash"]))
    keyed = (part.select("sentence", key=seeded_keys(part["text_hash"], "vectors") / 2**64) for part in parts)
    sentences = pl.concat(part.filter(pl.col("key") <= share) for part in keyed).unique().sort("key")["sentence"]
    text = work / "text.txt"
    text.write_text("".join(as_line(sentence) + "\n" for sentence in sentences), encoding="utf-8")
    epochs = min(MAX_EPOCHS, round(WORDS_TO_READ / (words * share)))

    class Reporter(CallbackAny2Vec):
        finished = 0

        def on_epoch_end(self, model: Any) -> None:
            self.finished += 1
            report(self.finished / epochs)

    options = {"min_count": 1, "max_final_vocab": MAX_WORDS, "bucket": 400_000, "workers": 1, "epochs": epochs}
    learnt = FastText(corpus_file=str(text), callbacks=[Reporter()], **SKIP_GRAM, **options).wv
    return learnt.index_to_key, learnt.vectors
