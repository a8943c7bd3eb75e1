"""Rewriting of a request that speaks of public IRIs into one that speaks of stored IRIs."""

import re
from collections.abc import Sequence

from pyoxigraph import NamedNode, RdfFormat, parse

from lodlink.core.errors import InputError
from lodlink.kb.sparql.tokens import Token
from lodlink.ontology.iri_map import IriMap
from lodlink.ontology.vocab import BASE, PREFIXES

_ABSOLUTE = re.compile(r"<[A-Za-z][A-Za-z0-9+.-]*:")
_RELATIVE_IRI = re.compile(r"<[^\s<>:\"{}]*+>")
_CONVERSION = re.compile(r"(?:str|iri|uri)\s*\(")
_TEXT_TESTS = ("CONTAINS", "REGEX", "STRENDS", "STRSTARTS")
_STORED_PATTERN = "^" + BASE.replace(".", r"\\.")


def needs_translation(sparql: str, iri_map: IriMap) -> bool:
    """Say quickly whether `Translator` could change a request."""
    return bool(iri_map.base in sparql or _CONVERSION.search(sparql.lower()) or _RELATIVE_IRI.search(sparql))


def graph_name(iri: str, iri_map: IriMap) -> NamedNode:
    """Return the stored name of a graph that a parameter names."""
    try:
        return NamedNode(iri_map.stored(iri))
    except ValueError as error:
        raise InputError(f"The graph name {iri!r} is not an absolute IRI: {error}") from None


class Translator:
    """Translates the operations of one request in order, and remembers what their prologues declare."""

    def __init__(self, iri_map: IriMap) -> None:
        self.iri_map = iri_map
        self.base = iri_map.base + "sparql"
        self.prefixes = dict(PREFIXES)

    def translate(self, tokens: Sequence[Token]) -> list[Token]:
        """Return an operation in stored IRIs. Run it with `base` and `prefixes`, as its prologue is gone."""
        body = [self._stored(token) for token in tokens[self._read_prologue(tokens) :]]
        self._wrap_conversions(body)
        return body

    def prologue(self) -> str:
        """Return declarations of the prefixes known so far."""
        return "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in self.prefixes.items())

    def resolve(self, token: Token) -> str:
        """Return the IRI for which a token stands. Raise SyntaxError if there is none."""
        if token.kind == "name":
            prefix, _, local = token.text.partition(":")
            if prefix in self.prefixes:
                return self.prefixes[prefix] + local.replace("\\", "")
        if token.kind != "iri":
            raise SyntaxError(f"expected an IRI, not {token.text}")
        if _ABSOLUTE.match(token.text) and "\\" not in token.text:
            return token.text[1:-1]
        (triple,) = parse(f"{token.text} a [] .", RdfFormat.TURTLE, base_iri=self.base)
        return triple.subject.value

    def _read_prologue(self, tokens: Sequence[Token]) -> int:
        position = 0
        while True:
            match tokens[position : position + 3]:
                case [keyword, iri, *_] if keyword.key == "BASE":
                    self.base = self.resolve(iri)
                    position += 2
                case [keyword, name, iri] if keyword.key == "PREFIX" and name.text.endswith(":"):
                    self.prefixes[name.text[:-1]] = self.resolve(iri)
                    position += 3
                case [keyword, _, *_] if keyword.key == "VERSION":
                    position += 2
                case _:
                    return position

    def _stored(self, token: Token) -> Token:
        if token.kind not in ("iri", "name"):
            return token
        try:
            iri = self.resolve(token)
        except SyntaxError:
            return token
        stored = self.iri_map.stored(iri)
        return token if stored == iri else Token("iri", f"<{stored}>", token.space)

    def _wrap_conversions(self, tokens: list[Token]) -> None:
        """Make STR give the public spelling of an IRI, and IRI take it."""
        openings = []
        for position, token in enumerate(tokens):
            if token.text == "(":
                openings.append(position)
            elif token.text == ")" and openings and (start := openings.pop() - 1) >= 0:
                is_tested = any(tokens[outer - 1].key in _TEXT_TESTS for outer in openings[-2:])
                # Telling a literal from an IRI costs a second look-up, which a mere test is spared.
                argument = tokens[start + 2] if position == start + 3 and not is_tested else None
                if wrapper := self._wrapper(tokens[start].key, argument):
                    tokens[start] = Token("code", wrapper[0], tokens[start].space)
                    tokens[position] = Token("code", wrapper[1], token.space)

    def _wrapper(self, function: str, only_argument: Token | None) -> tuple[str, str] | None:
        if function in ("IRI", "URI"):
            pattern = self.iri_map.minted_pattern.replace("\\", "\\\\")
            return "IRI(REPLACE(STR", f'), "{pattern}", "{BASE}$1"))'
        if function != "STR":
            return None
        opening, closing = "REPLACE(STR", f'), "{_STORED_PATTERN}", "{self.iri_map.base}")'
        if only_argument is None:
            return opening, closing
        term = only_argument.text
        return f"IF(isIRI({term}), {opening}", f"{closing}, STR({term}))"
