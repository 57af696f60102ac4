"""Numbers and findings as text, for pages, commands and the report."""

import math
from collections.abc import Sequence
from typing import Any

from parlascope.errors import listing

FEW_SPLITS = 100


def score(value: float | None, decimals: int = 2) -> str:
    return "–" if value is None else f"{value:z.{decimals}f}".replace("-", "−")


def span(values: Sequence[float] | None) -> str:
    return f"{score(min(values))} to {score(max(values))}" if values else "–"


def significance(cell: dict[str, Any]) -> str:
    corrected = cell["p_corrected"]
    return (describe_p(cell) or "") + ("" if corrected is None else f", corrected {p_relation(corrected)}")


def describe_p(cell: dict[str, Any]) -> str | None:
    """Few targets allow few splits. Even a p of 0 is then weak evidence, so the text says so."""
    if cell["p"] is None:
        return None
    splits = cell["splits"] or math.inf
    text = f"p {p_relation(cell['p'], max(0.001, 1 / splits))}"
    if cell["is_p_exact"] is False:
        return f"{text} (sampled)"
    return f"{text} (only {splits} splits)" if splits < FEW_SPLITS else text


def p_relation(p: float, floor: float = 0.001) -> str:
    """A bound is rounded up, so that it stays true."""
    return f"< {math.ceil(floor * 1000 - 1e-9) / 1000:.3f}" if p < floor - 1e-12 else f"= {p:.3f}"


def is_outside_random_band(record: dict[str, Any]) -> bool:
    return band_side(record, "random_band") in ("above", "below")


def band_side(record: dict[str, Any], band: str) -> str | None:
    """Whether a score lies above, below or within a control's band."""
    if record["value"] is None or not record[band]:
        return None
    low, high = record[band]
    return "above" if record["value"] > high else "below" if record["value"] < low else "within"


def describe_repeat(repeats: dict[str, Any]) -> str:
    opening = f"This run repeats “{repeats['name']}”"
    if repeats["same"] == repeats["scores"]:
        return f"{opening}, and all {repeats['scores']:,} of its scores came out the same."
    return (
        f"{opening}, but only {repeats['same']:,} of {repeats['scores']:,} scores came out the same. "
        f"{repeats['missing']:,} are in only one of the runs, "
        f"and the largest difference is {repeats['largest_difference']:.3f}. "
        f"Libraries in other versions: {listing(repeats['other_libraries'])}."
    )


def describe_vectors(period: dict[str, Any]) -> str:
    return "None: only CBT" if not period["has_vectors"] else "Unstable" if period["is_unstable"] else "Enough text"


def describe_left_out(findings: dict[str, Any]) -> list[str]:
    """The speech that no period has, and the periods that have no speech."""
    speeches, outside = findings["undated_speeches"], findings["tokens_outside_periods"]
    sentences = [
        (findings["empty_periods"], f"The corpus has no speech in {listing(findings['empty_periods'], 30)}."),
        (speeches, f"Undated speeches are left out: {speeches:,}, with {findings['undated_tokens']:,} words."),
        (outside, f"{outside:,} words lie outside what is compared, and are left out."),
    ]
    return [sentence for applies, sentence in sentences if applies]


def describe_phrase(term: dict[str, Any]) -> str:
    phrase = term["dominant_phrase"]
    opening = f", and {phrase['opening_share']:.0%} begin a sentence" if phrase["opening_share"] > 0.5 else ""
    return f"{term['term']}: {phrase['share']:.0%} of its {phrase['uses']:,} uses are in “{phrase['text']}”{opening}."


def describe_imbalance(pair: dict[str, Any]) -> str:
    owner = f" of {pair['view']}" if pair["view"] else ""
    return (
        f"The typical term in {pair['commoner']}{owner} is up to {pair['ratio']:.0f} times as common as that in "
        f"{pair['rarer']} (in {pair['period']})."
    )
