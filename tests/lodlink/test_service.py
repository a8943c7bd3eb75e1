"""Linking as users meet it: the starter, their own entities, and other linkers' known faults."""

from itertools import pairwise

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lodlink import Document, Expansion, LinkOptions, Lodlink, Mention, Settings
from lodlink.core.errors import InputError, LimitError
from lodlink.ontology.vocab import DBO, DBR

OWN = """
@prefix ex: <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
ex:Acme rdfs:label "Acme Widgets" ; skos:altLabel "Acme" .
ex:ml skos:prefLabel "machine learning"@en .
ex:Pilot rdfs:label "Pilot" .
ex:Bank rdfs:label "Bank of England" .
ex:Museum rdfs:label "Bank of England Museum" .
ex:pump skos:prefLabel "heat pump"@en, "Wärmepumpe"@de .
ex:Voltara <https://schema.org/name> "Voltara" ; <https://schema.org/alternateName> "VTA" .
<http://dbpedia.org/resource/Heat_pumps> rdfs:label "Heat pumps"@en .
ex:Graz rdfs:label "Graz" .
ex:Bergen rdfs:label "Bergen" .
"""


@pytest.fixture(scope="module")
def starter():
    return Lodlink()


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "own.ttl").write_text(OWN)
    service = Lodlink(folder / "kb")
    service.load(folder / "own.ttl", starter=False)
    return service


def links(service, text, **options):
    mentions = service.annotate(text, LinkOptions(**options)).mentions
    return [(mention.text, mention.iri and mention.iri.rpartition("/")[2]) for mention in mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Barack Obama met Angela Merkel in Berlin.", ["Barack_Obama", "Angela_Merkel", "Berlin"]),
        ("She flew from Canada to the United States.", ["Canada", "United_States"]),
        ("Elon Musk spoke first. Later, Musk left.", ["Elon_Musk", "Elon_Musk"]),
        ("ANGELA MERKEL VISITS CHINA", ["Angela_Merkel", "China"]),
        ("just landed in paris and angela merkel is here lol", ["Paris", "Angela_Merkel"]),
        ("We had turkey and an apple with us.", []),
        ("Great speech by #BarackObama at https://example.org/Paris", ["Barack_Obama"]),
        *((text, []) for text in ("", " \n", "...", "a", "🎉")),
    ],
)
def test_english(starter, text, expected):
    assert [iri for _, iri in links(starter, text)] == expected


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (
            "Angela Merkel sprach am Montag in München mit den Vereinten Nationen.",
            "de",
            ["Angela_Merkel", "Munich", "United_Nations"],
        ),
        ("Großer Streik lähmt Berlin", "de", ["Berlin"]),
        ("Die Wirtschaft Frankreichs wächst nicht mehr.", "de", ["France"]),
        ("Ангела Меркел пристигна в София от Германия.", "bg", ["Angela_Merkel", "Sofia", "Germany"]),
        ("नरेंद्र मोदी ने जापान में बराक ओबामा से मुलाकात की।", "hi", ["Narendra_Modi", "Japan", "Barack_Obama"]),
        ("Le président est arrivé hier soir avec une délégation très nombreuse.", "fr", []),
    ],
)
def test_other_languages_are_detected_and_link_to_english_iris(starter, text, language, expected):
    document = starter.annotate(text)
    assert document.language == language
    assert [mention.iri.removeprefix(DBR) for mention in document.mentions] == expected


def test_transliteration_reaches_an_entity_with_only_an_english_label(tmp_path):
    label = (
        f'<{DBR}Roger_Moore> <http://www.w3.org/2000/01/rdf-schema#label> "Roger Moore"@en ; a <{DBO}Actor> .'
    )
    (tmp_path / "actor.ttl").write_text(label)
    service = Lodlink(tmp_path / "kb")
    service.load(tmp_path / "actor.ttl", starter=False)
    assert links(service, "Актьорът Роджър Мур пристигна вчера.") == [("Роджър Мур", "Roger_Moore")]


