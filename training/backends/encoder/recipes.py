"""The encoders that are offered by name, and how each is trained."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from training.methods.task import FASTTEXT

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
XLM_R = "FacebookAI/xlm-roberta-base"
MOST_DEFAULT_EPOCHS = 20


@dataclass(frozen=True)
class Recipe:
    learning_rate: float = 5e-5
    batch_size: int = 16
    # Of ParlaSent's 2,150 sentences. A smaller dataset gets more, to take as many steps.
    epochs: int = 8
    layer_decay: float = 0.95  # each layer's rate is this times that of the layer above
    frozen_layers: int = 0  # so many of the lowest layers stay as they are, and the embeddings with them
    head_factor: float = 10  # the rate of the new layers on top, as a multiple of the encoder's
    mean_head_weight: float = 1  # see mean_head.py
    warm_up: float = 0.1

    def epochs_for(self, sentences: int) -> int:
        return min(max(self.epochs, round(self.epochs * 2150 / sentences)), max(self.epochs, MOST_DEFAULT_EPOCHS))


@dataclass(frozen=True)
class Preset:
    short: str  # for the command line
    title: str
    description: str
    recipe: Recipe = Recipe()
    languages: tuple[str, ...] = ()  # if it is made for only these


PRESETS = {
    MINILM: Preset(
        "minilm",
        "Multilingual MiniLM",
        "small, trains in minutes on a laptop",
        Recipe(epochs=3, layer_decay=1, frozen_layers=6),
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
    FASTTEXT: Preset(FASTTEXT, "fastText", "the baseline, trains in seconds"),
}


def recipe_for(base: str) -> Recipe:
    return PRESETS[base].recipe if base in PRESETS else Recipe()


def title_of(base: str) -> str:
    """A folder goes by its own name, since titles end up in papers and model cards."""
    return PRESETS[base].title if base in PRESETS else Path(base).name if Path(base).is_absolute() else base


def suggested_base(languages: Collection[str]) -> str:
    """The first encoder that is made for all of these languages, else the small multilingual one."""
    is_regional = bool(set(languages) - {"en"})  # cseBERT reads English, but is no first choice for it
    made_for = (base for base, preset in PRESETS.items() if is_regional and set(languages) <= set(preset.languages))
    return next(made_for, MINILM)
