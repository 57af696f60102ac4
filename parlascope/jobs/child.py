"""The process in which a job's work runs: `python -m parlascope.jobs.child JOB ATTEMPT`."""

import os
import signal
import sys

from parlascope import start_django
from parlascope.jobs.lifeline import when_parent_is_gone


def main(job_id: int, attempt: int) -> None:
    start_django()
    from parlascope.jobs import services
    from parlascope.jobs.attempt import execute
    from parlascope.jobs.models import Job

    job = Job.objects.filter(pk=job_id, attempt=attempt).first()
    if job is None:
        return

    def give_up() -> None:
        try:
            services.release(job, died=True)  # sooner than the sweep would notice
        finally:
            os.killpg(0, signal.SIGKILL)

    when_parent_is_gone(give_up)
    execute(job)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
