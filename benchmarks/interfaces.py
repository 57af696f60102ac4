"""Time every command, and every page and endpoint that reads, on a small and a large installation.

python -m benchmarks.interfaces [small|large]

Requests that write are timed by benchmarks.labelling, and the jobs that they start by the commands here.
"""

import json
import os
import shlex
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from importlib import import_module

import psutil
import typer

from benchmarks.installation import DATA, installation, report
from benchmarks.labelling import Browser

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
bias list
bias show A
bias terms A --period {period} --view sentiment
bias sentences A Freiheit --period {period}
bias frequency A Freiheit
bias neighbours A Freiheit
bias changed A
bias vectors A --period {period} -o {out}/vectors.txt
bias score --vectors {out}/vectors.txt --spec anticommunism
bias report A -o {out}/report.zip
bias export-spec anticommunism -o {out}/lists.csv
bias add-spec {out}/lists.csv --name Own
bias specs
job list
job show 1
job wait 1
job cancel 1
user list
user invite
backup {out}/backup.zip
"""
# Scripted labels, since sending so many through the page would take minutes. A third of each stratum is neutral.
GIVE_LABELS = """
UPDATE annotation_assignment SET label = (
    SELECT CASE WHEN id % 3 = 0 OR stratum = 'neither' THEN 'P_Neutral'
    WHEN stratum = 'negative' THEN 'Negative' ELSE 'Positive' END FROM annotation_item WHERE id = item_id)
"""


def time_commands(ours, lines, **values):
    seconds = {}
    for line in lines.strip().splitlines():
        ours.run(*shlex.split(line.format(**{name: shlex.quote(str(value)) for name, value in values.items()})))
        seconds[" ".join(word for word in line.split()[:2] if "{" not in word)] = round(ours.seconds, 2)
    return seconds


def time_requests(ours, period):
    """The second of two requests, so that loading a library is not counted against one page."""
    hit = ours.run("corpus", "search", "C", "Freiheit", "--json")["lines"][0]
    values = {"source": [hit["source"]], "speech": [hit["speech"]], "year": [hit["date"][:4]], "word": ["Freiheit"]}
    values |= {"period": [period], "view": ["sentiment"], "report_id": [3], "experiment_id": [3]}
    program = [sys.executable, "-m", "benchmarks.interfaces", "addresses", json.dumps(values)]
    urls = json.loads(subprocess.check_output(program, env=os.environ | {"PARLASCOPE_HOME": str(ours.folder / "home")}))
    figures = {"first": {}, "again": {}, "web_mib": {}}
    with ours.serving() as server:
        web = psutil.Process(server.pid)
        admin = Browser(ours.port).join(ours.admin_path, "admin")
        admin.call("POST", "/studies/1/seats/1/", form={"take": ""}, expect=302)
        time.sleep(8)  # until the workers are up
        admin.get("/studies/1/label/")
        figures["web_mib"]["serving an annotator"] = web.memory_info().rss >> 20
        for card in admin.get("/api/studies/1/queue/?limit=200")["cards"]:  # or the lead's pages would hide these
            admin.call("PUT", f"/api/studies/1/answers/{card['id']}/", data={"label": "Negative", "token": "a" * 8})
        for name, url in urls:
            for turn in ("first", "again"):
                started = time.perf_counter()
                (reply := admin.send("GET", url)).read()
                if reply.status >= 500:
                    raise SystemExit(f"{url} failed")
                if reply.status == 200:
                    figures[turn][name] = max(figures[turn].get(name, 0), round(time.perf_counter() - started, 3))
        figures["web_mib"]["after everything"] = web.memory_info().rss >> 20
    return figures | {"not_timed": sorted({name for name, _ in urls} - set(figures["again"]))}


def addresses(given):
    """In a process of its own, which opens the installation."""
    import_module("parlascope").start_django()
    from parlascope.cli import COMMANDS
    from tests.everything import FIXED, patterns, urls_with

    ones = {parameter: [1] for _, parameters in patterns() for parameter in parameters}
    print(json.dumps([(name, url) for name, _, url in urls_with(ones | FIXED | json.loads(given))]))
    for group, (module, _) in COMMANDS.items():
        for name in getattr(typer.main.get_command(import_module(module).app), "commands", [""]):
            if f"\n{group} {name}" not in UNTIL_LABELS + FROM_LABELS:
                print("Not timed: parlascope", group, name, file=sys.stderr)


def measure(size):
    proceedings, sentences = SIZES[size]
    negative, positive = sorted(DATA.glob("lexicons/SentiWS*tive.txt"))
    with installation() as ours:
        commands = time_commands(
            ours, UNTIL_LABELS, proceedings=proceedings, size=sentences, negative=negative, positive=positive
        )
        with closing(sqlite3.connect(ours.folder / "home/parlascope.sqlite3")) as database, database:
            database.execute(GIVE_LABELS)
        corpus = ours.run("corpus", "show", "C", "--json")
        period = corpus["by_party"][0]["party"]
        commands |= time_commands(ours, FROM_LABELS, out=ours.folder, period=period)
        figures = {"words": corpus["tokens"], "commands": commands} | time_requests(ours, period)
    slowest_first = lambda times: dict(sorted(times.items(), key=lambda pair: -pair[1]))  # noqa: E731
    return figures | {name: slowest_first(figures[name]) for name in ("commands", "first", "again")}


if __name__ == "__main__":
    if sys.argv[1:2] == ["addresses"]:
        addresses(sys.argv[2])
    else:
        report({size: measure(size) for size in sys.argv[1:] or SIZES})
