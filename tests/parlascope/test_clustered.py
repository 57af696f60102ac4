import numpy as np
import polars as pl
import pytest

from parlascope.corpus.intervals import clustered_difference, clustered_means, speech_totals


def speeches(chance, count, group=0):
    """Sentences whose true mean is 0, in speeches of very different lengths and moods."""
    speech = np.repeat(np.arange(count), chance.geometric(0.08, count))
    value = chance.normal(0, 0.3, count)[speech] + chance.normal(0, 0.4, len(speech))
    return pl.DataFrame({"speech": speech, "value": value}).with_columns(source=pl.lit("f"), group=group)


def means(sentences):
    return clustered_means(speech_totals(sentences, pl.col("value"), ["group"]), ["group"])


def test_speeches_of_one_sentence_give_the_textbook_interval():
    values = pl.DataFrame({"speech": range(5), "value": [1.0, 2, 3, 4, 10], "source": "f", "group": 0})
    assert means(values).row(0) == pytest.approx((0, 4, -0.38995, 8.38995, 5, 5), abs=1e-5)
    assert means(values.head(4)).row(0) == (0, 2.5, None, None, 4, 4)
    assert means(values.with_columns(value=0)).row(0) == (0, 0, None, None, 5, 5)


def test_intervals_cover_the_truth_although_a_speech_has_one_mood():
    chance = np.random.default_rng(1)
    found = means(pl.concat(speeches(chance, 40, group) for group in range(1000)))
    assert 0.93 <= ((found["low"] < 0) & (found["high"] > 0)).mean() <= 0.97


def test_a_difference_within_the_same_speeches_is_free_of_their_moods():
    first = speeches(np.random.default_rng(2), 40)
    found = clustered_difference(first.with_columns(pl.col("value") + 0.25), first, "value")
    assert (found.value, found.low, found.high, found.p) == pytest.approx((0.25, 0.25, 0.25, 0))
    assert clustered_difference(first.filter(pl.col("speech") < 4), first, "value") is None
