"""Keeps one model loaded: `python -m training.classifiers.predictor_process FOLDER`.

Each line of standard input is a JSON list of texts, answered by a line with their probabilities. The
process ends when its parent does, or when it has been idle for a while and its memory is better given back.
"""

import json
import os
import select
import sys
from pathlib import Path

from training.backends.registry import load_model

IDLE_SECONDS = 600


def main(folder: Path) -> None:
    # Whatever a library prints must not land among the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    model = load_model(folder)
    while select.select([sys.stdin], [], [], IDLE_SECONDS)[0] and (line := sys.stdin.readline()):
        print(json.dumps(model.probabilities(json.loads(line)).tolist()), file=answers, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
