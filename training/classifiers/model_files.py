"""A model's files for other programs. The card is written when they are asked for, so that it is up to date."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from django.template.loader import render_to_string

from parlascope.ui.downloads import zipped_folder
from training.models import Classifier

CARD_FILE = "README.md"


def model_card(classifier: Classifier) -> str:
    context = {
        "classifier": classifier,
        "evaluation": classifier.own_evaluation,
        "example": classifier.backend.example(classifier.path).strip(),
    }
    return render_to_string("training/model_card.md", context)


def model_archive(classifier: Classifier) -> Iterator[bytes]:
    return zipped_folder(classifier.path, {CARD_FILE: model_card(classifier)})


def copy_model(classifier: Classifier, folder: Path) -> None:
    shutil.copytree(classifier.path, folder, dirs_exist_ok=True)
    (folder / CARD_FILE).write_text(model_card(classifier), encoding="utf-8")
