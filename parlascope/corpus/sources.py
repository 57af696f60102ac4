"""From the paths that a user gave to the files worth reading, each counted once."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from parlascope.corpus.archives import Unpacker, is_archive
from parlascope.corpus.readers.catalogue import SUPPORTED, Format, Source, recognise
from parlascope.errors import UserError, listing


@dataclass
class Inventory:
    sources: list[Source] = field(default_factory=list)
    left_out: list[dict[str, str]] = field(default_factory=list)

    def leave_out(self, file: str, reason: str) -> None:
        self.left_out.append({"file": file, "reason": reason})


def take_inventory(paths: list[Path], scratch: Path, report: Callable[[str], None]) -> Inventory:
    unpacker = Unpacker(scratch, report)
    files = [found for path in paths for found in _files(path, path.name, unpacker, 0)]
    names = {path.name for path, _ in files}
    inventory = Inventory()
    first_with_content: dict[str, str] = {}
    taken_names: set[str] = set()
    for path, file in files:
        report(f"Looking at {file}")
        if f"{path.stem}.ana.xml" in names and path.suffix == ".xml":
            inventory.leave_out(file, "Its annotated form is read instead.")
            continue
        if (file_format := recognise(path, file)) is None:
            inventory.leave_out(file, "It holds no speeches in a known format.")
            continue
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        if digest in first_with_content:
            inventory.leave_out(file, f"It is a copy of {first_with_content[digest]}.")
            continue
        first_with_content[digest] = file
        name = f"{path.name}~{digest[:8]}" if path.name in taken_names else path.name
        taken_names.add(name)
        inventory.sources.append(Source(path, file, name, file_format, digest))

    if all(source.format == Format.PEOPLE for source in inventory.sources):
        raise UserError(f"No speeches were found in {listing(path.name for path in paths)}. {SUPPORTED}")
    # The same files then give the same corpus, however they were packed and in whatever order they came.
    inventory.sources.sort(key=lambda source: source.name)
    return inventory


def _files(path: Path, file: str, unpacker: Unpacker, depth: int) -> Iterator[tuple[Path, str]]:
    if path.is_dir():
        members = [(inner, inner.relative_to(path).as_posix()) for inner in sorted(path.rglob("*")) if inner.is_file()]
    elif is_archive(path):
        members = unpacker.unpack(path, file, depth)
        depth += 1
    else:
        yield path, file
        return
    for inner, name in members:
        if not any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in PurePosixPath(name).parts):
            yield from _files(inner, f"{file}/{name}", unpacker, depth)
