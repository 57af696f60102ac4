import pytest

from annotation.datasets import freeze
from tests.support import draw_study, label_by_stratum, run, sentences_of
from training.classifiers import order_training
from training.methods import recipes
from training.models import Classifier
from training.predicting import predictor


def train(dataset, base, name="M", **options):
    run(order_training(name, dataset, str(base), **options))
    return Classifier.objects.get(name=name)


@pytest.fixture
def dataset(cast, corpus):
    """Every annotator follows the stratum."""
    study = draw_study(corpus, cast.lead, size=300)
    label_by_stratum()
    return freeze(study)


@pytest.fixture
def tiny_encoder(corpus, tmp_path, monkeypatch):
    """A BERT of two small layers, in a folder whose name simpletransformers would take for a checkpoint."""
    import transformers

    words = sorted(set(" ".join(sentences_of(corpus)["sentence"]).lower().replace(".", "").replace(",", "").split()))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *(f"unused{number}" for number in range(500))]
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    transformers.set_seed(0)
    folder = tmp_path / "base-5000"
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)}).save_pretrained(folder)
    quick = recipes.Recipe(learning_rate=4e-3, head_factor=1)  # it starts from random weights
    monkeypatch.setitem(recipes.PRESETS, str(folder), recipes.Preset("tiny", "Tiny", "for tests", quick))
    return folder


@pytest.fixture(autouse=True)
def stop_predictor():
    yield
    predictor.stop()
