"""An installation that has one of everything, and every URL of it."""

from urllib.parse import quote

from django.urls import URLResolver, get_resolver, reverse

from annotation.exports.datasets import freeze
from annotation.labels import reconciliation
from annotation.labels.card_ids import card_id
from annotation.sampling import lexicons, samples
from annotation.studies import known_answers
from biasapp.analyses.services import order_check, order_vector_scores
from biasapp.demo import SPECIFICATION
from biasapp.methods import design
from biasapp.specifications.saved import save_specification
from parlascope.accounts.invitations import invite
from parlascope.accounts.tokens import issue
from tests.biasapp.support import analyse
from tests.support import LEXICON, answer, corpus_order, label_all, label_item, run, write
from training.classifiers.services import order_training
from training.experiments.services import Plan, begin_experiment, order_experiment
from training.models import Classifier, ScoredCorpus
from training.scores.services import Request, order_scoring

MARKUP = '<script>alert("x")</script>'
_QUERIES = {
    "source={source}&speech={speech}": "corpus:speech api:Speech",
    "q={word}": "corpus:search corpus:search-count corpus:search-csv corpus:frequency corpus:frequency-chart "
    "corpus:frequency-csv api:Hits api:Frequency",
    "period={period}&view={view}&word={word}": "biasapp:cell biasapp:cloud biasapp:sentences "
    "biasapp:sentences-csv biasapp:vectors",
    "name=antisemitism": "biasapp:specification-file",
    "corpus={corpus_id}": "api:Coverage",
    "corpus={corpus_id}&model={classifier_id}": "api:ScoringTime",
    "labelled=0&predicted=0": "api:ReportCell",
    "group=All&period={year}": "api:PointSentences training:scored-sentences",
    "period={period}&view={view}": "api:OpenedScore",
    "period={period}&word={word}": "api:WordSentences",
    "word={word}": "api:WordFrequency api:Neighbours biasapp:map",
    "period={period}": "api:CommonestWords api:PeriodVectors",
}
QUERIES = {name: f"?{query}" for query, names in _QUERIES.items() for name in names.split()}
# The values that do not depend on what an installation holds.
FIXED = {
    **{name: [0] for name in ("model", "labelled", "predicted", "estimate")},
    "table": ["classes"],
    "table_format": ["tex"],
    "figure": ["calibration"],
    "unit": ["speeches"],
    "data_format": ["csv"],
    "number": [1, 2],
    "version": [1],
    "extension": ["jsonl", "csv", "xlsx", "md", "zip", "bin"],
    "token": ["spent"],
}


def patterns(resolver=None, namespace="", parameters=()):
    for entry in (resolver or get_resolver()).url_patterns:
        own = (*parameters, *entry.pattern.converters)
        if isinstance(entry, URLResolver):
            yield from patterns(entry, f"{entry.namespace}:" if entry.namespace else namespace, own)
        else:
            yield namespace + entry.name, own


def urls_with(values):
    """Each URL's name, the names of its parameters, and its address."""
    found = []
    for name, parameters in patterns():
        query = QUERIES.get(name, "").format(**{key: quote(str(each[0])) for key, each in values.items()})
        for variant in range(max((len(values[parameter]) for parameter in parameters), default=1)):
            arguments = {parameter: values[parameter][variant % len(values[parameter])] for parameter in parameters}
            found.append((name, set(parameters), reverse(name, kwargs=arguments) + query))
    return found


def make_everything(study, cast, corpus, tmp_path, monkeypatch):
    """The values that each parameter of a URL can take. Ana has still to label sentence 2, which has SECRETs."""
    label_item(study.items.get(number=1), "Negative", "Positive")
    reconciliation.reconcile(study.items.get(number=1), cast.ana, "Negative", False, MARKUP)
    hidden = study.items.get(number=2)
    answer(hidden.assignments.get(coder__user=cast.boris), "M_Positive", comment="SECRET-comment")
    study.items.filter(number=2).update(name="SECRET-name", party="SECRET-party", stratum="SECRET-stratum")
    label_all(
        study,
        lambda assignment: (
            None if assignment.item_id == hidden.pk else ["Negative", "Positive"][assignment.item_id % 2]
        ),
    )
    run(order_training("M", freeze(study), "fasttext", epochs=1), cast.lead)
    classifier = Classifier.objects.get()
    scored = Request(classifier, corpus).begin(None, cast.lead)
    run(order_scoring(scored))
    share = {"class": MARKUP, "raw": 0.5, "corrected": 0.4, "low": 0.3, "high": 0.5}
    counts = {"labelled": 30, "skipped": 1, "unlabelled": 0, "is_about_all": True, "macro_f1": 0.5}
    counts |= {"study_id": study.pk, "frame_sentences": 100}
    ScoredCorpus.objects.update(estimates=[{"source": MARKUP, "frame": "all sentences", "shares": [share], **counts}])
    experiment = begin_experiment("E", classifier.dataset, Plan(["fasttext"], ["three"], 1, epochs=1), cast.lead)
    run(order_experiment(experiment))
    monkeypatch.setattr(design, "FEWEST_TOKENS_FOR_VECTORS", 1000)
    analysis = analyse(corpus, method="counts")
    checks = known_answers.add_known_answers(study, "check", write(tmp_path, "c.csv", "text,label\nAwful.,-1\n"))
    preview = run(corpus_order("T", [write(tmp_path, "t.csv", "text\nHello.")], "en", previews_tables=True), cast.lead)
    issue(cast.lead, MARKUP)
    return FIXED | {
        "study_id": [study.pk],
        "corpus_id": [corpus.pk],
        "job_id": [
            run(samples.order_preview(samples.plan_params(samples.Plan("P", [corpus], LEXICON, 60))), cast.lead).pk,
            preview.pk,
            run(order_check(corpus.current, analysis.design), cast.lead).pk,
            run(order_vector_scores(write(tmp_path, "v.txt", "miner 1 2"), SPECIFICATION, None), cast.lead).pk,
        ],
        "classifier_id": [classifier.pk],
        "evaluation_id": [classifier.own_evaluation.pk],
        "report_id": [experiment.pk],
        "experiment_id": [experiment.pk],
        "scoring_id": [scored.pk],
        "analysis_id": [analysis.pk],
        "lexicon_id": [lexicons.save_lexicon("L", LEXICON).pk],
        "user_id": [cast.boris.pk],
        "assignment_id": [card_id(hidden.assignments.get(coder__user=cast.boris))],
        "round_id": [study.rounds.get(name="first").pk, checks.pk],
        "link_id": [invite("account", "annotator", None)[0].pk],
        "token_id": [cast.lead.api_tokens.get().pk],
        "specification_id": [save_specification(SPECIFICATION, cast.lead, "Own").pk],
        "source": ["invented-1.jsonl"],
        "speech": [1],
        "word": ["the"],
        "period": ["1990s"],
        "view": ["order"],
        "year": [1990],
    }
