"""Requests for lexicons, samples and later rounds."""

from typing import Annotated

from annotation.studies.requests import TeamRequest
from parlascope.operations.requests import Field

# A round is written in one transaction, for which annotators wait: under a second at this size.
MAX_ROUND_SIZE = 10_000


class LaterRoundRequest(TeamRequest):
    size: Annotated[int, Field(label="Sentences to add", minimum=1, maximum=MAX_ROUND_SIZE)]
