import warnings

import pytest

from tests.training.conftest import train
from training.classifiers import fit
from training.methods.calibration import with_temperature

# The encoders that transformers can make classifiers of from the usual sizes, and three other kinds of model.
ARCHITECTURES = """albert bert big_bird camembert convbert data2vec-text deberta deberta-v2 distilbert electra ernie
eurobert flaubert fnet ibert jina_embeddings_v3 layoutlm longformer luke megatron-bert mobilebert modernbert mpnet
nomic_bert nystromformer rembert roberta roberta-prelayernorm roformer xlm xlm-roberta xlm-roberta-xl yoso
bart gpt2 t5"""
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
TOKENS = {"vocab_size": 50, "pad_token_id": 1, "eos_token_id": 2, "bos_token_id": 0, "decoder_start_token_id": 0}
OWN_SIZES = {
    "bart": {"decoder_layers": 1, "decoder_attention_heads": 2},
    "eurobert": {"num_key_value_heads": 2},
    "longformer": {"attention_window": 4},
    "luke": {"entity_vocab_size": 10},
    "t5": {"num_decoder_layers": 1},
}


@pytest.mark.parametrize("kind", ARCHITECTURES.split())
def test_calibration_only_divides_the_logits(kind):
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification

    from training.backends.encoder.model import divide_logits

    torch.manual_seed(0)
    with warnings.catch_warnings(action="ignore"):
        config = AutoConfig.for_model(kind, num_labels=3, **SIZES, **TOKENS, **OWN_SIZES.get(kind, {}))
        network = AutoModelForSequenceClassification.from_config(config).eval()
    first, other = (torch.cat([torch.randint(3, 50, (4, 7)), torch.full((4, 1), 2)], dim=1) for _ in range(2))
    with torch.no_grad():
        for weights in network.parameters():
            weights += torch.randn_like(weights) / 10  # or the logits would all be near 0
        before = network(input_ids=other).logits
        weights_before = {name: weights.clone() for name, weights in network.named_parameters()}
        divide_logits(network, {"input_ids": first}, 2.5)
        assert torch.allclose(network(input_ids=other).logits, before / 2.5, atol=1e-5)
    changed = [weights for name, weights in network.named_parameters() if not weights.equal(weights_before[name])]
    assert {len(weights) for weights in changed} == {3}


def test_a_stored_xlm_r_gives_the_trained_probabilities_at_its_temperature(dataset, tiny_encoder, monkeypatch):
    import transformers

    bert = transformers.AutoConfig.from_pretrained(tiny_encoder)
    config = transformers.XLMRobertaConfig(vocab_size=bert.vocab_size, pad_token_id=0, **SIZES)
    transformers.XLMRobertaModel(config).save_pretrained(tiny_encoder)
    texts, uncalibrated = dataset.rows()["sentence"].to_list(), []

    def calibrate(model, task, dev, real=fit.calibrate):
        uncalibrated.append(model.probabilities(texts))
        return real(model, task, dev)

    monkeypatch.setattr(fit, "calibrate", calibrate)
    classifier = train(dataset, tiny_encoder, epochs=4)
    assert abs(classifier.temperature - 1) > 0.05
    expected = with_temperature(uncalibrated[0], classifier.temperature)
    assert classifier.load().probabilities(texts) == pytest.approx(expected, abs=1e-4)
