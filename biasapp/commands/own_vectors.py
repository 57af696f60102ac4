"""WEAT and ECT on vectors that the user brings."""

from pathlib import Path
from typing import Annotated, Any

import typer

from biasapp.commands.specifications import Spec
from biasapp.results import texts
from biasapp.specifications.saved import specification_for
from parlascope.errors import listing
from parlascope.ui.console import (
    AsJson,
    command_group,
    print_json,
    print_table,
)

app = command_group()


@app.command()
def score(
    vectors: Annotated[Path, typer.Option(help="word2vec's text or binary format, or a fastText .vec file.")],
    spec: Spec,
    year: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=9999,
            help="Whose terms are used; by default this one, or that of the analysis which made the file.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure WEAT and ECT on word vectors of your own."""
    from biasapp.analyses.vector_origins import origin_of
    from biasapp.methods.own_vectors import score_vector_file

    specification = specification_for(spec)
    scores = score_vector_file(vectors, specification, year, origin_of(vectors, specification))
    if as_json:
        print_json(scores)
        return
    rows: list[tuple[Any, ...]] = [
        (
            view,
            *(found["weat"]["effect_size"], texts.span(found["weat"]["interval"])),
            *(found["ect"], texts.span(found["ect_interval"])),
            found["reason"] or texts.significance(found["weat"]),
        )
        for view, found in scores["views"].items()
    ]
    print_table(["View", "WEAT", "95% interval", "ECT", "95% interval", "WEAT's significance, or why not"], rows)
    print()
    for measure, mean in scores["means"].items():
        if mean:
            interval = f" (95% interval {texts.span(mean['interval'])})" if mean["interval"] else ""
            print(f"The mean {measure.upper()} over views is {texts.score(mean['value'], 3)}{interval}.")
    print("Higher WEAT and lower ECT mean more bias.", *scores["notes"], sep="\n")
    if left_out := {word: None for s in scores["views"].values() for words in s["left_out"].values() for word in words}:
        print(f"Left out: {listing(left_out, 60)}.")
