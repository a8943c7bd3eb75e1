"""The DBpedia class tree, and the coarse classes that the linker tells apart."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from types import MappingProxyType

from lodlink.ontology.vocab import DBO, FOAF, OWL, PREFIXES, SCHEMA

COARSE_CLASSES = ("unknown", "person", "country", "place", "team", "organisation", "event", "work", "other")

_THING = OWL + "Thing"
_ORG = "http://www.w3.org/ns/org#"
_NAMESPACES = {**PREFIXES, "dbpedia": DBO, "org": _ORG}


def _read_tree() -> dict[str, str]:
    lines = files("lodlink.ontology").joinpath("classes.txt").read_text(encoding="utf-8").splitlines()
    families = (line.split(": ") for line in lines if line and not line.startswith("#"))
    return {
        DBO + child: _THING if parent == "Thing" else DBO + parent
        for parent, children in families
        for child in children.split()
    }


_TREE = _read_tree()
_BY_LOWER_NAME = {iri.removeprefix(DBO).lower(): iri for iri in _TREE}

CLASSES = frozenset(_TREE)
"""Every class of the table, those at the top included."""

PARENTS = {child: parent for child, parent in _TREE.items() if parent != _THING}
"""Each class's parent. A class directly under `owl:Thing` has none."""

# Users' RDF seldom comes with schema.org's own tree, so its common subclasses are named too.
_SCHEMA_MEMBERS = {
    "person": "Person",
    "country": "Country",
    "place": "Place AdministrativeArea City State Continent Landform Mountain BodyOfWater CivicStructure "
    "Airport Museum Park StadiumOrArena LandmarksOrHistoricalBuildings TouristAttraction",
    "team": "SportsTeam",
    "organisation": "Organization Corporation LocalBusiness Store Restaurant Airline NGO PoliticalParty "
    "GovernmentOrganization EducationalOrganization CollegeOrUniversity School NewsMediaOrganization "
    "SportsOrganization ResearchOrganization MedicalOrganization PerformingGroup MusicGroup",
    "event": "Event SportsEvent MusicEvent BusinessEvent Festival",
    "work": "CreativeWork Article Book Movie TVSeries MusicAlbum MusicRecording Periodical Newspaper "
    "SoftwareApplication VideoGame WebSite Dataset",
}
_MEMBERS = {
    "person": {DBO: "Person", FOAF: "Person"},
    "country": {DBO: "Country"},
    "place": {DBO: "Place Location ArchitecturalStructure", _ORG: "Site"},
    "team": {DBO: "SportsTeam SportsClub"},
    "organisation": {
        DBO: "Organisation",
        FOAF: "Organization Group",
        _ORG: "Organization FormalOrganization OrganizationalUnit OrganizationalCollaboration",
    },
    "event": {DBO: "Event SportsSeason"},
    "work": {DBO: "Work", FOAF: "Document"},
}
_COARSE = {
    namespace + name: COARSE_CLASSES.index(coarse)
    for coarse, members in _MEMBERS.items()
    for namespace, names in (
        members | dict.fromkeys((SCHEMA, "https://schema.org/"), _SCHEMA_MEMBERS[coarse])
    ).items()
    for name in names.split()
}
_SAYS_NOTHING = {_THING, OWL + "NamedIndividual", SCHEMA + "Thing", "https://schema.org/Thing"}


def ancestors(
    class_iri: str, more_parents: Mapping[str, Sequence[str]] = MappingProxyType({})
) -> tuple[str, ...]:
    """Return a class and its superclasses below `owl:Thing`, nearest first.

    `more_parents` holds a store's `rdfs:subClassOf`, which may have cycles.
    """
    found = [class_iri]
    seen = {class_iri, _THING}
    for current in found:
        for parent in (PARENTS.get(current, _THING), *more_parents.get(current, ())):
            if parent not in seen:
                seen.add(parent)
                found.append(parent)
    return tuple(found)


def class_iri(name: str) -> str:
    """Return the IRI that `Person`, `dbo:Person`, `DBpedia:Person` or `schema:Person` names.

    Letter case is free for the classes of the table. A full IRI stays as it is.
    """
    prefix, colon, local = name.strip().partition(":")
    namespace, local = (_NAMESPACES.get(prefix.lower()), local) if colon else (DBO, prefix)
    if namespace is None:
        return name.strip()
    if namespace == DBO:
        return _BY_LOWER_NAME.get(local.lower(), DBO + local)
    return namespace + local


def coarse_class(ancestors: Iterable[str]) -> int:
    """Return the index in `COARSE_CLASSES` for an entity's classes and superclasses, in any order.

    The lowest index wins, so a country is not just a place, nor a team just an organisation.
    """
    other = COARSE_CLASSES.index("other")
    return min((_COARSE.get(iri, other) for iri in ancestors if iri not in _SAYS_NOTHING), default=0)
