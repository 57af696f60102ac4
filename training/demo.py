"""The demo's classifier, and the demo corpus scored by it."""

from annotation.demo import demo_study
from annotation.exports.datasets import freeze
from parlascope.corpus.demo import demo_corpus
from parlascope.demo import DemoStep
from training.backends.fasttext.backend import FASTTEXT
from training.classifiers.requests import TrainingRequest
from training.classifiers.services import order_training
from training.models import Classifier
from training.scores.plans import ScoringPlan
from training.scores.requests import ScoringRequest
from training.scores.services import order_scoring

NAME = "Demo fastText"
PERCENT_SCORED = 20


def load(step: DemoStep) -> None:
    if not Classifier.objects.filter(name=NAME, dataset__study=demo_study()).exists():
        step.run(order_training(TrainingRequest(name=NAME, base=FASTTEXT), lambda: freeze(demo_study()), None))
    classifier = Classifier.objects.get(name=NAME)
    wanted = ScoringRequest(model=classifier, corpus=demo_corpus(), percent=PERCENT_SCORED)
    scored = classifier.scorings.first() or ScoringPlan(wanted).create_scoring("", step.owner)
    if not scored.is_complete:
        step.run(order_scoring(scored))
