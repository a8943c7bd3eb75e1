"""Translation of minted IRIs between the base under which they are stored and the public one."""

import re
from dataclasses import dataclass
from functools import lru_cache

from lodlink.ontology.vocab import BASE, NIF, PREFIXES, XSD

LOCAL_BASE = "http://127.0.0.1:8000/"
"""The public base where neither a setting nor a request gives one: that of a default server."""

# Only these paths are ours. The owner may well use the rest of the public host for entities.
_MINTED_PATH = (
    r"((document|graph|lexicon|model|source|store)/|(lexicon|ontology|sparql|\.well-known/void)(#|$))"
)
_IS_MINTED = re.compile(_MINTED_PATH).match
_HOST = r"(?:[A-Za-z0-9_](?:[A-Za-z0-9_.-]{0,252})|\[[0-9A-Fa-f:.]{2,45}\])(?::[0-9]{1,5})?"
_PUBLIC_BASE = re.compile(rf"https?://{_HOST}/(?:(?!\.\.?/)[A-Za-z0-9_.~-]+/)*")

_STORED = BASE.encode()
_LITERAL_OR_STORED = re.compile(rb'("[^"\\]*+(?:\\.[^"\\]*+)*+")|<' + re.escape(_STORED))
_INTEGER = f"^^<{XSD}integer>".encode()
_OFFSET = re.compile(
    rb"(> <%b(?:begin|end)Index> \"[0-9]+\")%b" % (re.escape(NIF.encode()), re.escape(_INTEGER))
)


@dataclass(frozen=True)
class IriMap:
    """One public base. Only IRIs are translated, never the text of a literal."""

    base: str = LOCAL_BASE

    def __post_init__(self) -> None:
        # The alphabet is so small that a base needs no escaping in any syntax.
        if not self.base.endswith("/"):
            object.__setattr__(self, "base", self.base + "/")
        if not _PUBLIC_BASE.fullmatch(self.base):
            raise ValueError(f"{self.base!r} is not an address such as https://example.org/kb/")

    @property
    def prefixes(self) -> dict[str, str]:
        """The usual prefixes, with public namespaces."""
        return {prefix: self.public(namespace) for prefix, namespace in PREFIXES.items()}

    @property
    def minted_pattern(self) -> str:
        """A regular expression for the start of a public minted IRI. Group 1 follows the base."""
        return "^" + re.sub(r"[.\[\]]", r"\\\g<0>", self.base) + _MINTED_PATH

    def public(self, iri: str) -> str:
        """Return the public spelling of a stored IRI."""
        return self.base + iri[len(BASE) :] if iri.startswith(BASE) else iri

    def stored(self, iri: str) -> str:
        """Return the stored spelling of a public IRI."""
        if iri.startswith(self.base) and _IS_MINTED(iri, len(self.base)):
            return BASE + iri[len(self.base) :]
        return iri

    def public_terms(self, data: bytes) -> bytes:
        """Translate N-Triples or TSV results, as Oxigraph writes them."""
        if _STORED not in data:
            return data
        opening = b"<" + self.base.encode()
        return _LITERAL_OR_STORED.sub(lambda match: match[1] or opening, data)

    def public_ntriples(self, data: bytes) -> bytes:
        """Translate N-Triples, and give NIF's offsets the datatype that the store took from them."""
        if b"Index> " in data:
            data = _OFFSET.sub(rb"\1^^<%bnonNegativeInteger>" % XSD.encode(), data)
        return self.public_terms(data)

    def public_after(self, markers: tuple[bytes, ...], data: bytes) -> bytes:
        """Translate the IRIs that follow a marker, which must be markup that no literal can hold."""
        if _STORED in data:
            for marker in markers:
                data = data.replace(marker + _STORED, marker + self.base.encode())
        return data


@lru_cache(maxsize=64)
def iri_map_at(base: str) -> IriMap:
    """Return the map of a base, without checking a recent one again."""
    return IriMap(base)
