"""Train and predict on ParlaSent, beside stock simpletransformers and Hugging Face's Trainer.

python -m benchmarks.classifiers speed minilm|xlm-r
python -m benchmarks.classifiers parity
python -m benchmarks.classifiers quality minilm|xlm-r|fasttext [SEEDS]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.classifier_peers import PARLASENT
from benchmarks.installation import CROATIAN, installation, report
from training.backends.encoder.recipes import MINILM, XLM_R

# Each base, and how many sentences are enough to time a peer on.
TIMED = {"minilm": (MINILM, 160), "xlm-r": (XLM_R, 64)}


def peak_mebibytes(process):
    """Of the largest single process: this one, or any that it has waited for."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{process.args} failed")
    return usage.ru_maxrss // 1024


def contestant(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        paths = os.pathsep.join([str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
        program = [sys.executable, "-m", "benchmarks.classifier_peers", *map(str, arguments)]
        peak = peak_mebibytes(subprocess.Popen(program, cwd=folder, env=os.environ | {"PYTHONPATH": paths}, stdout=2))
        return json.loads(Path(folder, "figures.json").read_text()) | {"peak_mib": peak}


def speed(preset):
    """Ours is the whole command, for one epoch of all sentences."""
    base, sentences = TIMED[preset]
    with installation() as ours:
        ours.run("study", "import", "ParlaSent", PARLASENT)
        peak = peak_mebibytes(ours.start("model", "train", "M", "--study", "ParlaSent", "--base", base, "--epochs", 1))
        fit = ours.run("model", "show", "M", "--json")["fit"]
        ours.run("model", "export", "M", "-o", ours.folder / "model")
        return {
            "ours": {"sentences_a_second": fit["sentences_a_second"], "peak_mib": peak, **fit["settings"]},
            "stock": contestant("stock_training", base, sentences),
            "trainer": contestant("trainer_training", base, 2 * sentences),
            "trainer_frozen": contestant("trainer_training", base, 2 * sentences, fit["settings"]["frozen_layers"]),
            "prediction": contestant("prediction", ours.folder / "model", min(300, 2 * sentences)),
        }


def parity():
    return {name: contestant(name, MINILM) for name in ("fast_path_with_stock_settings", "stock_training")}


def quality(preset, seeds=3):
    with installation() as ours:
        ours.run("study", "import", "ParlaSent", PARLASENT)
        options = ["--base", preset, "--seeds", seeds]
        if preset == "fasttext":
            ours.run("corpus", "import", "Croatian", *CROATIAN, "--language", "hr")
            options += ["--vectors-from", "Croatian"]
        tables = ours.run("experiment", "run", "E", "--study", "ParlaSent", *options, "--json")["tables"]
        return {"seconds": ours.seconds, "summary": tables["models-three"], "runs": tables["runs"]}


if __name__ == "__main__":
    report({"speed": speed, "parity": parity, "quality": quality}[sys.argv[1]](*sys.argv[2:]))
