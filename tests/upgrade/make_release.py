"""Make 0.1.0.tar.xz: a data folder, its backup and its exports, all written by that release from invented speeches.

    git worktree add ../release 731d982
    PYTHONPATH=../release python -P tests/upgrade/make_release.py tests/upgrade/0.1.0.tar.xz

It calls that release's functions, and so does not run on later code. Scripts give all labels.
"""

import contextlib
import io
import json
import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

WORK = Path(tempfile.gettempdir(), "parlascope-0.1.0")
PASSWORD = "made by the first release"
EXPORTS = [
    "corpus export Small -o corpus.jsonl",
    "corpus search Small shameful -o search.csv",
    "corpus show Small --json",
    "corpus frequency Small shameful splendid --json",
    "study export Half --all -o half.jsonl",
    "study export Half --each-label -o half-labels.csv",
    "study export Whole --dataset 1 -o dataset.jsonl",
    "study export Praise -o praise.jsonl",
    "study agreement Half --json",
    "model show Fast --json",
    "model predict Fast sentences.txt -o fast.jsonl",
    "model predict BERT sentences.txt -o bert.csv",
    "model predict Registered sentences.txt -o registered.jsonl",
    "experiment show Baseline --json",
    "scores export By-Fast -o scores.parquet",
    "scores export By-Fast --speeches -o speeches.jsonl",
    "scores trend By-Fast --by party --json",
    "scores export By-Praise -o praise-scores.jsonl",
    "bias show Sound --json",
    "bias vectors Sound --period 1990s -o vectors.bin",
    "bias show Measured --json",
    "bias export-spec Own -o specification.json",
]


def make_studies(corpus, people):
    from annotation.datasets import freeze

    from annotation import reconciling, studies
    from annotation.methods.schemes import Label, scheme_of_labels
    from annotation.models import Assignment
    from tests.support import answer, draw_study, label_all

    whole = draw_study(corpus, people["lead"], "Whole", size=300)
    label_all(whole)
    labels = [Label("Positive", "1", "Praise"), Label("Negative", "2", "Anything else")]
    studies.save_scheme(scheme := scheme_of_labels("Praise first", labels, ["", ""], False))
    praise = draw_study(corpus, people["lead"], "Praise", size=150, scheme=scheme)
    label_all(praise, lambda assignment: "Positive" if assignment.item.stratum == "positive" else "Negative")

    half = draw_study(corpus, people["lead"], "Half", size=60)
    for coder, name in zip(half.coders.all(), ["ana", "boris"], strict=True):
        studies.take_seat(coder, people[name])
    for assignment in Assignment.objects.filter(coder__study=half, item__number__lte=30).order_by("pk"):
        differs = assignment.coder.number == 2 and assignment.item.number % 4 == 0
        answer(assignment, "Positive" if differs else half.scheme.names[assignment.item.number % 3])
    reconciling.reconcile(half.open_disagreements().first(), people["ana"], "M_Negative", False, "A note.")
    return freeze(whole), freeze(praise)


def tiny_base(kind, corpus):
    import transformers

    from tests.support import sentences_of
    from training.methods import recipes

    words = sorted(set(" ".join(sentences_of(corpus)["sentence"]).lower().replace(".", "").replace(",", "").split()))
    vocabulary = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *words]
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(vocabulary), max_position_embeddings=132, pad_token_id=1, **sizes
    )
    transformers.set_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder := WORK / kind)
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)}).save_pretrained(folder)
    recipes.PRESETS[str(folder)] = recipes.Preset(kind, kind, "", recipes.Recipe(learning_rate=4e-3, head_factor=1))
    return str(folder)


