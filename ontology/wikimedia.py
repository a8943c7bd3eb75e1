"""The Wikipedia article and the Wikidata item that an IRI stands for."""

import re
from urllib.parse import quote

from lodlink.ontology.iri import split_resource

_ITEM = re.compile(
    r"https?://(?:(?:www\.)?wikidata\.org/(?:entity|wiki)|wikidata\.dbpedia\.org/resource)/Q([1-9][0-9]{0,8})"
)
# Hosts under dbpedia.org that are not the chapter of a language.
_NO_WIKIPEDIA = {"wikidata", "commons", "global", "live"}
# What MediaWiki leaves unescaped in the address of a page.
_PLAIN_IN_ADDRESS = ";@$!*(),/~:"


def article_of(iri: str) -> tuple[str, str] | None:
    """Return the language and the title of the Wikipedia article behind an IRI, if there is one."""
    article = split_resource(iri)
    return None if article is None or article[0] in _NO_WIKIPEDIA else article


def article_address(language: str, title: str) -> str:
    """Return the address of a Wikipedia article."""
    return f"https://{language}.wikipedia.org/wiki/{quote(title.replace(' ', '_'), _PLAIN_IN_ADDRESS)}"


def item_number(iri: str) -> int:
    """Return the number of the Wikidata item that an IRI names, such as 64 for Q64, or else 0."""
    match = _ITEM.fullmatch(iri)
    return int(match[1]) if match else 0
