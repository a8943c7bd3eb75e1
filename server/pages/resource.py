"""The HTML page of a resource: its links, under a heading that depends on the kind of resource."""

from collections import defaultdict
from itertools import islice
from math import ceil
from typing import Any, NamedTuple

from flask import Response, request
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from lodlink.core.errors import NotFoundError
from lodlink.lexicon_rdf.rdf.stored import stored_lexicons
from lodlink.ontology.vocab import BASE, LL
from lodlink.server.http import context
from lodlink.server.linked import addresses, metadata
from lodlink.server.linked.description import Description, Group
from lodlink.server.linked.terms import abbreviate, in_words, local_name, node_of, number_in, term
from lodlink.server.linked.view import Node, View
from lodlink.server.pages import documents, words
from lodlink.server.pages.rendering import page_number, render

VALUES_PER_PAGE = 100

_SHOWN_VALUES = 12
_SHOWN_MENTIONS = 5
_SHOWN_NAMES = 15
_SHOWN_PARTS = 40
_SHOWN_CHARS = 2_000
_MENTIONED_BY = term("itsrdf:taIdentRef")
_NAMED_BY = term("ontolex:reference")
# These have sections of their own.
_SHOWN_APART = (_MENTIONED_BY, _NAMED_BY, term("marl:describesObject"))
_NAMES = """
    SELECT ?entry ?text (MAX(?times) AS ?count) {
      ?sense ontolex:reference %s .
      LATERAL { ?entry ontolex:sense ?sense }
      LATERAL { ?entry ontolex:canonicalForm ?form }
      LATERAL { ?form ontolex:writtenRep ?text }
      LATERAL { OPTIONAL { ?sense ll:anchorCount ?times } }
      FILTER(isIRI(?entry) && isLiteral(?text))
    } GROUP BY ?entry ?text ORDER BY DESC(?count) ?text LIMIT %d
"""


class Value(NamedTuple):
    """A term, ready to be shown."""

    text: str
    href: str | None = None
    note: str = ""
    """A literal's language or datatype, or an entity's DBpedia edition."""
    language: str | None = None


class Row(NamedTuple):
    predicate: str
    values: list[Value]
    size: int
    href: str | None = None
    """Where all of its values are listed."""


def resource_page(description: Description) -> Response:
    view, node = description.view, description.node
    if "property" in request.args:
        return _listing(description)
    if node == metadata.ONTOLOGY:
        return render("ontology.html", terms=_ontology_terms(), **_heading(description))
    if node in (metadata.VOID, metadata.DATASET):
        return _dataset_page(description)
    common = _heading(description)
    common |= _links(description, common["abstract"])
    if node.value.startswith(BASE) and (kept := documents.read_kept(view, node)):
        return render("document.html", document=kept, **common)
    if view.value(node, "ontolex:canonicalForm") is not None:
        return render(
            "entry.html", plots=words.plots(view, node), name=words.name_entry(view, node), **common
        )
    return render("entity.html", names=_names(description), mentions=_mentions(description), **common)


def _dataset_page(description: Description) -> Response:
    view, dataset = description.view, metadata.DATASET.value
    subjects = _by_subject(metadata.generated_triples(view, description.node))
    return render(
        "dataset.html",
        iri=metadata.VOID.value,
        base=context.base_iri(),
        dataset=dataset,
        subjects=subjects,
        lexicons=[
            Value(
                lexicon.title,
                addresses.link_to(lexicon.iri),
                f"{lexicon.language} · {lexicon.entries:,} words",
            )
            for lexicon in stored_lexicons(view.dataset.store)
        ],
        graphs=[
            Value(subjects[iri]["dct:title"][0], addresses.link_to(iri))
            for iri in subjects[dataset].get("sd:namedGraph", [])
        ],
    )


def _heading(description: Description) -> dict[str, Any]:
    view, node = description.view, description.node
    summary, abstract = view.summary(node), view.abstract(node)
    if own := _by_subject(description.generated(node)).get(node.value):
        label = own.get("dct:title") or own.get("rdfs:label") or [summary.label]
        summary = summary._replace(label=label[0], classes=own.get("rdf:type", []))
        abstract = Literal(own["rdfs:comment"][0]) if "rdfs:comment" in own else abstract
    is_web = node.value.startswith(("http://", "https://")) and not node.value.startswith(BASE)
    return {"iri": node.value, "summary": summary, "abstract": abstract, "is_web": is_web}


