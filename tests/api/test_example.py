import os
import subprocess
import sys
from pathlib import Path

import pytest

from parlascope.accounts.tokens import issue
from tests.support import LEXICON, invented_file, read_jsonl, serving, write

EXAMPLE = Path(__file__).parents[2] / "examples/whole_study.py"


@pytest.mark.django_db(transaction=True)
def test_the_example_runs_a_whole_study(cast, tmp_path):
    [entries] = LEXICON.values()
    lexicon = write(tmp_path, "seeds.tsv", "".join(f"{word}\t{sign}\n" for word, sign in entries.seeds.items()))
    lead, *annotators = (issue(user, "Example") for user in (cast.lead, cast.ana, cast.boris))
    tokens = {"LEAD_TOKEN": lead, "ANNOTATOR_TOKENS": ",".join(annotators)}
    with serving() as server:
        arguments = [sys.executable, EXAMPLE, server.url, invented_file(tmp_path, {1990: (16_000, 0.5)}), lexicon]
        done = subprocess.run(arguments, cwd=tmp_path, env=os.environ | tokens, capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stderr == ""
    assert "'sentence': 'This bill is shameful.', 'label': '" in done.stdout
    rows = read_jsonl(tmp_path / "example.jsonl")
    differing = [row for row in rows if row["annotator1"] not in (None, row["annotator2"])]
    assert len(rows) == 120
    assert {row["reconciliation"] for row in differing} == {"M_Negative"}
    assert {row["label"] for row in rows if row["stratum"] == "neither"} == {"Neutral"}