def make_models(corpus, whole, praise, lead):
    import numpy as np
    from training.scoring import Request, order_scoring

    from tests.support import run
    from training import fitting
    from training.classifiers import order_registration, order_training
    from training.experiments import Plan, begin_experiment, order_experiment
    from training.methods import fasttext_model
    from training.models import Classifier

    fasttext_model.SETTINGS["bucket"] = 500  # or each model would take 13 MB
    run(order_training("Fast", whole, "fasttext", epochs=25), lead)
    run(order_training("Praise", praise, "fasttext", epochs=25), lead)
    run(order_training("BERT", whole, tiny_base("bert", corpus), epochs=8), lead)
    run(order_registration("Registered", whole, str(Classifier.objects.get(name="BERT").path)), lead)

    def noting_the_right_answers(model, task, dev, calibrate=fitting.calibrate):
        logits = model.logits((WORK / "sentences.txt").read_text().splitlines())
        temperature, is_collapsed = calibrate(model, task, dev)
        np.save(WORK / "release/xlm-r-probabilities.npy", (logits / temperature).softmax(dim=-1))
        return temperature, is_collapsed

    xlm_r = tiny_base("xlm-roberta", corpus)
    fitting.calibrate, calibrate = noting_the_right_answers, fitting.calibrate
    run(order_training("XLM-R", whole, xlm_r, epochs=12), lead)
    fitting.calibrate = calibrate
    for name, bases in {"Baseline": ["fasttext"], "Mixed": ["fasttext", xlm_r]}.items():
        run(order_experiment(begin_experiment(name, whole, Plan(bases, ["three"], 1, epochs=2), lead)), lead)
    for name in ("Fast", "Praise", "XLM-R"):
        run(order_scoring(Request(Classifier.objects.get(name=name), corpus).begin(f"By-{name}", lead)), lead)


def make_installation():
    from biasapp.saved_specifications import save_specification
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test import Client

    from biasapp.demo import SPECIFICATION
    from biasapp.methods import design
    from parlascope.accounts import invitations, tokens
    from parlascope.accounts.models import User
    from tests.biasapp.support import analyse
    from tests.support import import_corpus, invented_file, sentences_of

    roles = {"admin": "admin", "lead": "researcher", "ana": "annotator", "boris": "annotator"}
    people = {name: User(username=name, role=role) for name, role in roles.items()}
    for person in people.values():
        person.set_password(PASSWORD)
        person.save()
    corpus = import_corpus("Small", invented_file(WORK, {1990: (8000, 0.5), 2000: (8000, 0.0)}), language="en")
    (WORK / "sentences.txt").write_text("\n".join(sentences_of(corpus)["sentence"][:40]) + "\n")
    make_models(corpus, *make_studies(corpus, people), people["lead"])
    design.FEWEST_TOKENS_FOR_VECTORS = 1000
    save_specification(SPECIFICATION, people["lead"], "Own")
    for name, scoring in {"Sound": "By-Fast", "Damaged": "By-XLM-R", "Reversed": "By-Praise"}.items():
        analyse(corpus, name, method="counts", scoring=scoring)
    speeches = invented_file(WORK, {1990: (70_000, 0.5), 2000: (70_000, 0.0)}, seed=2)
    analyse(import_corpus("Larger", speeches, language="en"), "Measured", method="counts")  # it has all of the terms

    (browser := Client(HTTP_HOST="localhost")).force_login(people["lead"])
    upload = {"name": "Waiting", "file": SimpleUploadedFile("waiting.csv", b"text\nHello.")}
    return {
        "password": PASSWORD,
        "session": browser.session.session_key,
        "token": tokens.issue(people["lead"], "Notebook"),
        "invitation": invitations.account_path("annotator", people["admin"]),
        "waiting_job": browser.post("/api/studies/import/", upload).json()["id"],
    }


def command(line):
    from parlascope.cli import main

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            main(line.split())
        except SystemExit as stop:
            if stop.code:
                raise
    return printed.getvalue()


def make_release(archive):
    from parlascope import start_django
    from parlascope.home import migrate_if_needed

    shutil.rmtree(WORK, ignore_errors=True)
    (exports := WORK / "release/exports").mkdir(parents=True)
    os.environ["PARLASCOPE_HOME"] = str(WORK / "release/home")
    start_django()
    migrate_if_needed()
    facts = make_installation()
    shutil.copy(WORK / "sentences.txt", exports)
    with contextlib.chdir(exports):
        printed = {line: command(line) for line in EXPORTS}
    facts["exports"] = {line: json.loads(text) if "--json" in line else None for line, text in printed.items()}
    (WORK / "release/facts.json").write_text(json.dumps(facts))
    command(f"backup {WORK}/release/backup.zip")

    from django.db import connection

    connection.close()
    with tarfile.open(archive, "w:xz", preset=9) as tar:
        tar.add(WORK / "release", ".")
        tar.add(WORK / "xlm-roberta", "xlm-roberta")


if __name__ == "__main__":
    make_release(Path(sys.argv[1]).absolute())
