import pytest

from annotation.datasets import freeze
from tests.support import draw_study, label_by_stratum, run
from training.classifiers import order_training
from training.models import Classifier
from training.predicting import predictor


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
