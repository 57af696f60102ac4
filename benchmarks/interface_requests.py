"""The requests of benchmarks.interfaces: every address that can be read, and the API's operations that write."""

import json
import subprocess
import sys
import time
from importlib import import_module

import psutil
import requests

from benchmarks.labelling import Browser

FILES = {
    "speeches": ("speeches.csv", "text\nGuten Tag."),
    "labels": ("labels.csv", "text,label\nSchrecklich.,-1"),
    "lexicon": ("lexicon.tsv", "schlecht\t-1\ngut\t1"),
}
# In this order, each finds what it needs. @NAME is a file, and $ is the id in the last answer that had one.
WRITES = """
POST accounts/ {"role": "annotator"}
PATCH accounts/2/ {"role": "researcher"}
POST accounts/2/password-link/
POST jobs/demo/
POST jobs/$/cancel/
POST corpora/ {"name": "N", "language": "de", "files": "@speeches"}
POST corpora/1/files/ {"files": "@speeches"}
POST lexicons/ {"name": "L", "lexicon_files": "@lexicon"}
POST schemes/ {"name": "Stance", "labels": [{"name": "For"}, {"name": "Against"}]}
POST studies/sample/ {"name": "N", "corpora": [1], "lexicons": [1], "size": 600}
POST studies/import/ {"name": "N", "file": "@study.csv"}
PATCH studies/1/ {"guidelines": "# Ours"}
POST studies/1/datasets/
POST studies/1/seats/
POST studies/1/seats/3/invitation/
POST studies/1/seats/2/move/ {"seats": [3]}
POST studies/2/seats/
PUT studies/2/seats/3/holder/
DELETE studies/2/seats/3/holder/
PUT studies/1/rounds/2/ {"seats": [1, 2]}
POST studies/1/rounds/ {"size": 100}
POST studies/1/known-answers/ {"kind": "check", "file": "@labels"}
DELETE studies/1/known-answers/$/?confirmation=labels
POST studies/1/known-answers/$/restore/
PUT studies/1/disagreements/1/ {"label": "Negative"}
DELETE studies/2/?confirmation=I
POST studies/2/restore/
POST models/ {"name": "N", "dataset": 1, "base": "fasttext"}
POST models/register/ {"name": "N", "dataset": 1, "base": "some/model"}
POST models/1/predictions/ {"sentences": ["Das ist gut."]}
POST experiments/ {"name": "N", "dataset": 1, "bases": ["fasttext"]}
POST experiments/4/resume/
DELETE experiments/4/
POST scores/ {"name": "N", "model": 1, "corpus": 1, "percent": 50}
POST scores/2/resume/
DELETE scores/2/
POST scores/1/estimates/
POST scores/1/next-round/ {"size": 100}
POST bias/specifications/ {"name": "N", "file": "@lists.csv"}
PUT bias/specifications/$/ {"name": "N", "file": "@lists.csv"}
DELETE bias/specifications/$/
POST bias/checks/ {"corpus": 1, "specification": "anticommunism"}
POST bias/analyses/ {"name": "N", "corpus": 1, "specification": "anticommunism"}
POST bias/analyses/repeat/ {"name": "N", "manifest": "@manifest.json"}
POST bias/vectors/ {"specification": "anticommunism", "vectors": "@vectors.txt"}
DELETE accounts/me/tokens/1/
"""


def time_requests(ours, period):
    hit = ours.run("corpus", "search", "C", "Freiheit", "--json")["lines"][0]
    values = {"source": [hit["source"]], "speech": [hit["speech"]], "year": [hit["date"][:4]], "word": ["Freiheit"]}
    values |= {"period": [period], "view": ["sentiment"], "report_id": [3], "experiment_id": [3]}
    program = [sys.executable, "-m", __name__, json.dumps(values)]
    urls = json.loads(subprocess.check_output(program, env=ours.environment))
    with ours.serving() as server:
        web = psutil.Process(server.pid)
        admin = Browser(ours.port).join(ours.admin_path, "admin")
        Browser(ours.port).join(ours.run("user", "invite", "--address", "").strip(), "guest")
        admin.call("POST", "/studies/1/seats/1/", form={"take": ""}, expect=302)
        admin.get("/studies/1/label/")
        for card in admin.get("/api/studies/1/queue/?limit=200")["cards"]:  # or the lead's pages would hide these
            admin.call("PUT", f"/api/studies/1/answers/{card['id']}/", data={"label": "Negative", "token": "a" * 8})
        memory = {"serving an annotator": web.memory_info().rss >> 20}
        figures = time_reads(admin, urls) | {"writes": time_writes(ours)}
        return figures | {"web_mib": memory | {"after everything": web.memory_info().rss >> 20}}


def time_reads(admin, urls):
    """The first request also loads libraries and fills caches. Of an address's variants, the slowest counts."""
    wait_for_quiet()
    figures = {"first": {}, "again": {}}
    for name, url in urls:
        for seconds in figures.values():
            started = time.perf_counter()
            (reply := admin.send("GET", url)).read()
            if reply.status >= 500:
                raise SystemExit(f"{url} failed")
            if reply.status == 200:
                seconds[name] = max(seconds.get(name, 0), time.perf_counter() - started)
    return figures | {"not_read": sorted({name for name, _ in urls} - set(figures["again"]))}


def time_writes(ours):
    """Until the answer. A job that it starts is cancelled, since the commands have timed its work."""
    api, session = f"http://127.0.0.1:{ours.port}/api/", requests.Session()
    session.headers["Authorization"] = f"Bearer {ours.run('user', 'token', 'admin').strip()}"
    seconds, last_id = {}, None
    for line in WRITES.strip().splitlines():
        method, path, fields = f"{line} {{}}".split(" ", 2) if "{" not in line else line.split(" ", 2)
        fields = json.loads(fields)
        named = {field: value[1:] for field, value in fields.items() if str(value).startswith("@")}
        files = {field: FILES.get(name) or (name, (ours.folder / name).read_bytes()) for field, name in named.items()}
        body = {"data": fields | dict.fromkeys(files), "files": files} if files else {"json": fields}
        wait_for_quiet()
        started = time.perf_counter()
        reply = session.request(method, api + path.replace("$", str(last_id)), **body)
        if not reply.ok:
            print("Not timed:", line, reply.text, file=sys.stderr)
            continue
        seconds[f"{method} {path}"] = time.perf_counter() - started
        last_id = reply.json().get("id", last_id) if reply.content else last_id
        if reply.status_code == 202:
            session.post(f"{api}jobs/{last_id}/cancel/")
    return seconds


def wait_for_quiet():
    while psutil.cpu_percent(0.2) > 25:
        pass


if __name__ == "__main__":  # the addresses, from a process that opens the installation
    import_module("parlascope").start_django()
    everything = import_module("tests.everything")
    ones = {parameter: [1] for _, parameters in everything.patterns() for parameter in parameters}
    found = everything.urls_with(ones | everything.FIXED | json.loads(sys.argv[1]))
    print(json.dumps([(name, url) for name, _, url in found]))
