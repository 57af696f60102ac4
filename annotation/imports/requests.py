"""The request to import a labelled file."""

from pathlib import Path
from typing import Annotated

from annotation.methods.schemes import Scheme
from annotation.studies.saved_schemes import all_schemes
from parlascope.operations.requests import ARGUMENT, Field, Name, Request


class StudyImportRequest(Request):
    name: Name
    file: Annotated[
        Path,
        Field("A table with a label column for each annotator, or a Label Studio or doccano export.", option=ARGUMENT),
    ]
    scheme: Annotated[
        Scheme | None, Field("By default six-level or three-level, as the labels show.", named=all_schemes)
    ] = None
    sheet: Annotated[str, Field("Only for a workbook with several sheets of sentences.")] = ""
    text_column: Annotated[
        str, Field("Only if it is not called “text” or “sentence”: its header, or its number from 1.", max_length=4000)
    ] = ""
    label_columns: Annotated[
        tuple[str, ...],
        Field("Only if they are not found: a header, or a number from 1.", max_length=4000, option="--label-column"),
    ] = ()
