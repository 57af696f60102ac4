"""The demo's classifier."""

from annotation.datasets import freeze
from annotation.demo import demo_study
from parlascope.demo import DemoStep
from training.methods.task import FASTTEXT
from training.models import Classifier
from training.services import order_training

NAME = "Demo fastText"


def load(step: DemoStep) -> None:
    if not Classifier.objects.filter(name=NAME).exists():
        step.run(order_training(NAME, freeze(demo_study()), FASTTEXT))
