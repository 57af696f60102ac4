"""Check what a model is to start from: its base, and fastText's word vectors."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings

from parlascope.corpus.models import Corpus, CorpusVersion
from parlascope.errors import FileError, UserError
from parlascope.jobs.attempt import Attempt
from parlascope.provenance import file_sha256
from parlascope.safe_files import write_file
from parlascope.ui.uploads import UploadFolder, upload_folder
from parlascope.vector_files import first_vectors
from training.backends.encoder.recipes import PRESETS
from training.backends.fasttext import word_vectors
from training.methods.task import FASTTEXT

HUB_ID = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
MAX_EPOCHS = 200
VECTORS_FORMAT = 1  # part of each kept file's name, so that no other format is ever read

# Where vectors come from: a "title", and a "file" or "corpus_versions". An experiment also names the file's "upload".
# Once made, they are "kept" at a path.
VectorSource = dict[str, Any]


def check_base(base: str, *, may_be_folder: bool) -> str:
    base = base.strip()
    for name, preset in PRESETS.items():
        if base.lower() == preset.short:
            return name
    # Path's own methods raise for an unknown user and for a name that is too long.
    if may_be_folder and base and os.path.isdir(folder := Path(os.path.expanduser(base))):  # noqa: PTH111, PTH112
        if not (folder / "config.json").is_file():
            raise UserError(f"The folder {base} is not a Hugging Face model: it has no config.json.")
        return str(folder.resolve())
    if not HUB_ID.fullmatch(base := base.removeprefix("https://huggingface.co/")):
        alternative = ", nor a folder" if may_be_folder else ""
        raise UserError(f"“{base}” is neither fasttext, nor a name such as FacebookAI/xlm-roberta-base{alternative}.")
    return base


def check_bases(bases: Iterable[str], *, may_be_folder: bool) -> list[str]:
    """Each once, in the order given."""
    return list(dict.fromkeys(check_base(base, may_be_folder=may_be_folder) for base in bases))


def check_vectors(bases: Sequence[str], file: Path | None, corpora: Sequence[Corpus]) -> VectorSource | None:
    if not (file or corpora):
        return None
    if FASTTEXT not in bases:
        raise UserError("Word vectors are for fastText only. An encoder brings its own.")
    if file and corpora:
        raise UserError("Give either a file of vectors or corpora to learn them from, not both.")
    if file:
        if not file.is_file():
            raise FileError(str(file), "there is no such file.")
        # An upload is named from the data folder, which a restore may move.
        file = file.absolute()
        place = file.relative_to(settings.HOME) if file.is_relative_to(settings.HOME) else file
        return {"title": file.name, "file": str(place)}
    versions = sorted({corpus.current.pk for corpus in corpora})
    return {"title": ", ".join(corpus.name for corpus in corpora), "corpus_versions": versions}


@contextmanager
def uploaded_vectors(bases: list[str], typed: dict[str, Any]) -> Iterator[tuple[VectorSource | None, UploadFolder]]:
    """The vectors that the checked fields of a form or an API request ask for."""
    with upload_folder() as folder:
        file = folder.save([typed["vectors"]])[0] if typed.get("vectors") else None
        yield check_vectors(bases, file, list(typed["vector_corpora"])), folder


def keep_vectors(attempt: Attempt, source: VectorSource) -> VectorSource:
    """Read or learn the vectors, unless an earlier job has."""
    if "kept" in source:
        return source
    file = settings.HOME / source["file"] if "file" in source else None
    if file and not file.exists():
        raise FileError(source["title"], "the file is gone. Put it back, or begin anew.")
    versions = CorpusVersion.objects.filter(pk__in=source.get("corpus_versions", [])).order_by("pk")
    origin = file_sha256(file) if file else [version.parts for version in versions]
    place = f"word-vectors/{hashlib.sha256(repr((VECTORS_FORMAT, origin)).encode()).hexdigest()}.vec"
    if not (path := settings.HOME / place).exists():
        if file:
            attempt.report(0.01, f"Reading {source['title']}", now=True)
            words, vectors = first_vectors(file, word_vectors.MOST_WORDS)
        else:
            stage = attempt.stage(0.01, 0.7, f"Learning word vectors from {source['title']}")
            words, vectors = word_vectors.learn_vectors([each.store for each in versions], attempt.scratch, stage)
        path.parent.mkdir(exist_ok=True)
        write_file(word_vectors.vector_lines(words, vectors), path)
    return {"title": source["title"], "kept": place}
