"""ParlaMint's lists of persons and organisations, which say who a speaker was on a given day."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Generic, TypeVar

from parlascope.corpus.readers.xml import XML_ID, Element, text_of

Fact = TypeVar("Fact")

# Who sits with whom in the chamber says more than a membership card, so the group comes first.
PARTY_ROLES = ("parliamentaryGroup", "politicalParty")


@dataclass(frozen=True)
class Dated(Generic[Fact]):
    """A fact and its span. The bounds are ISO text, which may give only a year or a month."""

    fact: Fact
    start: str
    end: str

    def holds_on(self, day: str) -> bool:
        return self.start[:10] <= day and day[: len(self.end[:10])] <= self.end[:10]


def dated(fact: Fact, element: Element) -> Dated[Fact]:
    return Dated(fact, element.get("from", ""), element.get("to", ""))


@dataclass
class Person:
    names: list[Dated[str]]
    gender: str | None
    birth_year: int | None
    affiliations: list[Dated[str]]


@dataclass
class People:
    persons: dict[str, Person] = field(default_factory=dict)
    organisations: dict[str, tuple[str, str]] = field(default_factory=dict)  # role and short name
    statuses: list[Dated[tuple[str, frozenset[str]]]] = field(default_factory=list)

    def including(self, root: Element) -> "People":
        """These lists together with whatever lists the document has."""
        persons = {person.get(XML_ID): _person(person) for person in root.iter("{*}person")}
        organisations = {org.get(XML_ID): (org.get("role"), _short_name(org)) for org in root.iter("{*}org")}
        # A group and its party may differ in letter case alone ("Grüne", "GRÜNE"), and are one party to us.
        spellings: dict[str, str] = {}
        for key, (role, name) in organisations.items():
            organisations[key] = (role, spellings.setdefault(name.casefold(), name))
        statuses = [
            dated((name.title(), _references(relation.get("mutual") or relation.get("active", ""))), relation)
            for relation in root.iter("{*}relation")
            if (name := relation.get("name")) in ("coalition", "opposition")
        ]
        return People(self.persons | persons, self.organisations | organisations, self.statuses + statuses)

    def describe(self, who: str, day: date | None) -> dict[str, Any]:
        """The speaker's fields of a Speech. Without a person list, their id is all that we know."""
        person = self.persons.get(who)
        if person is None:
            return {"name": who or None}
        parties = self._parties(person, day)
        return {
            # Their latest, or somebody who married would be two speakers.
            "name": max(person.names, key=lambda name: name.start).fact if person.names else who,
            "gender": person.gender,
            "birth_year": person.birth_year,
            "party": ";".join(sorted({self.organisations[party][1] for party in parties})) or None,
            "party_status": self._status(parties, day) if day else None,
        }

    def _parties(self, person: Person, day: date | None) -> set[str]:
        for role in PARTY_ROLES:
            spans = [
                span
                for span in _current(person.affiliations, day)
                if self.organisations.get(span.fact, ("", ""))[0] == role
            ]
            if spans and day is None:
                parties = {span.fact for span in spans}
                return parties if len(parties) == 1 else set()
            if spans:
                # On the day of a change both spans hold, and the new one counts.
                latest = max(span.start for span in spans)
                return {span.fact for span in spans if span.start == latest}
        return set()

    def _status(self, parties: set[str], day: date) -> str | None:
        # A list may name the party in a coalition where a speaker is affiliated to its group.
        names = {self.organisations[party][1] for party in parties}
        namesakes = {key for key, (_, name) in self.organisations.items() if name in names}
        spans = [span for span in _current(self.statuses, day) if span.fact[1] & namesakes]
        return max(spans, key=lambda span: span.start).fact[0] if spans else None


def _current(spans: list[Dated[Fact]], day: date | None) -> list[Dated[Fact]]:
    return spans if day is None else [span for span in spans if span.holds_on(day.isoformat())]


def _person(element: Element) -> Person:
    sex, birth = element.find("{*}sex"), element.find("{*}birth")
    gender = None if sex is None else sex.get("value")
    year = "" if birth is None else birth.get("when", "")[:4]
    return Person(
        names=[dated(_full_name(name), name) for name in element.iterfind("{*}persName")],
        gender=None if gender == "U" else gender,
        birth_year=int(year) if year.isdecimal() else None,
        affiliations=[
            dated(affiliation.get("ref", "").lstrip("#"), affiliation)
            for affiliation in element.iterfind("{*}affiliation")
            if not affiliation.get("role", "").startswith("candidate")
        ],
    )


def _full_name(name: Element) -> str:
    surname = " ".join(map(text_of, name.iter("{*}nameLink", "{*}surname")))
    forename = " ".join(map(text_of, name.iter("{*}forename")))
    return ", ".join(filter(None, [surname, forename])) or text_of(name)


def _short_name(organisation: Element) -> str:
    names = organisation.findall("{*}orgName")
    short = [name for name in names if name.get("full") in ("abb", "init")]
    return text_of((short or names)[0]) if names else organisation.get(XML_ID)


def _references(pointers: str) -> frozenset[str]:
    return frozenset(pointer.lstrip("#") for pointer in pointers.split())
