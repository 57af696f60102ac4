"""Time the commands, pages and endpoints on a small and a large installation.

python -m benchmarks.interfaces [small|large]
"""

import shlex
import sqlite3
import sys
import zipfile
from contextlib import closing

from benchmarks.installation import DATA, installation, report
from benchmarks.interface_requests import time_requests

# For each size: its proceedings, and the sentences in its study.
SIZES = {
    "small": (DATA / "corpora/germaparl-wp13.tar.xz", 600),
    "large": (DATA / "corpora/parlamint-at", 20_000),
}
UNTIL_LABELS = """
corpus import C {proceedings} --language de
study sample S --corpus C --lexicon {positive} --lexicon {negative} --size {size}
"""
FROM_LABELS = """
--help
corpus list
corpus show C
corpus search C Freiheit
corpus frequency C Freiheit
corpus export C -o {out}/corpus.jsonl
study list
study agreement S
study freeze S
study export S -o {out}/study.csv
study import I {out}/study.csv
study add-round S --size 100 --validate C
study invite S
model train M --study S --base fasttext --epochs 3
model list
model show M
model evaluate M --study I
model export M -o {out}/model
model predict M {out}/study.csv -o {out}/predictions.jsonl
model score M --corpus C --name Scores
experiment run E --study S --base fasttext --seeds 2 --epochs 3
experiment list
experiment show E
experiment export E -o {out}/experiment.zip
scores list
scores trend Scores --by party
scores estimate Scores
scores export Scores -o {out}/scores.parquet
scores add-round Scores --size 100
bias check --corpus C --spec anticommunism --periods party
bias run A --corpus C --spec anticommunism --periods party --method counts
bias report A -o {out}/report.zip
"""
FROM_REPORT = """
bias list
bias show A
bias terms A --period {period} --view sentiment
bias sentences A Freiheit --period {period}
bias frequency A Freiheit
bias neighbours A Freiheit
bias changed A
bias vectors A --period {period} -o {out}/vectors.txt
bias score --vectors {out}/vectors.txt --spec anticommunism
bias export-spec anticommunism -o {out}/lists.csv
bias add-spec {out}/lists.csv --name Own
bias specs
job list
job show 1
job wait 1
job cancel 1
bias repeat R {out}/manifest.json
user list
user invite
backup {out}/backup.zip
"""
# Scripted labels, since sending so many through the page would take minutes. A third of each stratum is neutral,
# and the first sentence is left to reconcile.
GIVE_LABELS = """
UPDATE annotation_assignment SET label = (
    SELECT CASE WHEN id % 3 = 0 OR stratum = 'neither' THEN 'P_Neutral'
    WHEN stratum = 'negative' THEN 'Negative' ELSE 'Positive' END FROM annotation_item WHERE id = item_id);
UPDATE annotation_assignment SET label = iif(coder_id = 1, 'Negative', 'Positive') WHERE item_id = 1;
UPDATE annotation_item SET disagreement = 'hard' WHERE id = 1;
"""


def time_commands(ours, lines, **values):
    seconds = {}
    for line in lines.strip().splitlines():
        ours.run(*shlex.split(line.format(**{name: shlex.quote(str(value)) for name, value in values.items()})))
        seconds[" ".join(word for word in line.split()[:2] if "{" not in word)] = ours.seconds
    return seconds


def measure(size):
    proceedings, sentences = SIZES[size]
    negative, positive = sorted(DATA.glob("lexicons/SentiWS*tive.txt"))
    with installation() as ours:
        commands = time_commands(
            ours, UNTIL_LABELS, proceedings=proceedings, size=sentences, negative=negative, positive=positive
        )
        with closing(sqlite3.connect(ours.folder / "home/parlascope.sqlite3")) as database, database:
            database.executescript(GIVE_LABELS)
        corpus = ours.run("corpus", "show", "C", "--json")
        period = corpus["by_party"][0]["party"]
        commands |= time_commands(ours, FROM_LABELS, out=ours.folder, period=period)
        zipfile.ZipFile(ours.folder / "report.zip").extract("manifest.json", ours.folder)
        commands |= time_commands(ours, FROM_REPORT, out=ours.folder, period=period)
        figures = {"words": corpus["tokens"], "commands": commands} | time_requests(ours, period)
        with installation() as empty:
            commands |= time_commands(empty, "restore {out}/backup.zip", out=ours.folder)
    return figures | {kind: slowest_first(figures[kind]) for kind in ("commands", "first", "again", "writes")}


def slowest_first(seconds):
    return {name: round(seconds[name], 3) for name in sorted(seconds, key=seconds.get, reverse=True)}


if __name__ == "__main__":
    report({size: measure(size) for size in sys.argv[1:] or SIZES})
