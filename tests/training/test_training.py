import contextlib
import hashlib

import numpy as np
import pytest

from annotation.datasets import freeze
from parlascope.errors import UserError
from parlascope.jobs import services
from parlascope.jobs.models import Job
from tests.support import import_study, label_all, run, serving, wait_until, write, write_jsonl
from training.methods.metrics import evaluate
from training.models import Classifier
from training.predicting import predict, predictor
from training.services import check_base, order_training


def train(dataset, base, name="M", **options):
    run(order_training(name, dataset, str(base), **options))
    return Classifier.objects.get(name=name)


def probabilities(classifier, texts):
    return np.array([list(row["probabilities"].values()) for row in predict(classifier, texts)])


def test_scores_have_a_known_answer():
    scores = evaluate([0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 0], ["a", "b", "c"])
    assert scores["macro_f1"] == pytest.approx((2 / 3 + 4 / 5 + 0) / 3)
    assert scores["confusion"] == [[2, 1, 0], [0, 2, 0], [1, 0, 0]]


def test_fasttext_learns_and_predicts_what_its_scores_say(dataset):
    classifier, test = train(dataset, "fasttext"), dataset.rows().filter(split="test")
    assert classifier.test["macro_f1"] > 0.7
    labels = [row["label"] for row in predict(classifier, test["sentence"].to_list())]
    assert (test["label"] == labels).mean() == pytest.approx(classifier.test["accuracy"])
    seen = (classifier.path / "seen-texts.csv").read_text()
    assert [hashlib.sha256(text.encode()).hexdigest() in seen for text in dataset.rows()["sentence"]] == [
        split != "test" for split in dataset.rows()["split"]
    ]


def test_fasttext_gives_each_label_its_own_probability_and_a_seed_its_own_model(dataset):
    texts = ["The bill is shameful\nand unfair __label__2.", "?"]
    first, again, other = (
        probabilities(train(dataset, "fasttext", name, seed=seed), texts)
        for name, seed in zip("abc", [0, 0, 1], strict=True)
    )
    assert first.sum(axis=1) == pytest.approx(1)
    assert len(set(first[0])) == 3
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_real_parlasent_fasttext_with_the_defaults(db, data):
    assert train(freeze(import_study(data / "labelled/parlasent-bcs.jsonl")), "fasttext").test["macro_f1"] >= 0.55


def test_an_encoder_learns_and_is_saved_as_a_standard_folder(dataset, tiny_encoder, monkeypatch):
    from transformers import pipeline

    from training.methods import fine_tuning

    monkeypatch.setattr(fine_tuning, "LEARNING_RATE", 3e-3)  # it starts from random weights
    classifier = train(dataset, tiny_encoder, epochs=12)
    assert classifier.test["macro_f1"] > 0.7
    assert classifier.dev["macro_f1"] == max(epoch["dev_macro_f1"] for epoch in classifier.fit["history"])
    texts = dataset.rows()["sentence"].to_list()[:20]
    theirs = pipeline("text-classification", str(classifier.path))(texts)
    assert [row["label"] for row in predict(classifier, texts)] == [row["label"] for row in theirs]
    assert probabilities(classifier, texts).max(axis=1) == pytest.approx([row["score"] for row in theirs], abs=1e-5)


def test_training_only_the_used_rows_changes_no_weight(dataset, tiny_encoder, monkeypatch):
    from safetensors.numpy import load_file

    from training.methods import fine_tuning

    fast = load_file(train(dataset, tiny_encoder, "fast", seed=0, epochs=1).path / "model.safetensors")
    monkeypatch.setattr(fine_tuning, "only_used_rows", lambda *_: contextlib.nullcontext())
    whole = load_file(train(dataset, tiny_encoder, "whole", seed=0, epochs=1).path / "model.safetensors")
    assert max(np.abs(fast[name] - whole[name]).max() for name in whole) < 1e-6
    before = load_file(tiny_encoder / "model.safetensors")["embeddings.word_embeddings.weight"]
    assert np.abs(fast["bert.embeddings.word_embeddings.weight"] - before).max() > 1e-5


def test_a_collapsed_run_is_reported(db, tmp_path):
    splits = ["train"] * 12 + ["dev", "test"] * 4
    rows = [{"text": "Same.", "label": ["-1", "+1"][n // 2 % 2], "split": split} for n, split in enumerate(splits)]
    warnings = train(freeze(import_study(write_jsonl(tmp_path, "t.jsonl", rows))), "fasttext").warnings
    assert ["Neutral, so the scores" in warnings[0], "collapsed" in warnings[1]] == [True, True]


def test_too_few_labels_are_refused_before_anything_is_queued(study):
    label_all(study, lambda _: "Negative")
    with pytest.raises(UserError, match="has 50 Negative, 0 Neutral, 0 Positive"):
        order_training("M", freeze(study), "fasttext")


def test_a_base_that_cannot_be_loaded_is_a_plain_message(dataset, tiny_encoder, tmp_path):
    with pytest.raises(UserError, match="could not be loaded"):
        train(dataset, write(tmp_path, "broken/config.json", "{}").parent)
    for file in tiny_encoder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(UserError, match="no usable tokenizer"):
        train(dataset, tiny_encoder)


def test_only_admins_may_name_a_folder(tiny_encoder):
    assert check_base(str(tiny_encoder), may_be_folder=True) == str(tiny_encoder)
    for path in (str(tiny_encoder), "../models", "~/x", "a/../b"):
        with pytest.raises(UserError, match="neither fasttext"):
            check_base(path, may_be_folder=False)


def test_the_model_stays_loaded_and_comes_back_after_it_has_left(dataset):
    classifier = train(dataset, "fasttext")
    first = predict(classifier, ["It is splendid."])
    process = predictor._process
    predict(classifier, ["Again."])
    assert predictor._process is process
    process.kill()
    assert predict(classifier, ["It is splendid."]) == first


@pytest.mark.django_db(transaction=True)
def test_an_encoder_trains_through_the_real_worker(dataset, tiny_encoder):
    with serving():
        job = services.enqueue(order_training("M", dataset, str(tiny_encoder), epochs=2), None)
        wait_until(lambda: not Job.objects.get(pk=job.pk).is_active, seconds=120)
    assert [epoch["epochs"] for epoch in Classifier.objects.get().fit["history"]] == [1, 2]
