import pytest
from pyoxigraph import RdfFormat

from lodlink.core import rdf_syntax as syntax
from lodlink.core.errors import InputError, LimitError
from lodlink.core.rdf_syntax import parse_rdf

RDF_XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e/">{}</rdf:RDF>'


def parsed(text, format):
    return list(parse_rdf(text.encode(), format))


def xml_with(declarations, value="&a;"):
    body = f'<rdf:Description rdf:about="http://e/s"><e:p>{value}</e:p></rdf:Description>'
    return f"<!DOCTYPE rdf:RDF [{declarations}]>" + RDF_XML.format(body)


def test_the_entities_that_ontologies_use_are_expanded():
    assert parsed(xml_with('<!ENTITY a "text">'), RdfFormat.RDF_XML)[0].object.value == "text"


GROWING = '<!ENTITY e0 "0123456789">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(4))


@pytest.mark.parametrize(
    "document",
    [
        xml_with(GROWING, "unused"),
        xml_with(f"<!-- {GROWING} -->", "in a comment"),
        xml_with(f'<!ENTITY a "{"x" * 4000}">', "&a;" * 20_000),
        xml_with('<!ENTITY a SYSTEM "other.xml">'),
        RDF_XML.format("<rdf:Description><e:p>" * 200 + "</e:p></rdf:Description>" * 200),
        RDF_XML.format('<rdf:Description rdf:about="http://e/s"/>').removesuffix("</rdf:RDF>"),
    ],
    ids=["growing", "commented", "repeated", "external", "deep", "cut"],
)
def test_xml_past_a_limit_or_cut_short_is_refused(document):
    with pytest.raises((InputError, LimitError)):
        parsed(document, RdfFormat.RDF_XML)


def test_deep_json_is_refused_but_brackets_in_text_are_not():
    with pytest.raises(LimitError):
        parsed('{"http://e/p":' * 5000 + "1" + "}" * 5000, RdfFormat.JSON_LD)
    assert len(parsed('{"http://e/p": "\\"' + "[{" * 500 + '"}', RdfFormat.JSON_LD)) == 1


def test_a_long_chain_of_json_ld_terms_is_refused():
    terms = ",".join(f'"t{n}": "t{n + 1}:x/"' for n in range(9000))
    with pytest.raises((InputError, LimitError)):
        parsed(f'{{"@context": {{{terms}, "t9000": "http://e/"}}, "t0": 1}}', RdfFormat.JSON_LD)


def test_a_json_ld_context_is_never_fetched(tmp_path):
    context = tmp_path / "context.jsonld"
    context.write_text('{"@context": {"p": "http://e/p"}}')
    with pytest.raises(InputError):
        parsed(f'{{"@context": "{context.as_uri()}", "p": 1}}', RdfFormat.JSON_LD)


@pytest.mark.parametrize("between", [" ", " # >>\n"])
@pytest.mark.parametrize("format", [RdfFormat.TURTLE, RdfFormat.N_TRIPLES])
def test_deep_triple_terms_are_refused(format, between):
    with pytest.raises(LimitError):
        parsed(
            "<e:s> <e:p> " + f"<<({between}<e:s> <e:p> " * 20_000 + "<e:o>" + " )>>" * 20_000 + " .", format
        )


def test_brackets_in_a_long_string_do_not_nest_even_across_chunks(monkeypatch):
    monkeypatch.setattr(syntax, "_CHUNK_BYTES", 16)
    text = "<< a line of text\n" * 300
    assert parsed(f'\ufeff<e:s> <e:p> """{text}""" .', RdfFormat.TURTLE)[0].object.value == text
