"""Import proceedings. The corpus has no row until all of its files are read and stored."""

from pathlib import Path

from parlascope.corpus import store
from parlascope.corpus.models import Corpus, CorpusVersion
from parlascope.errors import FileError, UserError, listing
from parlascope.jobs.attempt import Attempt
from parlascope.jobs.services import JobOrder
from parlascope.names import new_name
from parlascope.provenance import library_versions
from parlascope.text.languages import language_code


def order_import(
    name: str, paths: list[Path], language: str, parliament: str | None = None, *, is_invented: bool = False
) -> JobOrder:
    name = new_name(Corpus.objects.all(), name)
    for path in paths:
        if not path.exists():
            raise FileError(str(path), "there is no such file or folder.")
    params = {
        "name": name,
        "paths": [str(path.absolute()) for path in paths],
        "language": language_code(language),
        "parliament": (parliament or "").strip() or None,
        "is_invented": is_invented,
    }
    return JobOrder("corpus-import", f"Import the corpus “{name}”", params, f"The corpus “{name}”")


def run_import(attempt: Attempt) -> None:
    from parlascope.corpus.building import BuildSettings, build_parts
    from parlascope.corpus.readers.catalogue import read_people
    from parlascope.corpus.sources import take_inventory
    from parlascope.corpus.summary import summarise

    params = attempt.params
    paths = [Path(path) for path in params["paths"]]
    inventory = take_inventory(paths, attempt.scratch / "unpacked", lambda stage: attempt.report(0.02, stage))

    folder = attempt.scratch / "parts"
    folder.mkdir()
    people = read_people(inventory.sources)
    settings = BuildSettings(folder, params["language"], people, params["parliament"], params["name"])
    built = build_parts(inventory.sources, settings, attempt.stage(0.1, 0.88, "Splitting speeches into sentences"))
    if not built.parts:
        raise UserError(f"No speech in {listing(path.name for path in paths)} has any text.")
    summary = summarise(store.Store([store.Part(folder / part) for part in built.parts]))

    place = attempt.publish(folder, "corpora")
    with attempt.finishing() as outcome:
        corpus = Corpus.objects.create(
            name=new_name(Corpus.objects.all(), params["name"]),
            language=params["language"],
            is_invented=params["is_invented"],
            created_by=attempt.owner,
        )
        CorpusVersion.objects.create(
            corpus=corpus,
            number=1,
            format=store.FORMAT,
            parts=[f"{place}/{part}" for part in built.parts],
            sources=[{"name": s.name, "format": s.format, "sha256": s.sha256} for s in inventory.sources],
            left_out=inventory.left_out,
            summary=dict(built.counts) | summary,
            libraries=library_versions("reldi-tokeniser", "sentencex", "simplemma"),
        )
        outcome.url, outcome.result = corpus.get_absolute_url(), {"corpus": corpus.name}
