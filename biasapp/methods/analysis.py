"""A whole analysis: each period's vectors and graph, and each view's scores on them."""

import hashlib
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from biasapp.methods import cbt
from biasapp.methods.period_text import NormalisedCorpus, PeriodText
from biasapp.methods.periods import Period
from biasapp.methods.scoring import Cell, aggregate, graph_cell, vector_cells
from biasapp.methods.specification import Specification
from biasapp.methods.terms import NORMALISER, Matched, match, normalise
from biasapp.methods.vectors import WORD2VEC, Vectors, train_vectors
from parlascope.corpus.store import Store
from parlascope.provenance import library_versions

MEASURES = ("weat", "ect", "cbt")
FEWEST_TOKENS_FOR_VECTORS = 500_000
FEWEST_TOKENS_FOR_STABLE_VECTORS = 5_000_000
GRAPH_MIN_COUNT, TINY_GRAPH_MIN_COUNT = 10, 2
LIBRARIES = ("gensim", "numpy", "scipy", "simplemma")


@dataclass
class Analyser:
    store: Store
    language: str
    specification: Specification
    periods: list[Period]
    seeds: list[int]
    with_chair: bool
    # Vectors are kept here, so that another specification, or another attempt, need not train them again.
    cache: Path
    scratch: Path
    report: Callable[[float, str], None]

    def run(self) -> dict[str, Any]:
        self.report(0.01, "Normalising the corpus's words")
        corpus = NormalisedCorpus(self.store, self.language, self.with_chair)
        every_text = [PeriodText(corpus, period) for period in self.periods]
        texts = [text for text in every_text if text.tokens]
        self._train([text for text in texts if text.tokens >= FEWEST_TOKENS_FOR_VECTORS])

        results = []
        for number, text in enumerate(texts):
            self.report(0.85 + 0.15 * number / len(texts), f"Scoring {text.period.name}")
            results += [*self._score_vectors(text), *self._score_graph(text)]
        undated = corpus.tokens_where(pl.col("date").is_null())
        views = self.specification.views
        return {
            "views": views,
            "periods": [_described(text) for text in texts],
            "empty_periods": [text.period.name for text in every_text if not text.tokens],
            "undated_tokens": undated,
            "tokens_outside_periods": corpus.tokens_where(pl.col("date").is_not_null()) - sum(t.tokens for t in texts),
            "results": results,
            "aggregates": _aggregates(results),
        }

    def _train(self, texts: list[PeriodText]) -> None:
        missing = [(text, seed) for text in texts for seed in self.seeds if not self._vector_path(text, seed).exists()]
        if not missing:
            return
        self.cache.mkdir(exist_ok=True)
        for name, text in {text.period.name: text for text, _ in missing}.items():
            self.report(0.05, f"Preparing {name}")
            text.write(self.scratch / f"{name}.txt")

        tokens_trained: list[int] = []
        abandoned = threading.Event()

        def train(text: PeriodText, seed: int) -> None:
            if abandoned.is_set():
                return
            frequencies = text.frequencies(WORD2VEC["min_count"])
            source = self.scratch / f"{text.period.name}.txt"
            vectors = train_vectors(source, frequencies, text.tokens, seed, partial(tokens_trained.append, text.tokens))
            unfinished = self.scratch / f"{text.period.name}-{seed}.npy"
            with unfinished.open("wb") as file:
                np.save(file, vectors)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(self._vector_path(text, seed))

        total = sum(text.tokens for text, _ in missing) * WORD2VEC["epochs"]
        # gensim releases the interpreter's lock, so threads use all cores. The longest start first.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            futures = [pool.submit(train, *task) for task in sorted(missing, key=lambda task: -task[0].tokens)]
            try:
                while pending := wait(futures, timeout=0.5).not_done:
                    stage = f"Training word vectors: {len(futures) - len(pending)} of {len(futures)} models are done"
                    self.report(0.06 + 0.79 * sum(tokens_trained) / total, stage)
            finally:
                abandoned.set()
        for future in futures:
            future.result()

    def _vector_path(self, text: PeriodText, seed: int) -> Path:
        """Named for all that the vectors depend on. Their rows follow the period's sorted vocabulary."""
        parts = [f"{part.stem.parent.name}/{part.stem.name}" for part in self.store.parts]
        versions = [library_versions(*LIBRARIES)[name] for name in ("gensim", "simplemma")]
        recipe = [parts, text.period.start, text.period.end, self.with_chair, NORMALISER, WORD2VEC, versions, seed]
        return self.cache / f"{hashlib.sha256(repr(recipe).encode()).hexdigest()}.npy"

    def _score_vectors(self, text: PeriodText) -> list[dict[str, Any]]:
        views = self.specification.views
        if text.tokens < FEWEST_TOKENS_FOR_VECTORS:
            cell = Cell(reason=f"Too little text for vectors: {text.tokens:,} of {FEWEST_TOKENS_FOR_VECTORS:,} words.")
            return [_result(text, view, measure, cell) for view in views for measure in ("weat", "ect")]
        rows = {word: row for row, word in enumerate(text.frequencies(WORD2VEC["min_count"]))}
        matches = {view: self._match(text, view, rows) for view in views}
        needed = {word for matched in matches.values() for words in matched.used.values() for word in words}
        matrices = (np.load(self._vector_path(text, seed), mmap_mode="r") for seed in self.seeds)
        seeds: list[Vectors] = [{word: np.array(matrix[rows[word]]) for word in needed} for matrix in matrices]
        return [
            _result(text, view, measure, cell, matched)
            for view, matched in matches.items()
            for measure, cell in vector_cells(matched, seeds).items()
        ]

    def _score_graph(self, text: PeriodText) -> list[dict[str, Any]]:
        min_count = GRAPH_MIN_COUNT if text.tokens >= FEWEST_TOKENS_FOR_VECTORS else TINY_GRAPH_MIN_COUNT
        nodes = {word: node for node, word in enumerate(text.frequencies(min_count))}
        graph = cbt.Graph(cbt.ppmi(cbt.count_pairs(text.chunks(min_count), max(len(nodes), 1))))
        matches = {view: self._match(text, view, nodes) for view in self.specification.views}
        return [
            _result(text, view, "cbt", graph_cell(matched, graph, nodes), matched) for view, matched in matches.items()
        ]

    def _match(self, text: PeriodText, view: str, known: dict[str, int]) -> Matched:
        lists = self.specification.lists(view, text.period.middle_year)
        return match(lists, lambda term: normalise(term, self.language), known.__contains__)


def _described(text: PeriodText) -> dict[str, Any]:
    return {
        "name": text.period.name,
        "start": text.period.start.isoformat(),
        "end": text.period.end.isoformat(),
        "sentences": text.sentences,
        "tokens": text.tokens,
        "has_vectors": text.tokens >= FEWEST_TOKENS_FOR_VECTORS,
        "is_unstable": text.tokens < FEWEST_TOKENS_FOR_STABLE_VECTORS,
    }


def _result(text: PeriodText, view: str, measure: str, cell: Cell, matched: Matched | None = None) -> dict[str, Any]:
    terms = vars(matched) if matched else {"used": None, "left_out": None}
    return {"period": text.period.name, "view": view, "measure": measure, **asdict(cell), **terms}


def _aggregates(results: list[dict[str, Any]]) -> list[dict[str, Any]]:
    values: dict[tuple[str, str], list[float]] = {}
    for result in results:
        if result["value"] is not None:
            values.setdefault((result["period"], result["measure"]), []).append(result["value"])
    return [{"period": period, "measure": measure, **aggregate(found)} for (period, measure), found in values.items()]
