import polars as pl
import pytest

from annotation.exports.datasets import freeze
from tests.support import draw_study, label_by_stratum, run
from training.classifiers.predictions import predictor
from training.classifiers.services import order_training
from training.models import Classifier, ScoredCorpus
from training.scores import services, trends


def train(dataset, base, name="M", **options):
    run(order_training(name, dataset, str(base), **options))
    return Classifier.objects.get(name=name)


@pytest.fixture
def dataset(cast, corpus):
    """Every annotator follows the stratum."""
    study = draw_study(corpus, cast.lead, size=300)
    label_by_stratum()
    return freeze(study)


@pytest.fixture(autouse=True)
def stop_predictor():
    yield
    predictor.stop()


@pytest.fixture
def classifier(dataset):
    return train(dataset, "fasttext", epochs=10)


def score(classifier, corpus, *choices, **options):
    scored = services.Request(classifier, corpus, *choices, **options).begin(None, None)
    run(services.order_scoring(scored))
    return ScoredCorpus.objects.get(pk=scored.pk)


def rows_of(scored):
    return pl.concat(trends.sentence_rows(scored))
