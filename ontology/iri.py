"""IRI spelling and canonical form. No other module encodes or decodes the IRI of a resource."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote, unquote

from lodlink.ontology.vocab import BASE, DBR

NIL_NAMESPACE = "http://aksw.org/notInWiki/"

# DBpedia's reserved set, and the characters that RFC 3987 bars from any IRI.
_RESERVED = r'"#%<>?\[\\\]^`{|}\x00-\x20\x7f-\x9f\ue000-\uf8ff\ufdd0-\ufdef\ufff0-\uffff'
_RESERVED += r"\U0001fffe\U0001ffff\U0002fffe\U0002ffff\U0003fffe-\U0010ffff"
_ESCAPED = re.compile(f"[{_RESERVED}]")
_NOT_IN_SEGMENT = re.compile(r"[^\w\-\u0900-\u097f]")
_SPACES = re.compile(r"[ _]+")
_RESOURCE = re.compile(r"https?://(?:(?:www|([a-z-]+))\.)?dbpedia\.org/(?:resource|page)/(.+)", re.DOTALL)
_WIKIPEDIA = re.compile(r"https?://([a-z-]+)\.(?:m\.)?wikipedia\.org/wiki/([^#]+)")


def _percent_encode(match: re.Match[str]) -> str:
    return quote(match[0], safe="").replace(".", "%2E").replace("~", "%7E")


def encode_title(title: str) -> str:
    """Spell a Wikipedia title as the last part of a DBpedia IRI."""
    return _ESCAPED.sub(_percent_encode, _SPACES.sub("_", title).strip("_"))


def resource_iri(title: str, language: str = "en") -> str:
    """Return the DBpedia IRI of a Wikipedia title."""
    namespace = DBR if language == "en" else f"http://{language}.dbpedia.org/resource/"
    return namespace + encode_title(title)


def split_resource(iri: str) -> tuple[str, str] | None:
    """Return the language and the title of a DBpedia IRI or a Wikipedia URL, else None."""
    match = _RESOURCE.fullmatch(iri) or _WIKIPEDIA.match(iri)
    if match is None:
        return None
    return match[1] or "en", unquote(match[2]).replace("_", " ")


def respell(iri: str) -> str:
    """Give an old DBpedia spelling or a Wikipedia URL today's DBpedia spelling. Other IRIs stay."""
    resource = split_resource(iri)
    return iri if resource is None else resource_iri(resource[1], resource[0])


def respell_all(iris: Iterable[str]) -> list[str]:
    """Respell many valid IRIs quickly. Only an escape, a query or another address can make one differ."""
    return [
        respell(iri) if "%" in iri or "?" in iri or "/resource/" not in iri or iri[4:5] == "s" else iri
        for iri in iris
    ]


def encode_segment(name: str) -> str:
    """Spell any name as one path segment. Different names never share a spelling."""
    return _NOT_IN_SEGMENT.sub(_percent_encode, name)


def decode_segment(segment: str) -> str:
    """Undo `encode_segment`."""
    return unquote(segment)


def mint(*segments: str) -> str:
    """Return an IRI of our own, such as `mint("document", identifier)`."""
    return BASE + "/".join(map(encode_segment, segments))


def nil_iri(name: str) -> str:
    """Return the IRI by which GERBIL and the N3 corpora mark a name that DBpedia lacks."""
    return NIL_NAMESPACE + encode_title(name)


def canonical_forms(redirects: Iterable[Sequence[str]], same_as: Iterable[Sequence[str]]) -> dict[str, str]:
    """Map every alias to the IRI that stands for it.

    Redirects are followed to their end. `owl:sameAs` leads, in either direction, to English DBpedia.
    """
    steps: dict[str, str] = {}
    for alias, target in same_as:
        if alias.startswith(DBR):
            alias, target = target, alias
        if target.startswith(DBR) and not alias.startswith(DBR):
            steps[alias] = min(target, steps.get(alias, target))
    for alias, target in redirects:
        # A page that has an English twin of its own keeps it.
        steps.setdefault(alias, target)
    for alias in list(steps):
        _shorten_chain(steps, alias)
    return steps


def _shorten_chain(steps: dict[str, str], alias: str) -> None:
    visited: dict[str, None] = {}
    while alias in steps and alias not in visited:
        visited[alias] = None
        alias = steps[alias]
    if alias in visited:
        # A cycle has no end: its first member in alphabetical order stands for it.
        chain = list(visited)
        alias = min(chain[chain.index(alias) :])
        del steps[alias], visited[alias]
    steps.update(dict.fromkeys(visited, alias))
