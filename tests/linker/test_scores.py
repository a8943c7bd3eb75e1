"""Each of YODIE's scores, against a case that is worked out from its definition."""

from math import log, sqrt

import numpy as np
import pytest

from lodlink.core.document import Document, Mention
from lodlink.core.hashing import find_all
from lodlink.core.tokens import tokenize
from lodlink.linker.index.layout import TOPICS
from lodlink.linker.options import LinkOptions
from lodlink.linker.ranking.coherence import milne_witten
from lodlink.linker.text.casing import ALL_LOWER, ALL_UPPER, NORMAL, SEEN_CAPITALISED, SEEN_LOWER, read_casing
from lodlink.linker.text.languages import load_language
from lodlink.ontology.vocab import DBR


def scores(linker, text, *names):
    """Return the scores of the first name's candidates, by title. The other names are its context."""
    spans = tuple(Mention(text.index(name), text.index(name) + len(name), name) for name in names)
    document = Document(text, language="en", mentions=spans)
    mentions = linker.link(document, LinkOptions(candidates=9)).document.mentions
    return {candidate.iri.removeprefix(DBR): candidate.scores for candidate in mentions[0].candidates}


def labelled(*titles):
    return "".join(f'dbr:{title} rdfs:label "{title.replace("_", " ")}"@en .\n' for title in titles)


def surface_form(text, seen, **counts):
    senses = ", ".join(
        f"[ ontolex:reference dbr:{title} ; ll:anchorCount {count} ]" for title, count in counts.items()
    )
    return f"""[] ontolex:canonicalForm [ ontolex:writtenRep "{text}"@en ] ; ontolex:sense {senses} ;
        ll:timesLinked {sum(counts.values())} ; ll:timesSeen {seen} .\n"""


@pytest.fixture(scope="module")
def lorna(linker_of):
    turtle = labelled("Lorna", "Lorna_Dune") + surface_form("Lorna", 160, Lorna=30, Lorna_Dune=10)
    return linker_of(
        turtle
        + "dbr:Lorna ll:inLinkCount 45 ; a dbo:City . dbr:Lorna_Dune ll:inLinkCount 12 ; a dbo:Person ."
    )


@pytest.mark.parametrize(
    ("score", "of_city", "of_person"),
    [
        ("commonness", 30 / 40, 10 / 40),
        ("link_probability", 40 / 160, 40 / 160),
        ("uri_frequency", 45, 12),
        # "lorna" becomes "lornadune" in four edits.
        ("string_similarity", 1, 1 - 4 / 9),
    ],
)
def test_scores_of_a_name(lorna, score, of_city, of_person):
    found = scores(lorna, "We saw Lorna.", "Lorna")
    assert (found["Lorna"][score], found["Lorna_Dune"][score]) == pytest.approx(
        (of_city, of_person), abs=1e-3
    )


def test_class_awareness_follows_the_context(lorna):
    place = scores(lorna, "The mayor of the town of Lorna opened a bridge.", "Lorna")
    person = scores(lorna, '"I am glad," Lorna said, adding that her son agreed.', "Lorna")
    assert place["Lorna"]["class_fit"] > place["Lorna_Dune"]["class_fit"]
    assert person["Lorna_Dune"]["class_fit"] > person["Lorna"]["class_fit"]


def test_the_three_cosines(linker_of):
    linker = linker_of(
        labelled("Vesta", "Kiln")
        + """dbr:Vesta rdfs:comment "red clay"@en ; dbo:motto "slow fire"@en ; dbo:related dbr:Kiln .
             dbr:Kiln rdfs:comment "brick oven"@en ."""
    )
    found = scores(linker, "Vesta clay fire oven", "Vesta")["Vesta"]
    # Every term occurs once in the knowledge base, so all weigh the same, and the text has four.
    assert found["abstract_similarity"] == pytest.approx(1 / (2 * sqrt(2)), abs=0.01)
    assert found["text_similarity"] == pytest.approx(3 / (2 * sqrt(5)), abs=0.01)
    # Kiln's three terms are added at 1 / ln(8 + its degree), and one link in so small a graph counts as 30.
    weight = 1 / log(8 + 30)
    expected = (3 / sqrt(5) + weight / sqrt(3)) / (2 * sqrt(1 + weight**2))
    assert found["related_text_similarity"] == pytest.approx(expected, abs=0.01)


