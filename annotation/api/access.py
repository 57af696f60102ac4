"""Who may call a study's endpoints, as in annotation/access.py."""

from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import PermissionDenied

from annotation.access import seat_of, study_of_member
from annotation.models import Study
from parlascope.accounts.models import Role
from parlascope.api.endpoints import Endpoint


class ForLeads(Endpoint):
    def find(self) -> None:
        self.study = get_object_or_404(Study.objects.visible_to(self.user), pk=self.kwargs["study_id"])


class ForMembers(Endpoint):
    min_role = Role.ANNOTATOR

    def find(self) -> None:
        self.study = study_of_member(self.user, self.kwargs["study_id"])


class ForAnnotators(Endpoint):
    min_role = Role.ANNOTATOR

    def find(self) -> None:
        """A page names the seat that it was opened for, and is refused once somebody else has signed in."""
        expected = self.request.headers.get("X-Seat")
        wrong_seat = PermissionDenied({"detail": "This page belongs to another seat.", "signed_in": str(self.user)})
        try:
            self.coder = seat_of(self.user, self.kwargs["study_id"])
        except Http404:
            if expected:
                raise wrong_seat from None
            raise
        if expected and expected != self.coder.holder_key:
            raise wrong_seat
