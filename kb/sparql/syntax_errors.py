"""The parser's syntax errors, retold in one short line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from lodlink.core.errors import InputError
from lodlink.kb.sparql.tokens import tokenize
from lodlink.ontology.vocab import PREFIXES

_PARSER_MESSAGE = re.compile(r"error at (\d+):(\d+): expected (?:one of )?(.*)", re.DOTALL)
_KEYWORDS = re.compile(r"[A-Z_]+(?:,\s[A-Z_]+)*")
# Among the tokens and character classes that it expected, the parser lists broken rules as sentences.
_SENTENCE = re.compile(r"(?:^|,\s)([A-Z][A-Za-z]*(?:\s[\w*()-]+){2,})")
_DOTTED_NAME = re.compile(r"\bdbr:\S+\.\s")
_SHOWN_CHARS = 30


@contextmanager
def explaining_syntax(sparql: str) -> Iterator[None]:
    """Turn the error of parsing a request into an InputError with its place and, where known, its cause."""
    try:
        yield
    except SyntaxError as error:
        if not (message := _PARSER_MESSAGE.match(error.msg)):
            raise
        offset, cause = _evident_mistake(sparql) or _reported_mistake(sparql, message)
        line, start = sparql.count("\n", 0, offset) + 1, sparql.rfind("\n", 0, offset) + 1
        if rest := sparql[offset:].strip():
            near = f"near {rest.splitlines()[0][:_SHOWN_CHARS]!r}"
        else:
            near = f"after {' '.join(sparql.rstrip()[-_SHOWN_CHARS:].split())!r}"
        place = f"line {line}, column {offset - start + 1}, {near}"
        raise InputError(f"Not valid SPARQL at {place}{cause and ': '}{cause}") from None


def _evident_mistake(sparql: str) -> tuple[int, str] | None:
    tokens = tokenize(sparql)
    declared = {name.text[:-1] for keyword, name in pairwise(tokens) if keyword.key == "PREFIX"}
    known = {"_", *PREFIXES, *declared}
    end = 0
    for position, token in enumerate(tokens):
        start = end + len(token.space)
        end = start + len(token.text)
        if token.key in ('"', "'"):
            return start, "the string is not closed"
        if token.key == "<":
            # What follows may be a malformed IRI, whose scheme would pass for a prefix.
            break
        is_use = token.kind == "name" and tokens[position - 1].key != "PREFIX"
        if is_use and (prefix := token.text.partition(":")[0]) not in known:
            return start, f"the prefix {prefix[:_SHOWN_CHARS] + ':'!r} is not declared"
    return None


def _reported_mistake(sparql: str, message: re.Match[str]) -> tuple[int, str]:
    lines, expected = sparql.split("\n")[: int(message[1]) - 1], message[3]
    offset = sum(len(line) + 1 for line in lines) + int(message[2]) - 1
    if _KEYWORDS.fullmatch(expected):
        # The parser reads as many characters as a keyword has before it compares them.
        offset = max(0, offset - min(len(keyword.strip()) for keyword in expected.split(",")))
        return offset, "expected SELECT, ASK, CONSTRUCT, DESCRIBE or an update" * (expected == "CONSTRUCT")
    if sentence := _SENTENCE.search(expected):
        return offset, " ".join(sentence[1].split())
    keys = [token.key for token in tokenize(sparql)]
    unclosed = [
        opening for opening, closing in ("{}", "()", "[]") if keys.count(opening) > keys.count(closing)
    ]
    if unclosed:
        return offset, f"a {unclosed[0]!r} is not closed"
    is_dotted = _DOTTED_NAME.search(sparql[max(0, offset - 60) : offset + 2])
    return offset, "a name that ends in a dot needs its whole IRI, between < and >" if is_dotted else ""
