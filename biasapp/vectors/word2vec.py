"""The paper's word vectors."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from biasapp.arrays import Floats, Integers
from biasapp.parameters import WORD2VEC


def train_word2vec(
    chunks: Iterable[tuple[Integers, Integers]],
    counts: Integers,
    seed: int,
    scratch: Path,
    report: Callable[[float], None],
) -> Floats:
    """A row for each of `counts`. The chunks are as `count_pairs` takes them.

    With one thread a seed always gives the same vectors, so several models run side by side instead.
    """
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    epochs = iter(range(1, WORD2VEC["epochs"] + 1))

    class Progress(CallbackAny2Vec):
        def on_epoch_end(self, model: Any) -> None:
            report(next(epochs) / WORD2VEC["epochs"])

    text = scratch / "sentences.txt"
    _write_lines(chunks, len(counts), text)
    frequencies = {str(row): count for row, count in enumerate(counts.tolist())}
    model = Word2Vec(workers=1, seed=seed, **WORD2VEC)
    model.build_vocab_from_freq(frequencies)
    model.train(corpus_file=str(text), total_words=int(counts.sum()), epochs=model.epochs, callbacks=[Progress()])
    return model.wv[list(frequencies)]


def _write_lines(chunks: Iterable[tuple[Integers, Integers]], size: int, path: Path) -> None:
    """One sentence on each line, which gensim reads fastest. Each word is written as its row number."""
    spelled = pl.Series([f"{row}{end}" for row in range(size) for end in " \n"])
    with path.open("wb") as file:
        for tokens, sentences in chunks:
            is_kept = tokens >= 0
            is_last = np.diff(sentences[is_kept], append=-1) != 0
            file.write(spelled.gather(2 * tokens[is_kept] + is_last).str.join().item().encode())
