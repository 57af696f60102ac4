"""From the paths that a user gave to the files worth reading, with each sitting counted once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from parlascope.corpus.imports.archives import Unpacker, is_archive
from parlascope.corpus.readers.catalogue import METADATA_NAME, count_speeches, recognise
from parlascope.corpus.readers.source import Format, Source
from parlascope.errors import FileError
from parlascope.provenance import file_sha256


@dataclass
class Inventory:
    sources: list[Source] = field(default_factory=list)
    lists: list[Source] = field(default_factory=list)  # of persons and organisations
    left_out: list[dict[str, str]] = field(default_factory=list)
    broken: list[FileError] = field(default_factory=list)
    has_repeats: bool = False

    def leave_out(self, file: str, reason: str) -> None:
        self.left_out.append({"file": file, "reason": reason})


def take_inventory(
    paths: list[Path], scratch: Path, earlier: list[dict[str, Any]], report: Callable[[str], None]
) -> Inventory:
    """`earlier` describes the sources that the corpus has already."""
    inventory = Inventory()
    unpacker = Unpacker(scratch, report)
    files = [found for path in paths for found in _files(path, path.name, unpacker, 0, inventory)]
    metadata = defaultdict(list)
    sources = []
    for path, file in files:
        report(f"Looking at {file}")
        try:
            if companion := METADATA_NAME.fullmatch(path.name):
                metadata[companion[1]].append(Source(path, file, Format.TABLE))
            elif source := recognise(path, file):
                sources.append(source)
            else:
                inventory.leave_out(file, "It holds no speeches in a known format.")
        except FileError as error:
            inventory.broken.append(error)

    stems = {stem for source in sources for stem in (source.path.stem, source.path.name.partition(".")[0])}
    for stem in [stem for stem in metadata if stem not in stems]:
        for orphan in metadata[stem]:
            inventory.leave_out(orphan.file, f"Its name makes it the metadata of {stem}, which is not there.")

    taken_names = {source["name"] for source in earlier}
    for source in _each_once(sources, earlier, inventory):
        name = source.path.name
        source.name = f"{name}~{source.sha256[:8]}" if name in taken_names else name
        taken_names.add(source.name)
        source.metadata = metadata.get(source.path.stem) or metadata.get(name.partition(".")[0], [])
        if source.metadata and source.format == Format.PLAIN:
            source.format = Format.PARLAMINT_TEXT
        (inventory.lists if source.format == Format.PEOPLE else inventory.sources).append(source)
    # The same files then give the same corpus, however they were packed and in whatever order they came.
    inventory.sources.sort(key=lambda source: source.name)
    return inventory


def _each_once(sources: list[Source], earlier: list[dict[str, Any]], inventory: Inventory) -> Iterator[Source]:
    """Leave out copies, and all but the fullest form of each sitting."""
    forms = defaultdict(list)
    for source in sources:
        source.sha256 = file_sha256(source.path)
        forms[source.sitting or source.sha256].append(source)
    known = {source["sitting"] or source["sha256"]: source["name"] for source in earlier}
    for key, rivals in forms.items():
        if len(rivals) > 1:
            rivals.sort(key=_lack)
        if key not in known:
            yield rivals[0]
        for rival in rivals if key in known else rivals[1:]:
            reason = f"The corpus has it already, as {known[key]}." if key in known else f"It repeats {rivals[0].file}."
            inventory.leave_out(rival.file, reason)
            inventory.has_repeats = True


def _lack(source: Source) -> tuple[int, int, int]:
    """Least for the best form of a sitting. Of two copies, the shorter may be cut off in its last speech."""
    return -count_speeches(source), list(Format).index(source.format), -source.path.stat().st_size


def _files(path: Path, file: str, unpacker: Unpacker, depth: int, inventory: Inventory) -> Iterator[tuple[Path, str]]:
    if path.is_dir():
        members = [(each, each.relative_to(path).as_posix()) for each in sorted(path.rglob("*")) if each.is_file()]
    elif is_archive(path):
        try:
            members = unpacker.unpack(path, file, depth)
        except FileError as error:
            inventory.broken.append(error)
            return
        depth += 1
    else:
        yield path, file
        return
    for inner, name in members:
        if not any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in PurePosixPath(name).parts):
            yield from _files(inner, f"{file}/{name}", unpacker, depth, inventory)
