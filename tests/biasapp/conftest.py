import pytest

from biasapp import parameters
from tests.support import import_corpus, invented_file


@pytest.fixture
def small_vectors(monkeypatch):
    """The invented parliament has so few words that a small period is enough for vectors."""
    monkeypatch.setattr(parameters, "MIN_TOKENS_FOR_VECTORS", 15_000)


@pytest.fixture
def corpus(db, tmp_path):
    """Just large enough for every view to have a score."""
    return import_corpus("Small", invented_file(tmp_path, {1990: (70_000, 0.5), 2000: (70_000, 0.0)}), language="en")
