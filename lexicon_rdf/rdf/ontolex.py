"""The RDF model of a sentiment lexicon. `shapes.ttl` states it as SHACL."""

from collections.abc import Iterator
from functools import cache

from rdflib import DCTERMS, RDF, XSD, Literal, Namespace, URIRef
from rdflib.term import Node

from lodlink.lexicon_rdf.lexicon import Lexicon
from lodlink.lexicon_rdf.rdf.iris import entry_iri, lexicon_iri
from lodlink.ontology import vocab
from lodlink.ontology.iri import encode_segment

Triple = tuple[URIRef, URIRef, Node]

LEXINFO_CLASSES = {
    "N": "noun", "V": "verb", "AJ": "adjective", "AV": "adverb", "ADJA": "adjective", "NE": "properNoun",
    "ITJ": "interjection", "CARD": "numeral", "APPR": "preposition", "KON": "conjunction",
}  # fmt: skip


class _Terms(Namespace):
    """A namespace that makes each term once: a lexicon uses the same few a million times."""

    def __getattr__(self, name: str) -> URIRef:
        term = self.__dict__[name] = super().__getattr__(name)
        return term


LEXINFO, LIME, LL, MARL, ONTOLEX = map(
    _Terms, (vocab.LEXINFO, vocab.LIME, vocab.LL, vocab.MARL, vocab.ONTOLEX)
)
_TYPE = RDF.type


def describe(lexicon: Lexicon, name: str, title: str) -> Iterator[Triple]:
    """Return a lexicon's triples. Lexicons of one language share entries and senses, not assessments."""
    language, threshold = lexicon.language, lexicon.threshold
    whole = URIRef(lexicon_iri(language, name))
    yield whole, _TYPE, LIME.Lexicon
    yield whole, _TYPE, LL.SentimentLexicon
    yield whole, DCTERMS.title, Literal(title)
    yield whole, LIME.language, Literal(language)
    yield whole, LIME.linguisticCatalog, URIRef(vocab.LEXINFO.rstrip("#"))
    yield whole, LIME.lexicalEntries, Literal(len(lexicon.words))
    yield whole, LL.neutralThreshold, Literal(threshold)

    sources = []
    for source_name, scores in lexicon.source_scores.items() if len(lexicon.source_scores) > 1 else ():
        segment = encode_segment(source_name)
        source = URIRef(f"{whole}#{segment}")
        sources.append((source, segment, scores.tolist()))
        yield whole, DCTERMS.source, source
        yield source, _TYPE, LL.SentimentSource
        yield source, DCTERMS.title, Literal(source_name)

    @cache
    def number(value: float) -> Literal:
        return Literal(f"{value + 0.0:.6g}", datatype=XSD.double, normalize=False)

    rows = zip(lexicon.words, lexicon.sentiment.tolist(), lexicon.weight.tolist(), strict=True)
    for row, (word, polarity, weight) in enumerate(rows):
        iri = entry_iri(language, word)
        entry, sense, merged = URIRef(iri), URIRef(f"{iri}#sense"), URIRef(f"{iri}#{name}")
        yield whole, LIME.entry, entry
        yield from _describe_entry(entry, lexicon, row)
        yield entry, ONTOLEX.sense, sense
        yield sense, _TYPE, ONTOLEX.LexicalSense
        yield sense, LL.mergedAssessment, merged
        yield merged, LL.assessedBy, whole
        yield merged, MARL.polarityValue, number(polarity)
        yield merged, LL.polarityVariance, number(1 / weight)
        yield merged, MARL.hasPolarity, getattr(MARL, lexicon.direction(polarity))
        for source, segment, scores in sources:
            if scores[row] == scores[row]:
                assessment = URIRef(f"{iri}#{name}-{segment}")
                yield sense, LL.sourceAssessment, assessment
                yield assessment, LL.assessedBy, source
                yield assessment, MARL.polarityValue, number(scores[row])


def _describe_entry(entry: URIRef, lexicon: Lexicon, row: int) -> Iterator[Triple]:
    word = lemma, tag = lexicon.words[row]
    yield entry, _TYPE, ONTOLEX.LexicalEntry
    if tag in LEXINFO_CLASSES:
        yield entry, LEXINFO.partOfSpeech, getattr(LEXINFO, LEXINFO_CLASSES[tag])
    for text in (lemma, *sorted(lexicon.forms.get(word, ()))):
        is_lemma = text == lemma
        form = URIRef(f"{entry}#form" if is_lemma else f"{entry}#form-{encode_segment(text)}")
        yield entry, ONTOLEX.canonicalForm if is_lemma else ONTOLEX.otherForm, form
        yield form, ONTOLEX.writtenRep, Literal(text, lang=lexicon.language)
