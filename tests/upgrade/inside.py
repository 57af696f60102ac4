"""Runs in an upgraded installation: `python inside.py commands|visit JSON`. It prints what it saw as JSON."""

import contextlib
import html
import io
import json
import re
import sys
from urllib.parse import urlsplit

from parlascope import start_django
from parlascope.cli import main


def commands(lines):
    printed = {}
    for line in lines:
        with contextlib.redirect_stdout(io.StringIO()) as output:
            try:
                main(line.split())
            except SystemExit as stop:
                if stop.code:
                    raise
        printed[line] = output.getvalue()
    return printed


def visit(facts):
    start_django()
    from django.test import Client

    stranger, lead, admin = (Client(HTTP_HOST="localhost") for _ in range(3))
    lead.cookies["sessionid"] = facts["session"]
    admin.post("/login/", {"username": "admin", "password": facts["password"]})
    ways_in = {
        "password": admin.get("/people/"),
        "session": lead.get("/models/"),
        "token": stranger.get("/api/accounts/me/", headers={"Authorization": f"Bearer {facts['token']}"}),
        "invitation": stranger.get(facts["invitation"]),
    }
    pages, waiting = {}, ["/"]
    while waiting:
        url = waiting.pop()
        # One address of each kind, for each thing that was stored: not every sentence, cell and file format.
        kind = re.sub(r"(\d.*?/)\d.*|\.\w+$", r"\1", urlsplit(url).path)
        if kind not in pages:
            answer = admin.get(url)
            content = answer.getvalue()
            pages[kind] = answer.status_code
            if "html" in answer["Content-Type"]:
                waiting += map(html.unescape, re.findall(r'href="(/(?!static/)[^"#]*)', content.decode()))
    return {"ways in": {name: answer.status_code for name, answer in ways_in.items()}, "pages": pages}


if __name__ == "__main__":
    print(json.dumps({"commands": commands, "visit": visit}[sys.argv[1]](json.loads(sys.argv[2]))))
