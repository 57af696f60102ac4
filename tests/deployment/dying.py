"""A job's process that is killed at the worst moment: its files are in place and its rows written, but not committed.

python -m tests.deployment.dying JOB
"""

import os
import signal
import sys
from contextlib import contextmanager

from parlascope import start_django

start_django()

from biasapp import parameters  # noqa: E402
from parlascope.jobs.attempt import Attempt, execute  # noqa: E402
from parlascope.jobs.models import Job  # noqa: E402

finishing = Attempt.finishing


@contextmanager
def never_finishing(attempt):
    with finishing(attempt) as outcome:
        yield outcome
        os.kill(os.getpid(), signal.SIGKILL)


Attempt.finishing, parameters.MIN_TOKENS_FOR_VECTORS = never_finishing, 1000
execute(Job.objects.get(pk=sys.argv[1]))
