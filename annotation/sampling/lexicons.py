"""Saved lexicons: merging them, their coverage of a corpus, and their Serbian forms."""

from collections import Counter
from pathlib import Path
from typing import Any

import polars as pl

from annotation.methods.ekavian import ekavian_forms
from annotation.methods.seeds import matching, seed_counts
from annotation.models import Lexicon
from annotation.readers.lexicons import Entries, read_lexicon
from parlascope.corpus.models import Corpus
from parlascope.errors import UserError
from parlascope.names import new_name
from parlascope.ui.uploads import upload_folder


def read_files(lexicons: list[Path], positive: list[Path], negative: list[Path]) -> dict[str, Entries]:
    """Each file's entries under its name. `positive` and `negative` are plain word lists."""
    found: dict[str, Entries] = {}
    for paths, polarity in ((lexicons, None), (positive, 1), (negative, -1)):
        for path in paths:
            entries = read_lexicon(path, polarity)
            # An old code page is only a guess, and a wrong one would garble seeds with no other sign.
            is_guessed = entries.encoding and not entries.encoding.lower().startswith(("utf", "ascii"))
            name = f"{path.name} (read as {entries.encoding})" if is_guessed else path.name
            found[name] = Entries.merged([entries, found.get(name, Entries())])
    return found


def chosen(typed: dict[str, Any]) -> dict[str, Entries]:
    """The uploaded files and saved lexicons of a form or an API request."""
    with upload_folder() as uploads:
        read = read_files(*(uploads.save(typed[f"{kind}_files"]) for kind in ("lexicon", "positive", "negative")))
    for saved in typed.get("lexicons", []):
        read[saved.name] = Entries.merged([saved.entries, read.get(saved.name, Entries())])
    return read


def save_lexicon(name: str, parts: dict[str, Entries]) -> Lexicon:
    entries = Entries.merged(parts.values())
    if not entries.seeds:
        raise UserError("Give at least one lexicon or word list that has a positive or negative word.")
    words = {polarity: sorted(getattr(entries, polarity)) for polarity in ("negative", "neutral", "positive")}
    return Lexicon.objects.create(name=new_name(Lexicon.objects.all(), name), origin=", ".join(parts), words=words)


def described(lexicon: Lexicon) -> dict[str, Any]:
    entries = lexicon.entries
    return {
        "counts": seed_counts(entries.seeds) | {"neutral": len(entries.neutral - entries.conflicts)},
        "conflicts": sorted(entries.conflicts),
        "unusable": sorted(entries.unusable - entries.conflicts),
    }


def occurrences(corpus: Corpus, words: list[str]) -> Counter[str]:
    counts = matching(corpus.current.store, words).group_by("seed").agg(pl.sum("count"))
    return Counter(dict(counts.collect().rows()))


def coverage(lexicon: Lexicon, corpus: Corpus) -> list[dict[str, Any]]:
    seeds = lexicon.entries.seeds
    found = occurrences(corpus, list(seeds))
    rows = []
    for polarity, sign in (("Negative", -1), ("Positive", 1)):
        counts = Counter({word: count for word, count in sorted(found.items()) if seeds[word] == sign})
        rows.append(
            {
                "polarity": polarity,
                "seeds": seed_counts(seeds)[polarity.lower()],
                "found": len(counts),
                "percent_of_words": 100 * counts.total() / corpus.current.summary["tokens"],
                "commonest": counts.most_common(12),
            }
        )
    return rows


def serbian_suggestions(lexicon: Lexicon, corpus: Corpus) -> list[dict[str, Any]]:
    """Ekavian forms of the seeds that occur in the corpus and that the lexicon lacks, commonest first."""
    if corpus.language not in ("sr", "bs", "hr"):
        return []
    entries = lexicon.entries
    listed = entries.negative | entries.neutral | entries.positive
    origins = {form: seed for seed in entries.seeds for form in ekavian_forms(seed) - listed}
    return [
        {"form": form, "seed": origins[form], "sign": entries.seeds[origins[form]], "count": count}
        for form, count in sorted(occurrences(corpus, list(origins)).items(), key=lambda pair: (-pair[1], pair[0]))
    ]


def save_with_forms(name: str, lexicon: Lexicon, accepted: list[dict[str, Any]]) -> Lexicon:
    if not accepted:
        raise UserError("Tick the forms that are right. Without any, the new lexicon would be the same as this one.")
    forms = Entries()
    for suggestion in accepted:
        forms.add(suggestion["form"], suggestion["sign"])
    return save_lexicon(name, {lexicon.name: lexicon.entries, f"{len(accepted)} reviewed Serbian forms": forms})
