"""Child processes that never outlive their parent.

The parent holds the child's standard input open. However the parent ends, the system closes it.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO


def start_child(
    module: str, *arguments: object, output: IO[bytes] | None = None, answers: bool = False
) -> subprocess.Popen[bytes]:
    """What the child prints goes to `output` or our standard error; with `answers`, to its `stdout` pipe."""
    return subprocess.Popen(
        # With -P and the data folder as its working folder, a user's training.py cannot shadow our package.
        [sys.executable, "-P", "-m", module, *map(str, arguments)],
        cwd=os.environ["PARLASCOPE_HOME"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE if answers else output or sys.__stderr__,
        stderr=output,
        # Ctrl-C then reaches the parent alone, which stops its children cleanly.
        start_new_session=True,
    )


def when_parent_is_gone(action: Callable[[], None]) -> None:
    def watch() -> None:
        os.read(0, 1)
        action()

    threading.Thread(target=watch, daemon=True).start()
