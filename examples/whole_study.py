"""A whole study through the API: import, sample, label, reconcile, freeze, export, train and predict.

    LEAD_TOKEN=... ANNOTATOR_TOKENS=...,... python whole_study.py http://127.0.0.1:8000 SPEECHES LEXICON

SPEECHES is a file of English proceedings, and each line of LEXICON has a word, a tab and 1 or -1. The labels here
come from a toy rule, where yours come from people.
"""

import os
import sys
import time
import uuid
from pathlib import Path

import requests

ADDRESS, SPEECHES, LEXICON = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
SIGNS = {word: int(sign) for word, sign in (line.split("\t") for line in LEXICON.read_text("utf-8").splitlines())}


class Caller:
    def __init__(self, token):
        self.headers = {"Authorization": f"Bearer {token}"}

    def __call__(self, method, path, **options):
        answer = requests.request(method, f"{ADDRESS}/api/{path}", headers=self.headers, timeout=300, **options)
        if not answer.ok:
            sys.exit(f"{method} {path}: {answer.status_code} {answer.text}")
        return answer.json() if answer.headers.get("Content-Type") == "application/json" else answer.content

    def create(self, path, **options):
        """Start a job, wait for it, and return the id of what it created."""
        job = self("POST", path, **options)
        while job["is_active"]:
            time.sleep(0.2)
            job = self("GET", f"jobs/{job['id']}/")
        if job["state"] != "done":
            sys.exit(f"{job['title']}: {job['error']}")
        return next(iter(job["made"].values()))


def toy_label(text, words_read):
    tone = sum(SIGNS.get(word, 0) for word in text.lower().rstrip(".").split()[:words_read])
    return "Negative" if tone < 0 else "Positive" if tone > 0 else "P_Neutral"


lead = Caller(os.environ["LEAD_TOKEN"])
annotators = [Caller(token) for token in os.environ["ANNOTATOR_TOKENS"].split(",")]

with SPEECHES.open("rb") as file:
    corpus = lead.create("corpora/", data={"name": "Example", "language": "en"}, files={"files": file})
with LEXICON.open("rb") as file:
    plan = {"name": "Example", "corpora": [corpus], "size": 120}
    study = "studies/{}/".format(lead.create("studies/sample/", data=plan, files={"lexicon_files": file}))

for seat, annotator in enumerate(annotators, 1):
    annotator("POST", "work/", json=lead("POST", f"{study}seats/{seat}/invitation/"))
    while cards := annotator("GET", f"{study}queue/")["cards"]:
        for card in cards:
            # With the same token, a request that got no answer can safely be sent again.
            answer = {"label": toy_label(card["text"], 4 * seat), "token": uuid.uuid4().hex, "replaces": card["token"]}
            annotator("PUT", f"{study}answers/{card['id']}/", json=answer)

print("Alpha on three classes:", lead("GET", f"{study}agreement/")["three"]["nominal"])
lead("POST", f"{study}disagreements/")  # start reconciling, which makes the labels final
for item in lead("GET", f"{study}disagreements/", params={"limit": 1000})["results"]:
    lead("PUT", f"{study}disagreements/{item['number']}/", json={"label": "M_Negative", "note": "Settled by a rule."})

dataset = lead("POST", f"{study}datasets/")
Path("example.jsonl").write_bytes(lead("GET", f"{study}datasets/{dataset['version']}.jsonl"))

model = lead.create("models/", json={"name": "Example", "dataset": dataset["id"], "base": "fasttext"})
print("Test macro-F1:", lead("GET", f"models/{model}/")["test"]["macro_f1"])
print(lead("POST", f"models/{model}/predictions/", json={"sentences": ["This bill is shameful."]})["predictions"])
