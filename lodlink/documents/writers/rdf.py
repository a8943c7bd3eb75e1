"""NIF in four syntaxes. JSON-LD and RDF/XML are converted from N-Triples, a document at a time."""

from xml.parsers import expat

from pyoxigraph import RdfFormat, parse, serialize

from lodlink.core.document import Document
from lodlink.core.errors import NotAcceptableError
from lodlink.documents.nif.reader import NifOrigin
from lodlink.documents.nif.terms import TURTLE_PREFIXES
from lodlink.documents.nif.writer import NifWriter
from lodlink.documents.output import WriteOptions, Writer, require_xml_text


def turtle_writer(options: WriteOptions) -> Writer:
    nif = NifWriter(options, True)
    return Writer(lambda document: nif.write(document).encode(), nif.head().encode())


def ntriples_writer(options: WriteOptions) -> Writer:
    nif = NifWriter(options, False)
    return Writer(lambda document: nif.write(document).encode())


def jsonld_writer(options: WriteOptions) -> Writer:
    nif = NifWriter(options, False)

    def write(document: Document) -> bytes:
        return _convert(nif.write(document), RdfFormat.JSON_LD, {})[1:-1]

    return Writer(write, b"[\n", b",\n", b"\n]\n")


def rdfxml_writer(options: WriteOptions) -> Writer:
    nif = NifWriter(options, False)
    namespaces = nif.terms.iri_map.prefixes
    prefixes = {prefix: namespaces[prefix] for prefix in TURTLE_PREFIXES}
    head, line_break, closing = _convert("", RdfFormat.RDF_XML, prefixes).rpartition(b"\n")
    tail = line_break + closing

    def write(document: Document) -> bytes:
        try:
            data = _convert(nif.write(document), RdfFormat.RDF_XML, prefixes)
            require_xml_text(data.decode())
            # Only the input's own predicates can be names that XML does not allow.
            if isinstance(document.origin, NifOrigin):
                expat.ParserCreate(namespace_separator=" ").Parse(data, True)
        except (expat.ExpatError, OSError):
            raise NotAcceptableError(
                "RDF/XML cannot express a predicate of the input; ask for Turtle"
            ) from None
        # An XML parser would read a bare CR as LF, and so shift the offsets.
        return data[len(head) : -len(tail)].replace(b"\r", b"&#13;")

    return Writer(write, head, tail=tail + b"\n")


def _convert(ntriples: str, syntax: RdfFormat, prefixes: dict[str, str]) -> bytes:
    triples = parse(ntriples, RdfFormat.N_TRIPLES, lenient=True)
    return serialize(triples, format=syntax, prefixes=prefixes) or b""
