"""The demo's classifier, and the demo corpus scored by it."""

from annotation.demo import demo_study
from annotation.exports.datasets import freeze
from parlascope.corpus.demo import demo_corpus
from parlascope.demo import DemoStep
from training.classifiers.services import order_training
from training.methods.task import FASTTEXT
from training.models import Classifier
from training.scores import services

NAME = "Demo fastText"
PERCENT_SCORED = 20


def load(step: DemoStep) -> None:
    if not Classifier.objects.filter(name=NAME, dataset__study=demo_study()).exists():
        step.run(order_training(NAME, freeze(demo_study()), FASTTEXT))
    classifier = Classifier.objects.get(name=NAME)
    scored = classifier.scorings.first()
    scored = scored or services.Request(classifier, demo_corpus(), percent=PERCENT_SCORED).begin(None, step.owner)
    if not scored.is_complete:
        step.run(services.order_scoring(scored))
