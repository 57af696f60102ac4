"""The encoders that are offered by name, and how each is trained."""

from dataclasses import dataclass

from training.backends import base

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
XLM_R = "FacebookAI/xlm-roberta-base"
MAX_DEFAULT_EPOCHS = 20


@dataclass(frozen=True)
class Recipe:
    learning_rate: float = 5e-5
    batch_size: int = 16
    # For ParlaSent's 2,150 sentences. A smaller dataset gets more, to take as many steps.
    epochs: int = 8
    layer_decay: float = 0.95  # each layer's rate is this times that of the layer above
    frozen_layers: int = 0  # how many of the lowest layers are not trained; with any, the embeddings are not either
    head_factor: float = 10  # the rate of the new layers on top, as a multiple of the encoder's
    mean_head_weight: float = 1  # see mean_head.py
    warm_up: float = 0.1

    def epochs_for(self, sentences: int) -> int:
        return min(max(self.epochs, round(self.epochs * 2150 / sentences)), max(self.epochs, MAX_DEFAULT_EPOCHS))


@dataclass(frozen=True)
class Preset(base.Preset):
    recipe: Recipe = Recipe()


PRESETS = {
    MINILM: Preset(
        "minilm",
        "Multilingual MiniLM",
        "small, trains in minutes on a laptop",
        Recipe(epochs=3, layer_decay=1, frozen_layers=6),
        is_default=True,
    ),
    XLM_R: Preset(
        "xlm-r", "XLM-R base", "100 languages, four times slower than MiniLM", Recipe(epochs=6, frozen_layers=4)
    ),
    "classla/bcms-bertic": Preset(
        "bertic", "BERTić", "Bosnian, Croatian, Montenegrin and Serbian", languages=("bs", "hr", "sr")
    ),
    "EMBEDDIA/crosloengual-bert": Preset(
        "csebert", "cseBERT", "Croatian, Slovene and English", languages=("hr", "sl", "en")
    ),
}


def recipe_for(name: str) -> Recipe:
    return PRESETS[name].recipe if name in PRESETS else Recipe()
