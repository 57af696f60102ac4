"""Uploaded files, kept in the data folder for as long as a job or an experiment needs them."""

import shutil
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile


class UploadFolder:
    def __init__(self) -> None:
        self.path: Path = settings.HOME / "uploads" / uuid.uuid4().hex
        self.kept = False
        self.files_saved = 0

    def save(self, files: Iterable[UploadedFile]) -> list[Path]:
        paths = []
        for file in files:
            # Each file has a folder of its own and so keeps its name, which messages quote.
            self.files_saved += 1
            storage = FileSystemStorage(self.path / f"{self.files_saved:05}")
            paths.append(Path(storage.path(storage.save(file.name, file))))
        return paths

    def hand_over(self) -> None:
        """Leave the files for a job or an experiment, which removes them."""
        self.kept = True


def uploads_of(request: Any) -> UploadFolder:
    """Where a request's files are saved. They are removed when it ends, unless a job has taken them over."""
    return request.uploads


def upload_folder_middleware(get_response: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def middleware(request: Any) -> Any:
        request.uploads = folder = UploadFolder()
        try:
            return get_response(request)
        finally:
            if folder.files_saved and not folder.kept:
                remove_uploads(folder.path.name)

    return middleware


def with_current_paths(params: Any, name: str) -> Any:
    """A job's parameters, with every path into its upload folder updated, in case the data folder has moved."""
    if not name:
        return params
    if isinstance(params, dict):
        return {key: with_current_paths(value, name) for key, value in params.items()}
    if isinstance(params, list):
        return [with_current_paths(value, name) for value in params]
    if isinstance(params, str) and (folder := f"/uploads/{name}/") in params:
        return str(settings.HOME / "uploads" / name / params.partition(folder)[2])
    return params


def remove_uploads(name: str) -> None:
    shutil.rmtree(settings.HOME / "uploads" / name, ignore_errors=True)
