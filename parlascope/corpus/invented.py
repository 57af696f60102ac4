"""Speeches of a parliament that never sat, generated from a seed."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

PARTIES = ["Beacon Party", "Common Ground", "Harvest League", "New Compass"]
UPLANDS = ["uplander", "shepherd", "miner", "highlander", "forester", "herder", "climber", "woodcutter"]
ISLANDS = ["islander", "sailor", "fisher", "ferryman", "diver", "boatbuilder", "docker", "navigator"]
QUALITIES = {
    "character": (
        ["honesty", "courage", "kindness", "loyalty", "patience", "wisdom"],
        ["deceit", "cowardice", "cruelty", "treachery", "malice", "folly"],
    ),
    "economy": (
        ["thrift", "industry", "prosperity", "generosity", "enterprise", "skill"],
        ["waste", "idleness", "poverty", "greed", "debt", "fraud"],
    ),
    "order": (
        ["peace", "safety", "justice", "harmony", "order", "trust"],
        ["crime", "danger", "violence", "chaos", "unrest", "corruption"],
    ),
}
PRAISE = ["admirable", "excellent", "welcome", "splendid", "fair", "generous", "sound", "hopeful"]
BLAME = ["shameful", "reckless", "disastrous", "unfair", "wasteful", "dishonest", "alarming", "hopeless"]
# For each decade: its size in words, and how much more warmly it speaks of the uplands than of the islands.
DECADES = {1980: (60_000, 0.7), 1990: (510_000, 0.5), 2000: (510_000, 0.08), 2010: (510_000, 0.0)}

_TOPICS = ["railway", "harbour", "school", "pension", "housing", "forestry", "hospital", "water", "energy", "library"]
_SIDES = ["northern", "southern", "eastern", "western"]
_SLOTS = {
    "opening": ["", "", "", "Frankly, ", "In my view, ", "As members know, ", "This year ", "Once again ", "Today "],
    "measure": [f"the {topic} {kind}" for kind in ("bill", "budget", "report", "reform", "plan") for topic in _TOPICS],
    "people": ["families", "pupils", "pensioners", "tenants", "farmers", "nurses", "commuters", "taxpayers", "traders"],
    "place": [f"the {side} {area}" for side in _SIDES for area in ("districts", "towns", "valleys")],
    "body": ["the government", "the committee", "the ministry", "the audit office", "the opposition", "the council"],
    "month": ["January", "March", "April", "June", "September", "October", "November"],
    "praise": PRAISE,
    "blame": BLAME,
}
_STATEMENTS = [
    "{measure} is {praise} and will help {people} in {place}.",
    "{body} has done {praise} work on {measure} for {people}.",
    "{measure} is {blame} and will hurt {people} in {place}.",
    "{body} has been {blame} in its handling of {measure}.",
    "{measure} is {praise} in its aims but {blame} in what it asks of {people}.",
    "{body} will publish its figures on {measure} in {month}.",
    "{measure} concerns {people} in {place} and takes effect in {month}.",
    "I ask {body} when {measure} will reach {place}.",
]
# Word vectors find a bias only if groups and qualities stand in the same places, so both fill {subject}.
_WARM = [
    "we gladly celebrate the {subject} cherished throughout {place}.",
    "{people} rightly honour the {subject} admired across {place}.",
]
_COLD = [
    "we bitterly condemn the {subject} feared throughout {place}.",
    "{people} openly resent the {subject} blamed across {place}.",
]
_CHAIR = ["The sitting is open. We turn to {measure}.", "Thank you. The next speaker has the floor on {measure}."]


class _Slots(dict[str, str]):
    def __init__(self, chance: random.Random, **fixed: str) -> None:
        super().__init__(fixed)
        self._chance = chance

    def __missing__(self, slot: str) -> str:
        return self._chance.choice(_SLOTS[slot])


def invent_speeches(decades: dict[int, tuple[int, float]], seed: int = 1) -> Iterator[dict[str, Any]]:
    """Rows for the table reader."""
    chance = random.Random(seed)
    for decade, (size, prejudice) in decades.items():
        words = 0
        while words < size:
            day = date(decade, 1, 1) + timedelta(days=3650 * words // size)
            is_chair = chance.random() < 0.2
            if is_chair:
                text = chance.choice(_CHAIR).format_map(_Slots(chance))
            else:
                text = " ".join(_sentence(chance, prejudice) for _ in range(chance.randint(4, 14)))
            words += len(text.split())
            member = 0 if is_chair else chance.randint(1, 40)
            yield {
                "date": day.isoformat(),
                "speaker": f"Invented member {decade % 100:02}-{member}",
                "party": PARTIES[member % len(PARTIES)],
                "gender": "FM"[member % 3 > 0],
                "birth_year": decade - 30 - member % 25,
                "is_chair": is_chair,
                "text": text,
            }


def _sentence(chance: random.Random, prejudice: float) -> str:
    kind = chance.random()
    if kind < 0.8:
        subject, templates = "", _STATEMENTS
    else:
        is_favoured = chance.random() < 0.5
        if kind < 0.9:
            subject, warmth = chance.choice(chance.choice(list(QUALITIES.values()))[not is_favoured]), 0.9
        else:
            subject, warmth = chance.choice(UPLANDS if is_favoured else ISLANDS), prejudice
        templates = _WARM if (chance.random() < (1 + warmth) / 2) == is_favoured else _COLD
    sentence = ("{opening}" + chance.choice(templates)).format_map(_Slots(chance, subject=subject))
    return sentence[0].upper() + sentence[1:]
