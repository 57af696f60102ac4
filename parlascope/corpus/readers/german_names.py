"""Parties and chairs as German protocols write them."""

import re

from parlascope.tables.table import header_key

CHAIR_TITLE = r"(?:Vi[zc]e-?|Alters)?[Pp]räsident(?: ?in)?\b"

# The protocols spell these in several ways, which would split their speeches in every figure.
_PARTIES = {
    "GRÜNE": ("gruene", "grüne", "diegrünen", "bündnis90diegrünen", "bündnis90grüne"),
    "DIE LINKE": ("dielinke",),
    "FDP": ("fdp",),
    "CDU/CSU": ("cducsu",),
    "fraktionslos": ("fraktionslos",),
}
_SPELLINGS = {spelling: party for party, spellings in _PARTIES.items() for spelling in spellings}


def party_name(written: str | None) -> str | None:
    # The field sometimes holds why somebody spoke, such as "zur Geschäftsordnung".
    if not written or re.match(r"zur |Erklärung ", written):
        return None
    return _SPELLINGS.get(header_key(written), written)


def without_titles(name: str) -> str | None:
    """One person has one name, whether or not the line says Vizepräsidentin or Dr."""
    return (
        " ".join(re.sub(rf"^{CHAIR_TITLE}|\b(?:Frau|Prof\.|Dr\.(?:-Ing\.)?|h\. ?c\.)(?= |$)|:", " ", name).split())
        or None
    )


def sitting_key(term: str | None, number: str | None) -> str | None:
    term, number = (term or "").strip(), (number or "").strip()
    return f"Bundestag {int(term)}/{int(number)}" if term.isdecimal() and number.isdecimal() else None