@pytest.mark.parametrize(
    ("text", "span"),
    [("🎉🎉 Off to Lisbon", (10, 16)), ("We flew to New  York City", (11, 25)), ("İİ near Ankara", (8, 14))],
)
def test_offsets_are_code_points(starter, text, span):
    assert [(mention.start, mention.end) for mention in starter.annotate(text).mentions] == [span]


@pytest.mark.parametrize(("text", "span"), [("Oslo\r\nBergen", (6, 12)), ("Cafe\u0301 in Graz", (9, 13))])
def test_line_ends_and_combining_marks_shift_nothing(own, text, span):
    assert [(mention.start, mention.end) for mention in own.annotate(text).mentions] == [span]


PIECES = [
    "New York",
    " Times",
    "Berlin",
    "#",
    "@",
    "U.S.",
    "София",
    "भारत",
    "🎉",
    "\r\n",
    " ",
    "İ",
    "'s",
    "http://",
    "\0",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join),
    st.sampled_from([None, "en", "de", "bg", "hi"]),
)
def test_mentions_are_slices_of_the_text_and_never_overlap(starter, text, language):
    mentions = starter.annotate(
        text, LinkOptions(confidence=0, nil=True, candidates=2), language=language
    ).mentions
    assert all(mention.text == text[mention.start : mention.end] != "" for mention in mentions)
    assert all(0 <= mention.confidence <= 1 for mention in mentions)
    assert all(before.end <= after.start for before, after in pairwise(mentions))


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join), st.data())
def test_any_given_spans_come_back_unchanged(starter, text, data):
    offsets = st.integers(0, len(text))
    spans = sorted(map(sorted, data.draw(st.lists(st.tuples(offsets, offsets), min_size=1))))
    document = Document(text, mentions=tuple(Mention(start, end, text[start:end]) for start, end in spans))
    assert [[mention.start, mention.end] for mention in starter.annotate(document).mentions] == spans


def test_an_unknown_name_is_nil_and_so_is_its_surname(starter):
    text = "{} Obama joined Google. Obama said that he was glad."
    known, unknown = (
        starter.annotate(text.format(name), LinkOptions(nil=True, candidates=1)).mentions
        for name in ("Barack", "Zorvan")
    )
    assert (unknown[0].text, unknown[0].iri) == ("Zorvan Obama", None)
    assert (known[2].iri, unknown[2].iri) == (DBR + "Barack_Obama", None)
    assert starter.annotate(text.format("Senator")).mentions[-1].iri == DBR + "Barack_Obama"


def test_a_document_lists_only_so_many_candidates(starter, monkeypatch):
    monkeypatch.setattr("lodlink.linker.linker.MOST_LISTED", 10)
    text = "Angela Merkel visited Paris. " * 6
    assert len(starter.annotate(text).mentions) == 12
    with pytest.raises(LimitError, match="10 candidates"):
        starter.annotate(text, LinkOptions(candidates=1))


def test_an_article_is_no_initial(starter):
    mentions = starter.annotate("A Merkel aide visited Paris.").mentions
    assert mentions[0][2:4] == ("Merkel", DBR + "Angela_Merkel")


def test_the_cells_of_a_table_are_names_apart(starter):
    cells = "Rome\tMadrid\nAngela Merkel\t\tGermany\nNew\tYork"
    names = [mention.text for mention in starter.annotate(cells).mentions]
    assert names[:4] == ["Rome", "Madrid", "Angela Merkel", "Germany"] and "New\tYork" not in names


def test_unknown_languages_hold_no_files(starter):
    starter.annotate("Berlin", language="qaa")
    before = psutil.Process().num_fds()
    for letter in "bcdefghijk":
        assert starter.annotate("Angela Merkel", language=f"qa{letter}").mentions
    assert psutil.Process().num_fds() <= before


