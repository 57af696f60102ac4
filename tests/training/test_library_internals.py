"""We use some internals of torch, transformers and simpletransformers. These tests fail when those change."""

import inspect
import platform
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.training.conftest import train
from training.classifiers import fit
from training.methods.task import TrainingData


@pytest.mark.parametrize("kind", ["bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"])
def test_packing_works_and_changes_no_prediction(kind):
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification

    from training.backends.encoder.devices import pack_for_prediction

    torch.manual_seed(0)
    sizes = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, initializer_range=0.3, **sizes)
    network = AutoModelForSequenceClassification.from_config(config).eval()
    inputs = {"input_ids": torch.randint(3, 50, (4, 9)), "attention_mask": torch.ones(4, 9).tril(4).long()}
    with torch.inference_mode():
        plain = network(**inputs).logits
        assert pack_for_prediction(network, inputs)
        assert torch.allclose(network(**inputs).logits, plain, atol=1e-4)
    if platform.machine() == "x86_64":
        assert not [layer for layer in network.base_model.modules() if type(layer) is torch.nn.Linear]


def test_a_model_predicts_without_packing_if_that_fails_or_is_wrong(dataset, tiny_encoder, monkeypatch):
    from training.backends.encoder import devices

    def fail_halfway(network):
        network.base_model.pooler.dense = None
        raise AttributeError

    classifier, texts = train(dataset, tiny_encoder, epochs=1), ["We condemn this shameful bill."]
    expected = classifier.load().probabilities(texts)
    for pack in (fail_halfway, lambda network: network.classifier.bias[0].add_(1)):
        monkeypatch.setattr(devices, "_pack", pack)
        assert classifier.load().probabilities(texts) == pytest.approx(expected, abs=1e-5)


def test_torch_has_its_bfloat16_check_and_without_it_a_cpu_trains_in_full_precision(monkeypatch):
    import torch

    from training.backends.encoder.devices import training_precision

    assert isinstance(torch.cpu._is_avx512_bf16_supported(), bool)
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    assert training_precision("cpu") == "float32"


def test_only_the_simpletransformers_whose_methods_we_override_is_allowed():
    from simpletransformers.classification import ClassificationModel

    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert f"simpletransformers=={version('simpletransformers')}" in project["dependencies"]
    loop = inspect.getsource(ClassificationModel.train)
    assert "self._get_inputs_dict(batch)" in loop
    assert "loss, *_ = self._calculate_loss(" in loop


def test_attention_is_eager_on_mps_whose_fused_kernel_lacks_dropout(dataset, tiny_encoder, tmp_path, monkeypatch):
    from training.backends.encoder import fine_tuning

    monkeypatch.setattr(fine_tuning, "best_device", lambda: "mps")
    data = fit.prepare_data(dataset, None)
    given = TrainingData(data.task, data.examples("train"), data.examples("dev"), seed=1)
    trainer = fine_tuning.FastClassificationModel(str(tiny_encoder), given, tmp_path, print)
    assert trainer.model.config._attn_implementation == "eager"
