"""Deterministic word vectors: PPMI with the commonest words as contexts, and its truncated SVD."""

import numpy as np
from scipy import linalg, sparse

from biasapp.arrays import Floats
from biasapp.parameters import COUNT_VECTORS
from biasapp.vectors.cooccurrence import ppmi

ROWS_PER_BLOCK = 8192
# Below this share of the largest, an eigenvalue is the rounding error of 32-bit sums.
MIN_EIGENVALUE = 1e-6


def count_vectors(counts: sparse.csr_array) -> Floats:
    """U·√Σ, with a row for each word of `counts`, whose commonest words come first.

    Few contexts allow an exact SVD, from the eigenvectors of a small dense matrix. A randomised SVD over all
    contexts takes longer, and its error is as large as the difference between two word2vec seeds.
    """
    weights = ppmi(counts, COUNT_VECTORS["contexts"]).astype(np.float32)
    words, contexts = weights.shape
    products = np.zeros((contexts, contexts))
    for start in range(0, words, ROWS_PER_BLOCK):
        block = weights[start : start + ROWS_PER_BLOCK].toarray()
        products += block.T @ block
    wanted = (max(contexts - COUNT_VECTORS["dimensions"], 0), contexts - 1)
    values, directions = linalg.eigh(products, subset_by_index=wanted, overwrite_a=True)
    is_real = values > MIN_EIGENVALUE * values[-1]
    projection = np.zeros((contexts, COUNT_VECTORS["dimensions"]), np.float32)
    projection[:, : is_real.sum()] = (directions[:, is_real] / values[is_real] ** 0.25)[:, ::-1]
    return weights @ projection
