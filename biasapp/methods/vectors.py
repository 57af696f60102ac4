"""Word vectors: trained on a period, or read from a user's file."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np

from biasapp.methods.weat import Floats
from parlascope.errors import FileError

Vectors = dict[str, Floats]

_FIELD = re.compile(r"[^ \t\n]+")  # fastText has words with other kinds of space in them

# The paper's settings; the rest are gensim's defaults.
WORD2VEC = {"sg": 0, "vector_size": 200, "window": 5, "min_count": 5, "epochs": 5}


def train_vectors(
    text: Path, frequencies: dict[str, int], tokens: int, seed: int, end_epoch: Callable[[], None]
) -> Floats:
    """A row for each word of `frequencies`, in its order.

    With one thread a seed always gives the same vectors, so the cores are shared among models instead.
    """
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Progress(CallbackAny2Vec):
        def on_epoch_end(self, model: Any) -> None:
            end_epoch()

    model = Word2Vec(workers=1, seed=seed, **WORD2VEC)
    model.build_vocab_from_freq(frequencies)
    model.train(corpus_file=str(text), total_words=tokens, epochs=model.epochs, callbacks=[Progress()])
    return model.wv[list(frequencies)]


def read_vectors(path: Path, wanted: Collection[str]) -> Vectors:
    """The wanted words of a word2vec text file or fastText .vec file. The rest is checked and passed over."""
    vectors: Vectors = {}
    size = promised = None
    rows = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            fields = _FIELD.findall(line)
            if size is None and len(fields) == 2 and "".join(fields).isdecimal():
                promised, size = map(int, fields)
            elif fields:
                size = size or len(fields) - 1
                rows += 1
                if len(fields) != size + 1 or not size:
                    cause = f"expected a word and {size or 'its'} numbers, as in word2vec's text format in UTF-8."
                    raise FileError(path.name, cause, f"line {number}")
                if (word := fields[0]) in wanted:
                    vectors.setdefault(word, _numbers(fields[1:], path.name, number))
    if not rows:
        raise FileError(path.name, "the file holds no vectors.")
    if promised and rows < promised:
        raise FileError(path.name, f"the file is cut short: it has {rows:,} of its {promised:,} vectors.")
    return {word: vector for word, vector in vectors.items() if vector.any()}  # a zero has no direction


def _numbers(fields: list[str], file: str, line: int) -> Floats:
    try:
        return np.asarray_chkfinite([float(field) for field in fields])
    except ValueError as error:
        raise FileError(file, "a vector holds something other than finite numbers.", f"line {line}") from error
