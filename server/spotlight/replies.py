"""Spotlight's replies. JSON and XML are one tree: a key that begins with @ is an attribute."""

from typing import Any

from lodlink.core.document import Candidate, Document, Mention
from lodlink.core.markup import escape
from lodlink.documents.output import require_xml_text
from lodlink.ontology.iri import split_resource
from lodlink.ontology.vocab import DBR
from lodlink.server.spotlight.request import Filters
from lodlink.server.spotlight.types import type_names

Tree = dict[str, Any]


def annotation(document: Document, filters: Filters) -> Tree:
    tree: Tree = {
        "@text": document.text,
        "@confidence": str(filters.confidence),
        "@support": str(filters.support),
        "@types": filters.types,
        "@sparql": filters.sparql,
        "@policy": filters.policy,
    }
    return _with_list(tree, "Resources", [_resource(mention) for mention in document.mentions])


def surface_forms(text: str, spots: list[tuple[Mention, list[Candidate]]]) -> Tree:
    """Return the spots and, on those that have them, the candidates."""
    forms = []
    for mention, candidates in spots:
        form: Tree = {"@name": mention.text, "@offset": str(mention.start)}
        if resources := [_candidate(candidate, mention) for candidate in candidates]:
            form["resource"] = resources[0] if len(resources) == 1 else resources
        forms.append(form)
    return {"annotation": _with_list({"@text": text}, "surfaceForm", forms)}


def _with_list(tree: Tree, key: str, items: list[Tree]) -> Tree:
    # An empty list crashes pyspotlight.
    return tree | {key: items} if items else tree


def _resource(mention: Mention) -> Tree:
    return {
        "@URI": mention.iri,
        "@support": str(mention.support),
        "@types": ",".join(type_names(mention.types)),
        "@surfaceForm": mention.text,
        "@offset": str(mention.start),
        "@similarityScore": f"{mention.confidence:.6f}",
        "@percentageOfSecondRank": _second_rank(mention, mention),
    }


def _candidate(candidate: Candidate, mention: Mention) -> Tree:
    resource = split_resource(candidate.iri)
    return {
        "@label": resource[1] if resource else mention.text,
        "@uri": candidate.iri.removeprefix(DBR),
        "@contextualScore": f"{candidate.scores.get('text_similarity', 0):.6f}",
        "@percentageOfSecondRank": _second_rank(candidate, mention),
        "@support": str(candidate.support),
        "@priorScore": f"{candidate.scores.get('commonness', 0):.6f}",
        "@finalScore": f"{candidate.confidence:.6f}",
        "@types": ", ".join(type_names(candidate.types)),
    }


def _second_rank(entity: Mention | Candidate, mention: Mention) -> str:
    """Return the score of the next candidate, as a share of this one's."""
    lower = [
        c.confidence for c in mention.candidates if c.iri != entity.iri and c.confidence <= entity.confidence
    ]
    return f"{max(lower, default=0) / (entity.confidence or 1):.6f}"


def as_xml(tree: Tree) -> str:
    if "annotation" in tree:
        body = _element("annotation", tree["annotation"])
    else:
        resources = {"Resources": {"Resource": tree["Resources"]}} if "Resources" in tree else {}
        body = _element("Annotation", tree | resources)
    return require_xml_text(f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n')


def _element(name: str, content: Tree | list[Tree]) -> str:
    if isinstance(content, list):
        return "".join(_element(name, item) for item in content)
    attributes = "".join(
        f' {key[1:]}="{_attribute(value)}"' for key, value in content.items() if key[0] == "@"
    )
    children = "".join(_element(key, value) for key, value in content.items() if key[0] != "@")
    return f"<{name}{attributes}>{children}</{name}>" if children else f"<{name}{attributes}/>"


def _attribute(value: str) -> str:
    return escape(value).replace("\n", "&#10;").replace("\t", "&#9;")


def as_rdfa(document: Document) -> str:
    """Return XHTML in which each mention is about its entity, with the entity's classes."""

    def mark(mention: Mention) -> str:
        about, classes = escape(mention.iri or ""), escape(" ".join(mention.types))
        return f'<span about="{about}" typeof="{classes}">{mention.as_html()}</span>'

    return require_xml_text(
        '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head>'
        f'<body><div style="white-space:pre-wrap">{document.as_html(mark)}</div></body></html>'
    )
