"""What an export of a study can contain."""

from typing import Annotated

from parlascope.operations.requests import NO_OPTION, Field, Request


class ExportRequest(Request):
    all: Annotated[bool, Field("Add sentences that have no label yet.")] = False
    each: Annotated[bool, Field("A row for each annotator's answer.", option="--each-label")] = False
    card: Annotated[bool, Field("A ZIP with the data card.", option=NO_OPTION)] = False
