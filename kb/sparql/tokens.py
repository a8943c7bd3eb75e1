"""Just enough of SPARQL's lexical level to tell keywords and IRIs from strings and comments."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_NAME = r"[\w\-\u00b7-\U000effff]"
_LOCAL = rf"(?:{_NAME}|[:%]|\\.)"
_TOKEN = re.compile(
    rf"""
    (?P<space>(?:[ \t\r\n]|\#[^\r\n]*+)++)
    |(?P<iri><(?:[^<>"{{}}|^`\\\x00-\x20]|\\[uU])*+>)
    |(?P<string>\"\"\"(?:"{{0,2}}(?:[^"\\]|\\.))*+\"\"\"|'''(?:'{{0,2}}(?:[^'\\]|\\.))*+'''
        |"(?:[^"\\\r\n]|\\.)*+"|'(?:[^'\\\r\n]|\\.)*+')
    |(?P<variable>[?$][\w\u00b7-\U000effff]++)
    |(?P<language>@[A-Za-z0-9-]++)
    |(?P<number>[0-9]++)
    |(?P<name>(?:\w{_NAME}*+(?:\.++{_NAME}++)*+)?:(?:{_LOCAL}++(?:\.++{_LOCAL}++)*+)?)
    |(?P<word>\w++)
    |(?P<mark>.)
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """A piece of a request. Joined, the texts give the request back."""

    kind: str
    text: str
    space: str = ""
    """The white space and comments before it."""

    @property
    def key(self) -> str:
        """A keyword in capitals, or a punctuation mark; empty for any other token."""
        return self.text.upper() if self.kind in ("word", "mark") else ""


def tokenize(sparql: str) -> list[Token]:
    """Split a request into tokens. Malformed text gives tokens too: judging it is the parser's job."""
    tokens = []
    space = ""
    for match in _TOKEN.finditer(sparql):
        if match.lastgroup == "space":
            space = match[0]
        else:
            tokens.append(Token(match.lastgroup or "", match[0], space))
            space = ""
    return tokens


def join(tokens: Sequence[Token]) -> str:
    """Undo `tokenize`."""
    return "".join([token.space + token.text for token in tokens])


def outermost(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """Yield the tokens that no braces enclose, the outermost braces among them, with their positions."""
    depth = 0
    for position, token in enumerate(tokens):
        depth -= token.text == "}"
        if depth == 0:
            yield position, token
        depth += token.text == "{"
