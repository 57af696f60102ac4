from django.http import HttpRequest

from annotation.models import Study
from annotation.studies.forms import SeatsField
from annotation.studies.services import USUAL_OVERLAP
from parlascope.operations.forms import AnyRequest, RequestForm


class LaterRoundForm(RequestForm[AnyRequest]):
    """For a LaterRoundRequest. It offers the study's seats."""

    field_order = ["size", "seats", "overlap"]

    def __init__(self, request: HttpRequest, request_type: type[AnyRequest], study: Study) -> None:
        team = [coder.number for coder in study.usual_team()]
        initial = {"size": 300, "seats": team, "overlap": min(USUAL_OVERLAP, len(team) or 1)}
        super().__init__(request, request_type, initial=initial)
        self.fields["seats"] = SeatsField(study.coders.select_related("user"), label="Shared among")
        if not team:
            self.fields["seats"].help_text = (
                "These seats hold imported labels, so choose them only if the same people continue. "
                "For anybody else, first press “Add an annotator” on the study's overview."
            )
