"""How often words occur together, and their positive pointwise mutual information."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from biasapp.arrays import Integers
from biasapp.parameters import WINDOW

# Larger batches are faster, since each is added to the whole matrix, but they need more memory.
PAIRS_PER_BATCH = 24_000_000


def count_pairs(chunks: Iterable[tuple[Integers, Integers]], size: int) -> sparse.csr_array:
    """How often two words occur within the window in one sentence, counted from both sides.

    A chunk is tokens and their sentences' numbers. A negative token is too rare, and is removed first.
    """
    forward = sparse.csr_array((size, size), dtype=np.int32)
    for codes in _batches(chunks, size):
        codes.sort()
        starts = np.flatnonzero(np.concatenate([[True], codes[1:] != codes[:-1]]))
        rows, columns = (side.astype(np.int32) for side in np.divmod(codes[starts], size))
        counts = np.diff(starts, append=len(codes)).astype(np.int32)
        forward += sparse.csr_array((counts, (rows, columns)), shape=(size, size))
    return (forward + forward.T).tocsr()


def _batches(chunks: Iterable[tuple[Integers, Integers]], size: int) -> Iterator[Integers]:
    """Each pair as one number, in the narrowest type that holds it, since sorting those is most of the work."""
    code_type: Any = np.uint32 if size < 2**16 else np.uint64
    batch: list[Integers] = []
    for all_tokens, all_sentences in chunks:
        is_kept = all_tokens >= 0
        tokens, sentences = all_tokens[is_kept].astype(code_type), all_sentences[is_kept]
        for distance in range(1, WINDOW + 1):
            codes = tokens[:-distance] * code_type(size) + tokens[distance:]
            batch.append(codes[sentences[:-distance] == sentences[distance:]])
        if sum(map(len, batch)) >= PAIRS_PER_BATCH:
            full, batch = np.concatenate(batch), []
            yield full
    if any(map(len, batch)):
        yield np.concatenate(batch)


def ppmi(counts: sparse.csr_array, contexts: int | None = None) -> sparse.csr_array:
    """For all words, or only in the first `contexts` columns. The marginals are always those of all words."""
    totals = counts.sum(axis=1, dtype=np.int64).astype(np.float64)
    weights = (counts if contexts is None else counts[:, :contexts]).astype(np.float64)
    weights.data *= totals.sum()
    weights.data /= np.repeat(totals, np.diff(weights.indptr))
    weights.data /= totals[weights.indices]
    np.log(np.maximum(weights.data, 1, out=weights.data), out=weights.data)
    weights.eliminate_zeros()
    return weights
