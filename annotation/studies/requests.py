"""What a lead can ask of a study."""

from typing import Annotated

from annotation.models import Coder, Study
from annotation.studies.services import team_of
from parlascope.operations.requests import Field, Request


class TeamRequest(Request):
    seats: Annotated[
        tuple[int, ...],
        Field(
            "The seats that share the round. By default all but empty ones with imported labels.", option="--annotator"
        ),
    ] = ()
    overlap: Annotated[
        int | None, Field("In a new round, two by default.", label="Labels for each sentence", minimum=1)
    ] = None

    def team(self, study: Study) -> tuple[list[Coder], int]:
        """Who labels a round, and how many of them label each sentence."""
        return team_of(study, list(self.seats), self.overlap)
