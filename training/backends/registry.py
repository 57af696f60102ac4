"""Open a model's folder for prediction."""

from pathlib import Path

from training.methods.task import FASTTEXT_FILE, REGISTERED_FILE, Model


def load_model(folder: Path) -> Model:
    """Only the library that this kind of model needs is imported."""
    if (folder / FASTTEXT_FILE).exists():
        from training.backends.fasttext.model import FastTextModel

        return FastTextModel.load(folder)

    from training.backends.encoder.devices import pack_for_prediction
    from training.backends.encoder.model import EncoderModel
    from training.backends.encoder.registered import RegisteredModel

    model = (RegisteredModel if (folder / REGISTERED_FILE).exists() else EncoderModel).load(folder)
    pack_for_prediction((model.encoder if isinstance(model, RegisteredModel) else model).network)
    return model
