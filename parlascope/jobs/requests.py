"""What can be asked of jobs."""

from typing import Annotated

from parlascope.jobs.models import State
from parlascope.names import MAX_NAME_LENGTH
from parlascope.operations.requests import Field, Request


class JobListRequest(Request):
    state: Annotated[str, Field("Only jobs in this state.", choices=dict(State.choices))] = ""
    kind: Annotated[str, Field("Only jobs of this kind, such as corpus-import.")] = ""


class FollowUpRequest(Request):
    name: Annotated[
        str, Field("If the job failed because its name was taken.", label="Another name", max_length=MAX_NAME_LENGTH)
    ] = ""