def test_a_given_adjective_leads_to_its_country(starter):
    document = Document("Посети италианската столица.", mentions=(Mention(7, 19, "италианската"),))
    assert (
        starter.annotate(document, LinkOptions(candidates=1)).mentions[0].candidates[0].iri == DBR + "Italy"
    )


def test_filters_and_candidates(starter):
    text = "Barack Obama met Angela Merkel in Berlin."
    assert links(starter, text, types=("Place",)) == [("Berlin", "Berlin")]
    assert links(starter, text, confidence=1) == []
    plain, explained = (starter.annotate(text, LinkOptions(candidates=count)).mentions for count in (0, 3))
    assert [mention._replace(candidates=()) for mention in explained] == list(plain)
    assert all(
        (each.candidates[0].iri, each.candidates[0].confidence) == (each.iri, each.confidence)
        for each in explained
    )


def test_a_long_text_is_linked_throughout(starter):
    sentence = "Barack Obama met Angela Merkel in Berlin. "
    mentions = starter.annotate(sentence * 1000).mentions
    assert [mention.start for mention in mentions] == [
        n * len(sentence) + start for n in range(1000) for start in (0, 17, 34)
    ]


def test_a_biography_is_projected_onto_its_handle_and_stays_out_of_the_result(starter):
    text = "What a match from @rf_20 today"
    biography = Expansion("biography", 18, 24, "Roger Federer\nTennis player from Switzerland")
    assert links(starter, text) == []
    assert links(starter, Document(text, expansions=(biography,))) == [("rf_20", "Roger_Federer")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Acme Widgets bets on machine learning.", ["Acme", "ml"]),
        ("Machine learning helps, says Acme.", ["ml", "Acme"]),
        ("The pilot bought a copy of Pilot.", ["Pilot"]),
        ("We sell heat pumps.", ["pump"]),
        ("Die Wärmepumpen sind in der Stadt sehr gut.", ["pump"]),
        ("Voltara, or VTA, has grown.", ["Voltara", "Voltara"]),
        ("the Bank of England Museum", ["Museum"]),
        ("Wir kaufen heute bei Acme Widgets und nicht bei den anderen.", ["Acme"]),
    ],
)
def test_own_entities_need_no_training(own, text, expected):
    assert [iri for _, iri in links(own, text)] == expected


def test_concepts_are_linked_on_request(tmp_path):
    (tmp_path / "pairCounts").write_text(f"inflation\t{DBR}Inflation\t90\nprices\t{DBR}Price\t9\n")
    (tmp_path / "sfAndTotalCounts").write_text("inflation\t90\t400\nprices\t9\t9000\n")
    service = Lodlink(tmp_path / "kb")
    service.load([tmp_path / "pairCounts", tmp_path / "sfAndTotalCounts"], starter=False)
    assert links(service, "High prices mean inflation.") == []
    assert links(service, "High prices mean inflation.", concepts=True) == [("inflation", "Inflation")]


def test_an_added_alias_is_linked_by_a_service_that_is_already_open(tmp_path):
    reader, text = Lodlink(tmp_path), "They landed in Spreeathen on Monday."
    assert links(reader, text) == []
    Lodlink(tmp_path).update('INSERT DATA { dbr:Berlin skos:altLabel "Spreeathen"@en }')
    assert links(reader, text) == [("Spreeathen", "Berlin")]


def test_bad_input_names_its_cause(starter):
    with pytest.raises(LimitError, match="LODLINK_MAX_TEXT_CHARS is 5"):
        Lodlink(settings=Settings(max_text_chars=5)).annotate("Berlin")
    with pytest.raises(InputError, match="span 2-9"):
        starter.annotate(Document("Berlin", mentions=(Mention(2, 9, ""),)))
    with pytest.raises(InputError, match="Persn"):
        links(starter, "Berlin", types=("Persn",))
    with pytest.raises(InputError, match="language"):
        starter.annotate("Berlin", language="../en")
