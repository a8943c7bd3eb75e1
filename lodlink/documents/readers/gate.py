"""GATE XML. The `Mention` annotations of the `Key` set are its spans, and their `inst` their entities."""

from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element

from lodlink.core.document import Document
from lodlink.core.errors import InputError
from lodlink.documents.readers.text import read_whole
from lodlink.documents.records import ReadOptions, Record, given_mentions, language_code


def parse_xml(data: bytes | str) -> Element:
    """Parse XML that may declare no entities."""
    from defusedxml import ElementTree

    try:
        return ElementTree.fromstring(data)
    except (SyntaxError, ValueError, LookupError) as error:
        raise InputError(f"not valid XML: {error}") from None


def read_gate(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield the one document of a GATE file, with its spans."""
    root = parse_xml(read_whole(stream, options))
    content = root.find("TextWithNodes")
    if content is None:
        raise InputError(
            "not GATE XML: it has no TextWithNodes. "
            "Feeds and other XML are not read; save their text as CSV or JSON"
        )
    # A node's id counts UTF-16 units, so its place among the pieces of text is what tells its offset.
    pieces, offsets, length = [content.text or ""], {}, 0
    for node in content:
        length += len(pieces[-1])
        offsets[node.get("id")] = length
        pieces.append(node.tail or "")
    text = "".join(pieces)
    spans = []
    for annotation in root.iterfind("AnnotationSet[@Name='Key']/Annotation[@Type='Mention']"):
        start, end = offsets.get(annotation.get("StartNode")), offsets.get(annotation.get("EndNode"))
        entity = _features(annotation).get("inst", "")
        spans.append((start, end, entity if ":" in entity else None))
    features = _features(root.find("GateDocumentFeatures"))
    language = language_code(features.get("lang") or features.get("language"))
    yield Record(name, Document(text, language=language, mentions=given_mentions(text, spans)), is_whole=True)


def _features(element: Element | None) -> dict[str, str]:
    features = () if element is None else element.iterfind("Feature")
    return {feature.findtext("Name", ""): feature.findtext("Value", "").strip() for feature in features}
