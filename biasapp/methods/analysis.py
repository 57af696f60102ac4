"""A whole analysis, in steps that separate jobs can take: each keeps what was slow to make."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from biasapp.measures import cbt, draws, shuffles
from biasapp.measures import cells as scoring
from biasapp.measures.cells import Cell, Views
from biasapp.measures.sentiment import VIEW, sentiment_cell
from biasapp.methods.arrays import Floats
from biasapp.methods.cache import Kept
from biasapp.methods.cooccurrence import count_pairs, ppmi
from biasapp.methods.count_vectors import count_vectors
from biasapp.methods.design import COUNT_VECTORS, SETTINGS, WINDOW, WORD2VEC
from biasapp.methods.divided_corpus import GRAPH, VECTORS, Division, Slice
from biasapp.methods.period_text import Text
from biasapp.methods.terms import Matched
from biasapp.methods.vocabulary import Vocabulary
from biasapp.methods.word2vec import train_word2vec
from parlascope.corpus.scores import Scores
from parlascope.provenance import library_versions

# "results" has a record for each period, view and measure, and "aggregates" one for each period and measure.
Scored = dict[str, list[dict[str, Any]]]


class Analyser:
    def __init__(self, division: Division) -> None:
        self.division, self.design = division, division.design

    def kept_word2vec(self, of: Slice, seed: int) -> Kept:
        gensim = library_versions("gensim")["gensim"]
        return of.kept_counts.derived("word2vec.npy", settings=WORD2VEC, seed=seed, gensim=gensim)

    def kept_count_vectors(self, of: Slice) -> Kept:
        return of.kept_counts.derived("count-vectors.npy", settings=COUNT_VECTORS, **_numerics())

    def kept_graph(self, of: Slice) -> Kept:
        return of.kept_counts.derived("graph.npz", window=WINDOW, min_count=of.min_count(GRAPH), **_numerics())

    def kept_shuffle(self, number: int) -> Kept:
        periods = [(each.name, each.kept_counts.path.name) for each in self.division.slices]
        design = self.design.to_json() | {
            "periods": periods,
            "division": None,
            "seeds": None,
            "shuffles": None,
            "scoring": None,
        }
        return self.division.corpus.kept_tokens.derived(
            "shuffle.json", number=number, design=design, settings=SETTINGS, **_numerics()
        )

    def train(self, of: Slice, seed: int, scratch: Path, report: Callable[[float], None]) -> None:
        vocabulary = _vocabulary(of, VECTORS)
        self.kept_word2vec(of, seed).made(
            lambda file: np.save(
                file, train_word2vec(of.text.chunks(vocabulary), vocabulary.counts, seed, scratch, report)
            )
        )

    def score_word2vec(self, of: Slice) -> Scored:
        paths = [self.kept_word2vec(of, seed).path for seed in self.design.word2vec_seeds]
        return self._score_vectors(of, paths, {"weat": "weat", "ect": "ect"})

    def score_count_vectors(self, of: Slice) -> Scored:
        path = self.kept_count_vectors(of).made(
            lambda file: np.save(file, _count_vectors(of.text, _vocabulary(of, VECTORS)))
        )
        return self._score_vectors(of, [path], self.design.count_measures)

    def score_graph(self, of: Slice) -> Scored:
        vocabulary = _vocabulary(of, GRAPH)
        path = self.kept_graph(of).made(
            lambda file: sparse.save_npz(file, _graph(of.text, vocabulary), compressed=False)
        )
        rows = vocabulary.rows(self.division.number_of)
        views = scoring.on_graph(cbt.Graph(sparse.load_npz(path)), self.division.matches(of, GRAPH), rows)
        return self._scored(of, {"cbt": views}, vocabulary)

    def score_sentiment(self, of: Slice, scores: Scores) -> Scored:
        cell, figures = sentiment_cell(self.division, of, scores)
        return {"results": [self._record(of, "sentiment", VIEW, cell) | {"mentions": figures}], "aggregates": []}

    def without_vectors(self, of: Slice) -> Scored:
        second_method = self.design.count_measures if any(each.has_vectors for each in self.division.slices) else {}
        results = [
            self._record(of, measure, view, Cell(reason=of.too_small))
            for measure in dict.fromkeys(["weat", "ect", *second_method.values()])
            for view in self.design.specification.views
        ]
        return {"results": results, "aggregates": []}

    def shuffle(self, number: int) -> shuffles.Shuffle:
        kept = self.kept_shuffle(number)
        return json.loads(kept.made(lambda file: file.write(json.dumps(self._shuffle(number)).encode())).read_bytes())

    def files(self) -> dict[str, Any]:
        """The kept files from which a finished analysis can be explored."""
        corpus = self.division.corpus
        periods = {}
        for each in self.division.slices:
            vectors = [self.kept_word2vec(each, seed) for seed in self.design.word2vec_seeds]
            names = [kept.path.name for kept in vectors or [self.kept_count_vectors(each)]]
            periods[each.name] = {"counts": each.kept_counts.path.name, "vectors": names * each.has_vectors}
        return {"tokens": corpus.kept_tokens.path.name, "words": corpus.kept_words.path.name, "periods": periods}

    def _score_vectors(self, of: Slice, paths: list[Path], names: dict[str, str]) -> Scored:
        vocabulary = _vocabulary(of, VECTORS)
        seeds = [np.asarray(np.load(path, mmap_mode="r")) for path in paths]
        found = scoring.on_vectors(seeds, self.division.matches(of, VECTORS), vocabulary.rows(self.division.number_of))
        return self._scored(of, {names[measure]: views for measure, views in found.items()}, vocabulary)

    def _scored(self, of: Slice, measures: dict[str, Views], vocabulary: Vocabulary) -> Scored:
        """The measures have the same lists, and get the same random targets."""
        first = next(iter(measures.values()))
        targets = {row for lists in first.lists.values() for row in (*lists.T1[0].tolist(), *lists.T2[0].tolist())}
        is_no_term = ~np.isin(vocabulary.numbers, list(self.division.number_of.values()))
        stand_ins = draws.stand_ins(targets, vocabulary.counts, is_no_term & first.could_be_target) if targets else None
        scored: Scored = {"results": [], "aggregates": []}
        for measure, views in measures.items():
            cells, mean = scoring.score_views(views, stand_ins)
            scored["results"] += [self._record(of, measure, view, cell) for view, cell in cells.items()]
            scored["aggregates"] += [{"period": of.name, "measure": measure} | mean] if mean else []
        return scored

    def _record(self, of: Slice, measure: str, view: str, cell: Cell) -> dict[str, Any]:
        return {"period": of.name, "view": view, "measure": measure, **asdict(cell)}

    def _shuffle(self, number: int) -> shuffles.Shuffle:
        division = self.division
        words = division.corpus.speeches["words"].to_numpy()
        dealt = shuffles.deal([each.text.is_chosen for each in division.slices], words, number)
        scores: shuffles.Shuffle = {measure: {} for measure in ("cbt", *self.design.count_measures.values())}
        for real, is_chosen in zip(division.slices, dealt, strict=True):
            for measure, views in self._shuffled_views(real, Text(division.corpus, is_chosen)):
                values = views.values().items()
                scores[measure][real.name] = {view: value for view, value in values if not math.isnan(value)}
        return scores

    def _shuffled_views(self, real: Slice, text: Text) -> Iterator[tuple[str, Views]]:
        """A shuffled period keeps the real one's terms wherever they occur at all, so that only its text differs."""
        counts = text.count_words()
        for basis in [GRAPH] + [VECTORS] * real.has_vectors:
            matches = {view: each for view, each in self.division.matches(real, basis).items() if not each.shortage()}
            numbers = {word: self.division.number_of[word] for word in _words(matches)}
            vocabulary = Vocabulary(counts, real.min_count(basis), also=list(numbers.values()))
            rows = vocabulary.rows(numbers)
            for matched in matches.values():
                for name in matched.used:
                    matched.leave_out(name, numbers.keys() - rows.keys(), "too rare")
            if rows and basis == GRAPH:
                yield "cbt", scoring.on_graph(cbt.Graph(_graph(text, vocabulary)), matches, rows)
            elif rows:
                found = scoring.on_vectors([_count_vectors(text, vocabulary)], matches, rows)
                yield from ((self.design.count_measures[measure], views) for measure, views in found.items())


def joined(pieces: Sequence[Scored]) -> Scored:
    return {key: [record for piece in pieces for record in piece[key]] for key in ("results", "aggregates")}


def _words(matches: dict[str, Matched]) -> set[str]:
    return {word for matched in matches.values() for words in matched.used.values() for word in words}


def _numerics() -> dict[str, str]:
    return {name: version for name, version in library_versions("numpy", "scipy").items() if name != "parlascope"}


def _vocabulary(of: Slice, basis: str) -> Vocabulary:
    return Vocabulary(of.counts(), of.min_count(basis))


def _graph(text: Text, vocabulary: Vocabulary) -> sparse.csr_array:
    return ppmi(count_pairs(text.chunks(vocabulary), max(len(vocabulary), 1)))


def _count_vectors(text: Text, vocabulary: Vocabulary) -> Floats:
    return count_vectors(count_pairs(text.chunks(vocabulary), max(len(vocabulary), 1)))
