"""This app's part of tests/everything.py."""

from biasapp.analyses.services import order_check, order_vector_scores
from biasapp.demo import SPECIFICATION
from biasapp.methods import design
from biasapp.specifications.saved import save_specification
from tests.biasapp.support import analyse
from tests.support import run, write


def add_to_scene(cast, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(design, "FEWEST_TOKENS_FOR_VECTORS", 1000)
    analysis = analyse(corpus, method="counts")
    return {
        "job_id": [
            run(order_check(corpus.current, analysis.design), cast.lead).pk,
            run(order_vector_scores(write(tmp_path, "v.txt", "miner 1 2"), SPECIFICATION, None), cast.lead).pk,
        ],
        "analysis_id": [analysis.pk],
        "specification_id": [save_specification(SPECIFICATION, cast.lead, "Own").pk],
        "period": ["1990s"],
        "view": ["order"],
    }
