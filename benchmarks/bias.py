"""The paper's two specifications on the three GermaParl archives, through the real worker.

python -m benchmarks.bias
"""

from collections import Counter

from benchmarks.installation import DATA, installation, report


def main():
    figures = {}
    with installation() as ours, ours.serving():
        ours.run_queued("corpus", "import", "GermaParl", *DATA.glob("corpora/germaparl-*.xz"), "--language", "de")
        for name in ("antisemitism", "anticommunism"):
            ours.run_queued("bias", "run", name, "--corpus", "GermaParl", "--spec", name, "--periods", "deuparl")
            seconds, shown = ours.seconds, ours.run("bias", "show", name, "--json")
            figures[name] = {
                "seconds": seconds,
                "tokens": {period["name"]: period["tokens"] for period in shown["periods"]},
                "cells": Counter((cell["reason"] or "scored").partition(":")[0] for cell in shown["results"]),
                "means": {
                    f"{m['period']} {m['measure']}": f"{m['value']:.2f} ({m['views']})" for m in shown["aggregates"]
                },
            }
    report(figures)


if __name__ == "__main__":
    main()
