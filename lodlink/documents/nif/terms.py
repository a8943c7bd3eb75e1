"""RDF terms as Turtle or N-Triples spells them, and the names of a document's nodes.

NIF is written as text, several times faster than through a library's triples.
"""

import re
import uuid
from datetime import date, datetime
from functools import cache, lru_cache

import orjson

from lodlink.core.document import Document
from lodlink.core.errors import LimitError
from lodlink.documents.output import WriteOptions, content_hash, document_iri, document_name
from lodlink.ontology.iri import encode_segment
from lodlink.ontology.iri_map import IriMap
from lodlink.ontology.vocab import RDF

TURTLE_PREFIXES = ("dbo", "dct", "itsrdf", "ll", "marl", "nif", "xsd")

_LONGEST_NAME = 1000
_LOCAL_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_DATE_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?", re.ASCII)
_WHOLE_TEXT = re.compile(r"(char=)0,\d*$|(offset_)0_\d+$")


def literal(text: str) -> str:
    # Every escape of JSON's is also one of Turtle's and N-Triples'.
    return orjson.dumps(text).decode()


class Terms:
    """`terms["nif:anchorOf"]` is that term, spelled for one syntax and one public base."""

    def __init__(self, iri_map: IriMap, is_turtle: bool) -> None:
        self.iri_map = iri_map
        self._namespaces = iri_map.prefixes
        self.prefixes = {prefix: self._namespaces[prefix] for prefix in TURTLE_PREFIXES if is_turtle}
        self.type = "a" if is_turtle else f"<{RDF}type>"
        self.shorten = lru_cache(1 << 14)(self._shorten)
        self._named = cache(self._name)

    def __getitem__(self, name: str) -> str:
        return self._named(name)

    def _name(self, name: str) -> str:
        prefix, local = name.split(":")
        return self.iri(self._namespaces[prefix] + local)

    def iri(self, iri: str) -> str:
        return self.shorten(f"<{self.iri_map.public(iri)}>")

    def _shorten(self, term: str) -> str:
        for prefix, namespace in self.prefixes.items():
            if term.startswith(namespace, 1) and _LOCAL_NAME.fullmatch(
                local := term[len(namespace) + 1 : -1]
            ):
                return f"{prefix}:{local}"
        return term

    def statement(self, predicate: str, object_: str) -> str:
        """Respell a predicate and an object of N-Triples."""
        if object_.startswith("<"):
            object_ = self.shorten(object_)
        elif object_.endswith(">"):
            value, _, datatype = object_.rpartition("^^")
            object_ = f"{value}^^{self.shorten(datatype)}"
        return f"{self.type if predicate == f'<{RDF}type>' else self.shorten(predicate)} {object_}"

    def date(self, text: str) -> str:
        """Spell a date with its datatype if it is in ISO order, else as it is: 01/02/2024 is ambiguous."""
        try:
            if _DATE.fullmatch(text):
                return f'"{date.fromisoformat(text)}"^^{self["xsd:date"]}'
            if match := _DATE_TIME.fullmatch(text):
                datetime.fromisoformat(text)
                day, minutes, seconds, zone = match.groups("")
                return f'"{day}T{minutes}{seconds or ":00"}{zone}"^^{self["xsd:dateTime"]}'
        except ValueError:
            pass
        return literal(text)


class Names:
    """The IRIs of one document's nodes."""

    def __init__(self, document: Document, options: WriteOptions, iri_map: IriMap, context: str = "") -> None:
        self.scheme = options.uri_scheme
        if context.startswith("<"):
            self._follow(context[1:-1])
        elif options.prefix is None:
            self.prefix = f"{iri_map.public(document_iri(document))}#"
        elif options.single:
            self.prefix = options.prefix
        else:
            self._extend(options.prefix + encode_segment(document_name(document)))
        # The name is written again for every mention.
        if max(len(self.prefix), len(context)) > _LONGEST_NAME:
            raise LimitError(f"the IRI of a document, with its id, may have {_LONGEST_NAME} characters")
        self._seed = self.prefix + content_hash(document) if self.scheme == "CStringInst" else ""

    def _follow(self, context: str) -> None:
        """Name new spans as the input names its context."""
        if match := _WHOLE_TEXT.search(context):
            self.prefix = context[: match.start()]
            self.scheme = "RFC5147String" if match[1] else "OffsetBasedString"
        else:
            self._extend(context)

    def _extend(self, iri: str) -> None:
        self.prefix = iri + ("_" if "#" in iri else "#")

    def span(self, start: int, end: int) -> str:
        if self.scheme == "RFC5147String":
            return f"<{self.prefix}char={start},{end}>"
        if self.scheme == "OffsetBasedString":
            return f"<{self.prefix}offset_{start}_{end}>"
        return f"<{self.prefix}{uuid.uuid5(uuid.NAMESPACE_URL, f'{self._seed} {start} {end}')}>"
