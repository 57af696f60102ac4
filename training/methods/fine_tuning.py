"""Fine-tune an encoder with simpletransformers' loop, fed and watched in a faster way."""

import random
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import transformers
from huggingface_hub import try_to_load_from_cache
from simpletransformers.classification import ClassificationArgs, ClassificationModel

from parlascope.errors import UserError
from training.methods.encoder_model import MAX_TOKENS, EncoderModel, best_device
from training.methods.metrics import macro_f1
from training.methods.task import Fit, Report, Task
from training.methods.used_rows import only_used_rows

# The ParlaSent paper's rate and batch.
LEARNING_RATE, BATCH_SIZE = 4e-5, 8
DEFAULT_EPOCHS = 3
# Sentences are sorted by length within this many batches: enough to save padding, few enough to stay random.
BATCHES_A_POOL = 50


class FastClassificationModel(ClassificationModel):
    """simpletransformers' optimiser, schedule and loop, with unpadded batches and a compact embedding."""

    def __init__(self, base: str, task: Task, scratch: Path, report: Report) -> None:
        transformers.set_seed(task.seed)  # simpletransformers would ignore a seed of 0
        arguments = ClassificationArgs(
            num_train_epochs=task.epochs or DEFAULT_EPOCHS,
            learning_rate=LEARNING_RATE,
            train_batch_size=BATCH_SIZE,
            weight_decay=0.0,
            config={
                "id2label": dict(enumerate(task.classes)),
                "label2id": {name: number for number, name in enumerate(task.classes)},
                "problem_type": "single_label_classification",
                "trust_remote_code": False,
            },
            silent=True,
            logging_steps=0,
            save_steps=0,
            save_model_every_epoch=False,
            tensorboard_dir=str(scratch),
        )
        device = best_device()
        super().__init__(
            "auto",  # "bert" would give MiniLM the wrong tokenizer
            base,
            num_labels=len(task.classes),
            args=arguments,
            use_cuda=device == "cuda",
            ignore_mismatched_sizes=True,
            trust_remote_code=False,
        )
        self.device = device
        self.args.model_name = None  # or a folder named like base-5000 is taken for a finished checkpoint
        self.encoder = EncoderModel(self.model.float().to(device), self.tokenizer)
        self.task, self.report = task, report
        self.history: list[dict[str, Any]] = []
        self.training_seconds = 0.0
        self._best_weights: dict[str, Any] = {}
        self._losses: list[float] = []

    def fit(self, scratch: Path) -> None:
        """Train, and keep the weights of the epoch that did best on dev."""
        encoded = self.encoder.encode(self.task.train.texts)
        ids = chain([self.tokenizer.pad_token_id], *encoded, *self.encoder.encode(self.task.dev.texts))
        with only_used_rows(self.model, ids):
            names = {name for name, _ in self.model.named_parameters()}
            self.args.custom_parameter_groups = [{"params": names, "weight_decay": 0.0, "fused": True}]
            self.args.train_custom_parameters_only = True
            self.train(_Epochs(self, encoded), str(scratch), show_running_loss=False)
            self.model.load_state_dict(self._best_weights)

    @property
    def best(self) -> dict[str, Any]:
        return max(self.history, key=lambda epoch: epoch["dev_macro_f1"])

    def end_epoch(self) -> None:
        predicted = self.encoder.probabilities(self.task.dev.texts).argmax(axis=1).tolist()
        score = macro_f1(self.task.dev.labels, predicted)
        self.history.append({"epochs": len(self.history) + 1, "loss": fmean(self._losses), "dev_macro_f1": score})
        self._losses.clear()
        if self.best is self.history[-1]:
            self._best_weights = {name: weight.to("cpu", copy=True) for name, weight in self.model.state_dict().items()}

    def _get_inputs_dict(self, batch: tuple[list[list[int]], list[int]]) -> dict[str, Any]:
        inputs = self.encoder.pad(batch[0])
        return inputs | {"labels": inputs["input_ids"].new_tensor(batch[1])}

    def _calculate_loss(self, *arguments: Any, **keywords: Any) -> Any:
        outputs = super()._calculate_loss(*arguments, **keywords)
        if not outputs[0].isfinite():
            raise UserError("Training diverged: the loss is no longer a number. Try another seed or base model.")
        self._losses.append(outputs[0].item())
        return outputs


