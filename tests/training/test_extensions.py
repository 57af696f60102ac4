"""A new backend is one module, and a new grouping for trends is one edit."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests.support import work_through
from tests.training.conftest import rows_of, score
from training.backends import registry
from training.classifiers.model_files import model_card
from training.classifiers.predictions import predict
from training.models import Classifier, Experiment

ROOT = Path(__file__).parents[2]
# It runs in a new process, since the edit must come before the interfaces are imported.
WITH_NEW_GROUPING = """
import sys
import os
import django
os.environ["DJANGO_SETTINGS_MODULE"] = "parlascope.settings"
django.setup()
from training.methods.trend_queries import GROUPINGS, Grouping
GROUPINGS["source"] = Grouping("Speeches by their source", "source")

from django.test import Client
from parlascope.accounts.models import User
from parlascope.cli import main
client = Client(headers={"Host": "localhost"})
client.force_login(User.objects.get(pk=sys.argv[1]))
page = client.get(f"/models/scores/{sys.argv[2]}/?by=source").text
assert "Speeches by their source" in page and 'id="points"' in page
print(client.get(f"/api/scores/{sys.argv[2]}/trend/?by=source").json()["points"][0]["group"])
main(["scores", "trend", sys.argv[3], "--by", "source", "--json"])
"""


@pytest.fixture
def word_counts(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))  # for the process that predicts
    import_module("tests.training.word_count_backend")
    yield
    registry.BACKENDS.pop()


def test_a_new_backend_trains_predicts_scores_and_joins_an_experiment(word_counts, dataset, corpus, client, cast):
    client.force_login(cast.lead)
    assert "Word counts: naive Bayes" in client.get("/models/train/").text
    form = {"name": "New", "source": f"dataset-{dataset.pk}"}
    client.post("/models/train/", form | {"base": "counts", "task": "three"})
    client.post("/models/experiments/new/", form | {"bases": ["counts", "fasttext"], "tasks": "three", "seeds": 1})
    work_through()

    classifier = Classifier.objects.get()
    assert classifier.test["macro_f1"] > 0.6
    assert "Word counts" in client.get(classifier.get_absolute_url()).text
    scored = rows_of(score(classifier, corpus)).head(20)
    assert [row["label"] for row in predict(classifier, list(scored["sentence"]))] == list(scored["label"])
    card = model_card(classifier)
    assert "library_name: numpy" in card
    assert "# from counts.json" in card
    assert set(Experiment.objects.get().tables[0].frame()["Model"]) == {"Word counts", "fastText"}


@pytest.mark.django_db(transaction=True)
def test_a_new_grouping_reaches_the_page_the_api_and_the_command(classifier, corpus, cast):
    scored = score(classifier, corpus)
    program = [sys.executable, "-c", WITH_NEW_GROUPING, str(cast.lead.pk), str(scored.pk), scored.name]
    done = subprocess.run(program, cwd=ROOT, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    from_api, _, from_command = done.stdout.partition("\n")
    assert from_api in set(rows_of(scored)["source"])
    assert f'"group": "{from_api}"' in from_command