def _links(description: Description, abstract: Literal | None) -> dict[str, Any]:
    view = description.view
    groups = description.outgoing + [g for g in description.incoming if g.predicate not in _SHOWN_APART]
    groups.sort(key=lambda group: (group.size > _SHOWN_VALUES, in_words(group.predicate.value)))
    rows: dict[bool, list[Row]] = {False: [], True: []}
    objects = []
    for group, values in zip(groups, description.first_values(groups, _SHOWN_VALUES), strict=True):
        if values != [abstract]:
            href = _listing_address(description, group) if group.size > len(values) else None
            shown = [_value(view, value) for value in values]
            rows[group.is_incoming].append(Row(group.predicate.value, shown, group.size, href))
        objects += [] if group.is_incoming else values
    parts = [
        (_value(view, part), _fragment(part), _part_rows(view, triples))
        for part, triples in islice(description.parts(objects), _SHOWN_PARTS)
    ]
    return {"outgoing": rows[False], "incoming": rows[True], "parts": parts}


def _part_rows(view: View, triples: list[Triple]) -> list[Row]:
    values: dict[str, list[Any]] = defaultdict(list)
    for triple in triples:
        values[triple.predicate.value].append(triple.object)
    return [
        Row(predicate, [_value(view, value) for value in found[:_SHOWN_VALUES]], len(found))
        for predicate, found in sorted(values.items())
    ]


def _fragment(part: Node) -> str:
    return f"_:{part.value}" if isinstance(part, BlankNode) else part.value.partition("#")[2]


def _value(view: View, value: Any) -> Value:
    if isinstance(value, NamedNode):
        iri = value.value
        name = None if "/resource/" in iri else abbreviate(iri)
        host = "" if name or iri.startswith((BASE, "http://dbpedia.org/")) else "".join(iri.split("/")[2:3])
        if iri.startswith(BASE) and "#" in iri and not name and view.label(value) == local_name(iri):
            name = "#" + iri.partition("#")[2]
        return Value(name or view.quick_label(value), addresses.link_to(iri), host)
    if isinstance(value, BlankNode):
        return Value(f"Unnamed node {value.value[:6]}", f"#{_fragment(value)}")
    if not isinstance(value, Literal):
        return Value(context.iri_map().public_terms(str(value).encode()).decode())
    text = value.value if len(value.value) <= _SHOWN_CHARS else value.value[:_SHOWN_CHARS] + " …"
    is_plain = value.datatype in (term("xsd:string"), term("xsd:integer"), term("xsd:double"))
    note = value.language or ("" if is_plain else in_words(value.datatype.value))
    return Value(text, None, note, value.language)


def _listing_address(description: Description, group: Group, page: int | None = None) -> str:
    return addresses.address(
        description.node.value,
        property=abbreviate(group.predicate.value) or context.iri_map().public(group.predicate.value),
        direction="in" if group.is_incoming else None,
        page=page,
        redirect=request.args.get("redirect"),
    )


def _listing(description: Description) -> Response:
    """List all the values of one property, a page at a time."""
    is_incoming = request.args.get("direction") == "in"
    predicates = filter(None, map(node_of, addresses.given_spellings(request.args["property"])))
    groups = (description.group(predicate, is_incoming=is_incoming) for predicate in predicates)
    if (group := next(filter(None, groups), None)) is None:
        raise NotFoundError("This resource has no links by that property.")
    last = ceil(group.size / VALUES_PER_PAGE)
    page = page_number(last)
    values = description.values(group, (page - 1) * VALUES_PER_PAGE, page * VALUES_PER_PAGE)
    view = description.view
    is_mentions = is_incoming and group.predicate == _MENTIONED_BY
    shown = [(is_mentions and documents.quotation(view, value)) or _value(view, value) for value in values]
    return render(
        "listing.html",
        group=group,
        values=shown,
        is_mentions=is_mentions,
        page=page,
        last=last,
        page_address=lambda number: _listing_address(description, group, number),
        **_heading(description),
    )


def _names(description: Description) -> dict[str, Any] | None:
    if (group := description.group(_NAMED_BY, is_incoming=True)) is None:
        return None
    ask = description.view.remembered if group.values is None else context.query
    rows = ask(_NAMES % (description.node, _SHOWN_NAMES))
    return {
        "shown": [(row["entry"].value, row["text"], number_in(row["count"])) for row in rows],
        "size": group.size,
        "href": _listing_address(description, group),
    }


def _mentions(description: Description) -> dict[str, Any] | None:
    if (group := description.group(_MENTIONED_BY, is_incoming=True)) is None:
        return None
    nodes = description.values(group, 0, _SHOWN_MENTIONS)
    return {
        "shown": list(filter(None, (documents.quotation(description.view, node) for node in nodes))),
        "size": group.size,
        "href": _listing_address(description, group),
    }


def _by_subject(triples: list[Triple]) -> dict[str, dict[str, list[str]]]:
    """Return our own triples as plain data, with prefixed names for the properties."""
    subjects: dict[str, dict[str, list[str]]] = {}
    for subject, predicate, value in triples:
        name = abbreviate(predicate.value) or predicate.value
        subjects.setdefault(subject.value, {}).setdefault(name, []).append(value.value)
    return subjects


def _ontology_terms() -> dict[str, dict[str, list[str]]]:
    return {iri: said for iri, said in _by_subject(metadata.ontology()).items() if iri.startswith(LL)}
