"""The job that runs an analysis."""

import json

from django.conf import settings

from biasapp.methods import analysis as method
from biasapp.methods.cbt import WINDOW
from biasapp.methods.specification import Specification
from biasapp.methods.terms import NORMALISER
from biasapp.methods.vectors import WORD2VEC
from biasapp.models import Analysis
from biasapp.services import periods_for
from parlascope.corpus.models import CorpusVersion
from parlascope.errors import UserError
from parlascope.jobs.attempt import Attempt
from parlascope.names import new_name
from parlascope.provenance import library_versions

FORMAT = 1


def run_analysis(attempt: Attempt) -> None:
    params, chosen = attempt.params, attempt.params["settings"]
    version = CorpusVersion.objects.get(pk=params["corpus_version"])
    findings = method.Analyser(
        store=version.store,
        language=version.corpus.language,
        specification=Specification(json.loads(params["specification"])),
        periods=periods_for(version, chosen["periods"]),
        seeds=chosen["seeds"],
        with_chair=chosen["with_chair"],
        cache=settings.HOME / "vectors",
        scratch=attempt.scratch,
        report=attempt.report,
    ).run()
    if not findings["periods"]:
        raise UserError(f"None of the periods has any speech of the corpus “{version.corpus}”.")

    graph = {"window": WINDOW, "min_count": method.GRAPH_MIN_COUNT, "tiny_min_count": method.TINY_GRAPH_MIN_COUNT}
    with attempt.finishing() as outcome:
        analysis = Analysis.objects.create(
            name=new_name(Analysis.objects.all(), params["name"]),
            corpus_version=version,
            specification_json=params["specification"],
            format=FORMAT,
            settings=chosen | {"normaliser": NORMALISER, "word2vec": WORD2VEC, "graph": graph},
            findings=findings,
            libraries=library_versions(*method.LIBRARIES),
            created_by=attempt.owner,
        )
        outcome.url, outcome.result = analysis.get_absolute_url(), {"analysis": analysis.name}
