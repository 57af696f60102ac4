from typing import Any

from annotation.api.schemas import SchemeDefinition
from annotation.studies.requests import SchemeRequest
from annotation.studies.saved_schemes import all_schemes, save_scheme
from parlascope.api.endpoints import Endpoint, PageOf, operation


class Schemes(Endpoint):
    @operation(answer=PageOf(SchemeDefinition))
    def get(self) -> list[dict[str, Any]]:
        """The built-in schemes and the saved ones."""
        return [scheme.described() for scheme in all_schemes().values()]

    @operation(answer=SchemeDefinition, status=201)
    def post(self, wanted: SchemeRequest) -> dict[str, Any]:
        """Save a scheme of your own."""
        return save_scheme(wanted).described()
