import pytest

from annotation.datasets import freeze
from tests.support import draw_study, label_all, sentences_of
from training.predicting import predictor


@pytest.fixture
def dataset(cast, corpus):
    study = draw_study(corpus, cast.lead, size=240)
    label_all(study)
    return freeze(study)


@pytest.fixture
def tiny_encoder(corpus, tmp_path):
    """A BERT of two small layers, in a folder whose name simpletransformers would take for a checkpoint."""
    import transformers

    words = sorted(set(" ".join(sentences_of(corpus)["sentence"]).lower().replace(".", "").replace(",", "").split()))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *(f"unused{number}" for number in range(500))]
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    transformers.set_seed(0)
    folder = tmp_path / "base-5000"
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)}).save_pretrained(folder)
    return folder


@pytest.fixture(autouse=True)
def stop_predictor():
    yield
    predictor.stop()
