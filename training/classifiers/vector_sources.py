"""Where a model's word vectors come from, and their cache."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.conf import settings

from parlascope.corpus.models import CorpusVersion
from parlascope.errors import FileError, UserError
from parlascope.jobs.attempt import Attempt
from parlascope.provenance import file_sha256
from parlascope.safe_files import write_file
from parlascope.vector_files import first_vectors
from training.backends import word_vectors
from training.backends.registry import backend_for, backend_titles
from training.classifiers.requests import TrainingOptions

VECTORS_FORMAT = 1  # part of each cached file's name, so that no other format is ever read

# Where vectors come from: a "title", and a "file" or "corpus_versions". An experiment also names the file's "upload".
# Once they are cached, "kept" has their path.
VectorSource = dict[str, Any]


def check_vectors(wanted: TrainingOptions, bases: Sequence[str]) -> VectorSource | None:
    file, corpora = wanted.vectors, wanted.vector_corpora
    if not (file or corpora):
        return None
    if not any(backend_for(base).takes_vectors for base in bases):
        raise UserError(f"Word vectors are for {backend_titles(takes_vectors=True)} only.")
    if file and corpora:
        raise UserError("Give either a file of vectors or corpora to learn them from, not both.")
    if file:
        if not file.is_file():
            raise FileError(str(file), "there is no such file.")
        # An upload's path is relative to the data folder, which a restore may move.
        file = file.absolute()
        place = file.relative_to(settings.HOME) if file.is_relative_to(settings.HOME) else file
        return {"title": file.name, "file": str(place)}
    versions = sorted({corpus.current.pk for corpus in corpora})
    return {"title": ", ".join(corpus.name for corpus in corpora), "corpus_versions": versions}


def cache_vectors(attempt: Attempt, source: VectorSource) -> VectorSource:
    """Read or learn the vectors, unless an earlier job has."""
    if "kept" in source:
        return source
    file = settings.HOME / source["file"] if "file" in source else None
    if file and not file.exists():
        raise FileError(source["title"], "the file is gone. Put it back, or start again.")
    versions = CorpusVersion.objects.filter(pk__in=source.get("corpus_versions", [])).order_by("pk")
    origin = file_sha256(file) if file else [version.parts for version in versions]
    place = f"word-vectors/{hashlib.sha256(repr((VECTORS_FORMAT, origin)).encode()).hexdigest()}.vec"
    if not (path := settings.HOME / place).exists():
        if file:
            attempt.report(0.01, f"Reading {source['title']}", now=True)
            words, vectors = first_vectors(file, word_vectors.MAX_WORDS)
        else:
            stage = attempt.stage(0.01, 0.7, f"Learning word vectors from {source['title']}")
            words, vectors = word_vectors.learn_vectors([each.store for each in versions], attempt.scratch, stage)
        path.parent.mkdir(exist_ok=True)
        write_file(word_vectors.vector_lines(words, vectors), path)
    return {"title": source["title"], "kept": place}
