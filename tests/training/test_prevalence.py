import numpy as np
import pytest

from benchmarks.coverage import simulate
from tests.support import LEXICON, import_corpus, invented_file
from training.methods.prevalence import LabelledSample, class_shares


def test_the_correction_is_the_weighted_mean_of_label_minus_answer():
    checked = LabelledSample(
        labels=np.array([0, 0, 1, 1]), answers=np.array([0, 1, 1, 1]), weights=np.array([1.0, 2, 3, 4])
    )
    shares = class_shares(np.array([300, 700]), 1000, checked)
    assert [(share.raw, share.corrected) for share in shares] == [(0.3, 0.5), pytest.approx((0.7, 0.5))]


def test_a_sample_without_errors_claims_no_certainty_and_a_random_share_widens_the_interval():
    labels = np.arange(100) % 2
    whole, part = (
        class_shares(np.array([50, 50]), size, LabelledSample(labels, labels, np.ones(100)))[0] for size in (100, 10**6)
    )
    assert part.low < 0.41 < whole.low < 0.49


def test_corrected_intervals_cover_the_truth_where_raw_ones_do_not(db, tmp_path):
    corpus = import_corpus("Large", invented_file(tmp_path, {1990: (250_000, 0.5)}), language="en")
    found = simulate(corpus.current.store, LEXICON["test lexicon"].seeds, size=1300, studies=150)
    for design in found.values():
        assert 0.93 <= np.mean(design["corrected"]) <= 0.97
        assert design["raw"] == [0, 0, 0]
