"""WEAT and ECT on vectors that the user brings."""

from typing import Any

from biasapp.analyses.own_vectors import score_vectors
from biasapp.requests import OwnVectorsRequest
from biasapp.results import wording
from parlascope.errors import listing
from parlascope.ui.console import AsJson, command_group, print_json, print_table

app = command_group()


@app.command()
def score(wanted: OwnVectorsRequest, as_json: AsJson = False) -> None:
    """Measure WEAT and ECT on word vectors of your own."""
    scores = score_vectors(wanted)
    if as_json:
        print_json(scores)
        return
    rows: list[tuple[Any, ...]] = [
        (
            view,
            *(found["weat"]["effect_size"], wording.span(found["weat"]["interval"])),
            *(found["ect"], wording.span(found["ect_interval"])),
            found["reason"] or wording.significance(found["weat"]),
        )
        for view, found in scores["views"].items()
    ]
    print_table(["View", "WEAT", "95% interval", "ECT", "95% interval", "WEAT's significance, or why not"], rows)
    print()
    for measure, mean in scores["means"].items():
        if mean:
            interval = f" (95% interval {wording.span(mean['interval'])})" if mean["interval"] else ""
            print(f"The mean {measure.upper()} over views is {wording.score(mean['value'], 3)}{interval}.")
    print("Higher WEAT and lower ECT mean more bias.", *scores["notes"], sep="\n")
    if left_out := {word: None for s in scores["views"].values() for words in s["left_out"].values() for word in words}:
        print(f"Left out: {listing(left_out, 60)}.")
