import json
import tarfile

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from biasapp.demo import SPECIFICATION
from biasapp.methods import analysis as method
from biasapp.methods.specification import load_specification
from biasapp.models import Analysis
from biasapp.services import order_analysis, results_table
from parlascope.errors import UserError
from parlascope.jobs import services
from parlascope.jobs.attempt import execute
from parlascope.jobs.models import Job
from tests.support import import_corpus, invented_file, run, write, write_jsonl

pytestmark = pytest.mark.django_db


def analyse(corpus, name="A", specification=SPECIFICATION, preset="decade", **options):
    run(order_analysis(name, corpus, specification, preset, **options))
    return Analysis.objects.get(name=name)


def test_a_planted_bias_is_found_with_its_sign(tmp_path, monkeypatch):
    decades = {1970: (60_000, 0.8), 1990: (505_000, 0.8), 2000: (505_000, -0.8)}
    undated = write_jsonl(tmp_path, "undated.jsonl", [{"text": "Three undated words."}])
    corpus = import_corpus("C", invented_file(tmp_path, decades), undated, language="en")
    analysis = analyse(corpus, seeds=2)
    values = dict(results_table(analysis).group_by(pl.format("{} {}", "period", "measure")).agg("value").rows())
    assert min(values["1990s weat"]) > 1 > -1 > max(values["2000s weat"])
    assert min(values["1990s cbt"] + values["1970s cbt"]) > 3 > -3 > max(values["2000s cbt"])
    assert max(values["1990s ect"]) < 0
    assert values["1970s weat"] == values["1970s ect"] == [None] * 3
    assert (analysis.findings["empty_periods"], analysis.findings["undated_tokens"]) == (["1980s"], 3)

    monkeypatch.setattr(method, "train_vectors", None)  # the kept vectors must do
    assert analyse(corpus, "Again", seeds=2).findings == analysis.findings


def test_the_chair_counts_unless_it_is_left_out(corpus):
    with_chair, without = (analyse(corpus, str(flag), with_chair=flag).findings["periods"] for flag in (True, False))
    assert sum(period["tokens"] for period in with_chair) == corpus.current.summary["tokens"]
    assert without[0]["tokens"] < with_chair[0]["tokens"]


def test_what_cannot_work_is_refused_at_once(corpus, tmp_path):
    with pytest.raises(UserError, match="is in German, but the corpus “Small” is in English"):
        analyse(corpus, specification=load_specification("antisemitism"))
    with pytest.raises(UserError, match="has a date"):
        analyse(import_corpus("U", write(tmp_path, "t.csv", "text\nUndated."), language="en"))
    with pytest.raises(UserError, match="outside these periods"):
        analyse(
            import_corpus("L", write(tmp_path, "t.csv", "text,date\nLate.,2024-01-01"), language="en"), preset="deuparl"
        )


def test_a_period_of_one_word_gives_reasons(tmp_path):
    analysis = analyse(import_corpus("C", write(tmp_path, "t.csv", "text,date\nHello.,2024-01-01"), language="en"))
    assert results_table(analysis)["reason"].null_count() == 0


def test_real_germaparl_sittings_fall_into_the_papers_periods(data, tmp_path):
    for archive in data.glob("corpora/germaparl-*.tar.xz"):
        with tarfile.open(archive) as tar:
            for member in [tar.next() for _ in range(4)][1:]:
                write(tmp_path, member.name, tar.extractfile(member).read())
    analysis = analyse(import_corpus("G", tmp_path, language="de"), "A", load_specification("antisemitism"), "deuparl")
    assert [period["name"] for period in analysis.findings["periods"]] == ["CDU2", "SPD2", "CDU3"]
    table = results_table(analysis)
    assert (table["value"].is_null() == table["reason"].is_not_null()).all()
    assert table["reason"].str.starts_with("Too few known terms").any()


def test_the_form_queues_an_analysis_with_uploaded_term_lists(corpus, cast, client):
    client.force_login(cast.lead)
    form = {"name": "A", "corpus": corpus.pk, "specification": "antisemitism", "periods": "decade", "seeds": 1}
    assert "is in German, but the corpus" in client.post("/bias/new/", form).text
    lists = SimpleUploadedFile("lists.json", json.dumps(SPECIFICATION.document).encode())
    job_page = client.post("/bias/new/", form | {"specification": "file", "file": lists}).url
    execute(services.claim(Job.objects.active().get().pk))
    assert Analysis.objects.get().get_absolute_url() in client.get(job_page).text
    assert "Too little text for vectors" in client.get(Analysis.objects.get().get_absolute_url()).text
