"""Train on ParlaSent through the real worker, beside stock simpletransformers.

python -m benchmarks.classifiers [BASE]
"""

import contextlib
import sys
import time

import polars as pl

from benchmarks.installation import DATA, installation, report

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PARLASENT = DATA / "labelled/parlasent-bcs.jsonl"
# Stock pads every sentence to 128 tokens, so its rate is the same on any part of the data.
STOCK_SENTENCES = 400


def stock_rate(base, folder):
    """Its defaults with the process pool off. Only its loop is timed, and it writes no checkpoint."""
    import training.methods  # noqa: F401, I001 (turns wandb off, so it comes first)
    import pandas as pd
    from simpletransformers.classification import ClassificationModel

    class Timed(ClassificationModel):
        def train(self, *arguments, **keywords):
            started = time.perf_counter()
            outcome = super().train(*arguments, **keywords)
            self.seconds = time.perf_counter() - started
            return outcome

    rows = pl.read_ndjson(PARLASENT, schema=dict.fromkeys(["sentence", "label", "split"], pl.String))
    rows = rows.filter(split="train").sample(STOCK_SENTENCES, seed=1)
    examples = pd.DataFrame({"text": list(rows["sentence"]), "labels": list(rows["label"].rank("dense") - 1)})
    arguments = {"use_multiprocessing": False, "no_save": True, "silent": True}
    with contextlib.chdir(folder):
        model = Timed("auto", base, num_labels=3, use_cuda=False, args=arguments)
        model.train_model(examples)
    return STOCK_SENTENCES / model.seconds


def main(base=MINILM):
    figures = {}
    with installation() as ours:
        with ours.serving():
            ours.run_queued("study", "import", "ParlaSent", PARLASENT)
            for name, model in {"fasttext": "fasttext", "encoder": base}.items():
                ours.run_queued("model", "train", name, "--study", "ParlaSent", "--base", model)
                seconds, shown = ours.seconds, ours.run("model", "show", name, "--json")
                figures[name] = {
                    "test_macro_f1": shown["test"]["macro_f1"],
                    "dev_macro_f1": shown["dev"]["macro_f1"],
                    "job_seconds": seconds,
                    "sentences_a_second": shown["fit"]["sentences_a_second"],
                }
        stock = stock_rate(base, ours.folder)
    report(figures | {"stock_sentences_a_second": stock, "ratio": figures["encoder"]["sentences_a_second"] / stock})


if __name__ == "__main__":
    main(*sys.argv[1:])
