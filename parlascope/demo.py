"""The demo: each app adds its part of an invented parliament, through the same jobs as real work."""

import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from parlascope.accounts.models import User
from parlascope.jobs.attempt import Attempt
from parlascope.jobs.foreground import run_or_queue, run_to_end
from parlascope.jobs.models import Job
from parlascope.jobs.services import JobOrder
from parlascope.ui.console import Queued, command_group

app = command_group()


@dataclass
class DemoStep:
    """What an app's `demo.load` is given. It does nothing if its part exists, so a demo can be resumed."""

    attempt: Attempt
    number: int

    @property
    def owner(self) -> User | None:
        return self.attempt.owner

    @property
    def scratch(self) -> Path:
        return self.attempt.scratch

    def run(self, order: JobOrder) -> dict[str, Any]:
        """As a part of the demo's job, so that cancelling the demo cancels it at once."""
        demo = self.attempt.job

        def show(job: Job) -> None:
            self.attempt.report((self.number + job.progress) / len(settings.DEMO_STEPS), job.title)

        return run_to_end(order, self.owner, show, parent=demo, part_name=uuid.uuid4().hex).result


def order_demo() -> JobOrder:
    return JobOrder("demo", "Load the demo", {}, lock="demo")


def run_demo(attempt: Attempt) -> None:
    for number, load in enumerate(settings.DEMO_STEPS):
        import_string(load)(DemoStep(attempt, number))
    with attempt.finishing():
        pass  # each step has published its own part


@app.command()
def demo(queue: Queued = False) -> None:
    """Load a small invented parliament with a model-labelled study, a classifier and a bias analysis."""
    if run_or_queue(order_demo(), queue):
        print("The demo is loaded. Its speeches are invented and its labels are model-labelled.")
        print("Run `parlascope serve` to look around.")