def test_expansion_finds_a_topic_without_a_shared_word(linker_of):
    random = np.random.default_rng(0)
    syllables = [first + second for first in "bdfgklmnpr" for second in "aeiou"]
    topics = [
        [f"{one}{other}" for other in syllables]
        for one in (*syllables, *(f"s{each}" for each in syllables[:10]))
    ]
    assert len(topics) > TOPICS
    texts = (" ".join(random.choice(topics[n % len(topics)], 40, replace=False)) for n in range(5100))
    turtle = "".join(
        f'dbr:P{n} rdfs:label "Page {n}"@en ; rdfs:comment "{text}"@en .' for n, text in enumerate(texts)
    )
    for title, topic in (("Vesta_One", 0), ("Vesta_Two", 1)):
        turtle += f'dbr:{title} rdfs:label "Vesta"@en ; rdfs:comment "{" ".join(topics[topic][:20])}"@en .\n'
    found = scores(linker_of(turtle), "Vesta " + " ".join(topics[0][25:]), "Vesta")
    assert found["Vesta_One"]["abstract_similarity"] == found["Vesta_Two"]["abstract_similarity"] == 0
    assert found["Vesta_One"]["expanded_similarity"] > 0.8 > 0.4 > found["Vesta_Two"]["expanded_similarity"]


def test_milne_witten_relatedness(linker_of):
    expected = 1 - (log(6) - log(2)) / (log(40) - log(3))
    assert milne_witten(3, 6, 2, 40) == pytest.approx(expected)
    assert milne_witten(3, 6, 0, 40) == 0
    turtle = labelled("Vesta", "Oslo", *(f"Page{n}" for n in range(38)))
    turtle += "".join(f"dbr:Page{n} dbo:wikiPageWikiLink dbr:Vesta .\n" for n in (0, 1, 2))
    turtle += "".join(f"dbr:Page{n} dbo:wikiPageWikiLink dbr:Oslo .\n" for n in range(1, 7))
    found = scores(linker_of(turtle), "Vesta lies near Oslo.", "Vesta", "Oslo")
    assert found["Vesta"]["relatedness"] == pytest.approx(expected, abs=1e-3)


def test_the_structural_score(linker_of):
    linker = linker_of(
        labelled("Vesta", "Oslo", "Bergen", "Norway")
        + "dbr:Vesta dbo:city dbr:Oslo ; dbo:location dbr:Oslo ; dbo:country dbr:Norway ."
        + "dbr:Bergen dbo:country dbr:Norway ."
    )
    found = scores(linker, "Vesta left Oslo for Bergen.", "Vesta", "Oslo", "Bergen")
    # Two direct relations 6 characters away, and one of two steps 15 away.
    assert found["Vesta"]["structural"] == pytest.approx(2 / 6 + (1 / 2**2) / 15, abs=1e-3)


def test_case_correction_reads_styles_and_the_rest_of_the_text():
    text = "TURKEY BANS IMPORTS\nThe ban by Turkey covers all imports.\nturkey is nice"
    casing = read_casing(tokenize(text))
    assert casing["style"][[0, 3, 11]].tolist() == [ALL_UPPER, NORMAL, ALL_LOWER]
    assert casing["elsewhere"][[0, 1, 2, 11]].tolist() == [SEEN_CAPITALISED, 0, SEEN_LOWER, SEEN_CAPITALISED]


def test_parts_of_speech_come_from_the_lexicon():
    table, chair, quickly, name = find_all(
        load_language("en").tags, tokenize("table chair quickly Zorvan")["word"].copy()
    )
    assert table == chair != quickly
    assert name == -1
