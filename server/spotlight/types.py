"""Classes under the names by which Spotlight's clients know them, such as `DBpedia:Place`."""

from functools import lru_cache

from lodlink.ontology.vocab import DBO, SCHEMA

UNKNOWN = "dbpedia:unknown"

_NAMESPACES = {
    "DBpedia": DBO,
    "Schema": SCHEMA,
    "Wikidata": "http://www.wikidata.org/entity/",
    "DUL": "http://www.ontologydesignpatterns.org/ont/dul/DUL.owl#",
    "Freebase": "http://rdf.freebase.com/ns",
    "OpenCyc": "http://sw.opencyc.org/concept/",
}
_SHORT_PREFIXES = {
    "d": "dbpedia",
    "dbo": "dbpedia",
    "s": "schema",
    "w": "wikidata",
    "f": "freebase",
    "o": "opencyc",
}

# Spotlight's models spell these out for each entity, and its users filter by them.
_EQUIVALENTS = {
    "Person": "Schema:Person Wikidata:Q5 Wikidata:Q215627 DUL:NaturalPerson",
    "Organisation": "Schema:Organization Wikidata:Q43229 DUL:SocialPerson",
    "Place": "Schema:Place",
    "Country": "Schema:Country Wikidata:Q6256",
    "City": "Schema:City Wikidata:Q515",
    "Settlement": "Wikidata:Q486972",
    "Event": "Schema:Event Wikidata:Q1656682 DUL:Event",
    "SportsEvent": "Schema:SportsEvent",
    "SportsTeam": "Schema:SportsTeam",
    "EducationalInstitution": "Schema:EducationalOrganization",
    "University": "Schema:CollegeOrUniversity Wikidata:Q3918",
    "Band": "Schema:MusicGroup Wikidata:Q215380",
    "Work": "Schema:CreativeWork Wikidata:Q386724",
    "Film": "Schema:Movie Wikidata:Q11424",
    "Book": "Schema:Book Wikidata:Q571",
    "Album": "Schema:MusicAlbum Wikidata:Q482994",
}


def type_name(iri: str) -> str:
    for prefix, namespace in _NAMESPACES.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return iri


@lru_cache(1 << 12)
def type_names(types: tuple[str, ...]) -> tuple[str, ...]:
    twins = [name for iri in types for name in _EQUIVALENTS.get(iri.removeprefix(DBO), "").split()]
    return tuple(dict.fromkeys([*map(type_name, types), *twins]))


def type_key(name: str) -> str:
    """Return one spelling for all the ways in which a request may name a class."""
    prefix, colon, local = type_name(name).lower().partition(":")
    return f"{_SHORT_PREFIXES.get(prefix, prefix)}:{local}" if colon else f"dbpedia:{prefix}"


@lru_cache(1 << 12)
def type_keys(types: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(type_key, type_names(types))) or frozenset((UNKNOWN,))
