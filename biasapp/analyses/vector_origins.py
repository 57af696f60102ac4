"""Recognise a file of vectors that was downloaded from an analysis here, since its format holds no metadata."""

from pathlib import Path

from biasapp.analyses.services import require_language
from biasapp.methods.divided_corpus import NOT_COMMON
from biasapp.methods.own_vectors import Origin
from biasapp.models import Analysis
from biasapp.specifications.specification import Specification
from parlascope.vector_files import first_vectors


def origin_of(path: Path, specification: Specification) -> Origin | None:
    """Analyses of the same text share their vectors. The newest with these term lists is preferred."""
    (first_vector,) = first_vectors(path, 1)[1]
    analyses = Analysis.objects.light().select_related("corpus_version__corpus").order_by("-pk")
    sources = [
        (each, *place) for each in analyses if each.is_readable and (place := each.explorer.source_of(first_vector))
    ]
    if not sources:
        return None
    lists = list(specification.all_lists())
    with_these_lists = [source for source in sources if list(source[0].specification.all_lists()) == lists]
    analysis, period, seed = (with_these_lists or sources)[0]
    require_language(analysis.corpus_version, specification)
    return Origin(
        analysis=analysis.name,
        period=period,
        seed=seed if len(analysis.design.word2vec_seeds) > 1 else None,
        language=analysis.corpus_version.corpus.language,
        year=next(each["terms_of"] for each in analysis.findings["periods"] if each["name"] == period),
        not_common=_not_common(analysis, period) if with_these_lists else {},
    )


def _not_common(analysis: Analysis, period: str) -> dict[tuple[str, str], list[str]]:
    return {
        (result["view"], name): [word for word, why in words.items() if why == NOT_COMMON]
        for result in analysis.results_with_terms()
        if (result["measure"], result["period"]) == ("weat", period)
        for name, words in result["left_out"].items()
    }