class _Epochs:
    """Stands in for the DataLoader. Each pass over it is an epoch of batches of similar length."""

    def __init__(self, trainer: FastClassificationModel, encoded: list[list[int]]) -> None:
        self._trainer, self._encoded = trainer, encoded
        self._chance = random.Random(trainer.task.seed)

    def __len__(self) -> int:
        return -(-len(self._encoded) // BATCH_SIZE)

    def __iter__(self) -> Iterator[tuple[list[list[int]], list[int]]]:
        trainer, labels = self._trainer, self._trainer.task.train.labels
        finished, epochs = len(trainer.history), trainer.args.num_train_epochs
        stage = f"Epoch {finished + 1} of {epochs}"
        if trainer.history:
            stage += f"; best dev macro-F1 so far {trainer.best['dev_macro_f1']:.3f}"
        started = time.perf_counter()
        for step, batch in enumerate(self._batches()):
            trainer.report((finished + step / len(self)) / epochs, stage)
            yield [self._encoded[index] for index in batch], [labels[index] for index in batch]
        trainer.training_seconds += time.perf_counter() - started
        trainer.end_epoch()

    def _batches(self) -> list[list[int]]:
        shuffled = self._chance.sample(range(len(self._encoded)), len(self._encoded))
        batches = []
        for pool in _pieces(shuffled, BATCH_SIZE * BATCHES_A_POOL):
            batches += _pieces(sorted(pool, key=lambda index: len(self._encoded[index])), BATCH_SIZE)
        self._chance.shuffle(batches)
        return batches


def fit(base: str, task: Task, folder: Path, scratch: Path, report: Report) -> tuple[EncoderModel, Fit]:
    """Leaves a standard Hugging Face folder, whose labels are the classes' names."""
    trainer = _load(base, task, scratch, report)
    trainer.fit(scratch)
    trainer.tokenizer.model_max_length = min(MAX_TOKENS, trainer.tokenizer.model_max_length)
    trainer.model.save_pretrained(folder)
    trainer.tokenizer.save_pretrained(folder)
    epochs = len(trainer.history)
    settings = {
        "learning_rate": LEARNING_RATE,
        "batch_size": BATCH_SIZE,
        "max_tokens": trainer.tokenizer.model_max_length,
        "device": trainer.device,
        "base_revision": _revision(base),
    }
    rate = len(task.train.texts) * epochs / trainer.training_seconds
    return trainer.encoder, Fit(settings, trainer.history, trainer.best["epochs"], rate)


def _load(base: str, task: Task, scratch: Path, report: Report) -> FastClassificationModel:
    try:
        trainer = FastClassificationModel(base, task, scratch, report)
    except (OSError, ValueError) as error:
        advice = "Check its name on huggingface.co and this machine's connection, or give a folder that holds it."
        raise UserError(f"The model “{base}” could not be loaded. {advice} ({str(error).splitlines()[0]})") from error
    tokenizer = trainer.tokenizer
    # Without its vocabulary file, transformers quietly makes a tokenizer that knows no word.
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1 or tokenizer.pad_token_id is None:
        raise UserError(f"The model “{base}” has no usable tokenizer. It must be an encoder such as BERT or XLM-R.")
    return trainer


def _revision(base: str) -> str | None:
    """The commit that a hub name stood for, which names its folder in the cache."""
    cached = None if Path(base).is_dir() else try_to_load_from_cache(base, "config.json")
    return Path(cached).parent.name if isinstance(cached, str) else None


def _pieces(indices: list[int], size: int) -> list[list[int]]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]
