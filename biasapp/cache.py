"""A cache for files that are slow to create. A file's name has the hash of everything that it depends on."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from parlascope.safe_files import atomic_write, write_file
from parlascope.stored_formats import require_format

FORMAT = 1


def require_readable(path: Path) -> None:
    """Check the format of a file that is opened by its stored name. A CachedFile has the format in its hash."""
    if (recipe := path.with_suffix(".recipe")).exists():
        require_format(f"The cached file {path.name}", json.loads(recipe.read_bytes()).get("format"), FORMAT)


@dataclass(frozen=True)
class CachedFile:
    """The recipe is what the file depends on. It is saved beside the file as JSON."""

    folder: Path
    name: str
    recipe: dict[str, Any]

    @property
    def path(self) -> Path:
        return self.folder / f"{hashlib.sha256(self._recipe_text).hexdigest()[:32]}-{self.name}"

    def get_or_create(self, write: Callable[[IO[bytes]], object]) -> Path:
        """The file's path, after writing it if it is not there yet."""
        if not self.path.exists():
            self.folder.mkdir(exist_ok=True)
            with atomic_write(self.path) as file:
                write(file)
                write_file([self._recipe_text], self.path.with_suffix(".recipe"))
        return self.path

    def derived(self, name: str, **recipe: Any) -> "CachedFile":
        return CachedFile(self.folder, name, {"from": self.path.name} | recipe)

    @property
    def _recipe_text(self) -> bytes:
        return json.dumps({"format": FORMAT} | self.recipe, sort_keys=True, default=str).encode()
