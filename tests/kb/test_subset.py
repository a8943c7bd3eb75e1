import pytest

from lodlink.core.errors import InputError
from lodlink.kb.loading.load import Subset
from lodlink.ontology.vocab import DBO, DBR, OWL, RDFS
from tests.kb.loading import load_alone
from tests.kb.stores import EX, LABEL, content, labelled, link, rows, senses, typed

DE = "http://de.dbpedia.org/resource/"
LINKS = {"Paris": 5, "City_of_Light": 6, "Mercury": 50, "Ada": 8, "Bonn": 2, "Mercury_(planet)": 1}
ONTOLOGY = f'<{DBO}City> a <{OWL}Class> ; {LABEL} "city" .'


@pytest.fixture
def dumps(write):
    texts = {
        "labels.ttl": labelled(*LINKS, "Unlinked"),
        "de.ttl": "".join(
            f'<{DE}{name}> {LABEL} "{name} (de)"@de .\n<{DE}{name}> <{OWL}sameAs> <{DBR}{name}> .\n'
            for name in ("Paris", "Bonn")
        ),
        "redirects.ttl": link("City_of_Light", "wikiPageRedirects", "Paris"),
        "pages.ttl": link("Mercury", "wikiPageDisambiguates", "Mercury_(planet)"),
        "types.ttl": typed("Paris", "City") + typed("Bonn", "City") + typed("Unlinked", "Village"),
        "facts.ttl": link("Ada", "deathPlace", "Bonn"),
        "ontology.ttl": ONTOLOGY,
    }
    return [write(name, text) for name, text in texts.items()]


COUNTS = {
    "uris": "".join(f"{DBR}{title}\t{count}\n" for title, count in LINKS.items()),
    "pairs": "".join(f"{title.lower()}\t{DBR}{title}\t{count}\n" for title, count in LINKS.items()),
    "anchors": "".join(f'<{DBR}{t}> <{DBO}wikiPageWikiLinkText> "{t}"@en .\n' * n for t, n in LINKS.items()),
    "links": "".join(
        link(f"P{i}", "wikiPageWikiLink", title) for title, n in LINKS.items() for i in range(n)
    ),
}


def labels(kb):
    return [label for (label,) in rows(kb, "SELECT ?label { ?s rdfs:label ?label }")]


@pytest.mark.parametrize("counts", COUNTS)
def test_the_most_linked_come_with_their_redirects_and_twins(kb, dumps, write, counts):
    load_alone(kb, [*dumps, write(counts, COUNTS[counts])], subset=Subset(top=1))
    assert labels(kb) == ["City of Light", "Paris", "Paris (de)", "city"]


def test_counts_and_links_are_cut_down_but_facts_are_not(kb, dumps, write):
    links = link("Ada", "wikiPageWikiLink", "Bonn") + link("Ada", "wikiPageWikiLink", "Paris")
    tables = [
        write("pairs", COUNTS["pairs"]),
        write("forms", "ada\t8\t9\nbonn\t2\t3\n"),
        write("links.nt", links),
    ]
    load_alone(kb, [*dumps, *tables], subset=Subset(top=2))
    assert [sense[0] for sense in senses(kb)] == ["ada", "city_of_light", "paris"]
    assert rows(kb, "SELECT ?n { ?entry ll:timesSeen ?n }") == [("9",)]
    assert rows(kb, "SELECT ?to { dbr:Ada dbo:wikiPageWikiLink|dbo:deathPlace ?to }") == [
        ("Bonn",),
        ("Paris",),
    ]


def test_classes_include_their_subclasses_and_another_subset_replaces_the_first(kb, dumps, write):
    files = [*dumps, write("uris", COUNTS["uris"])]
    load_alone(kb, files, subset=Subset(classes=["place"]))
    assert labels(kb) == ["Bonn", "Bonn (de)", "City of Light", "Paris", "Paris (de)", "Unlinked", "city"]
    load_alone(kb, files, subset=Subset(top=1, classes=["Village"]))
    assert labels(kb) == ["Unlinked", "city"]
    load_alone(kb, files)
    assert len(labels(kb)) == 10


def test_a_users_own_classes_select_their_own_entities(kb, write):
    text = f"""@prefix : <{EX}> . :Shop <{RDFS}subClassOf> :Firm .
        :acme a :Shop ; {LABEL} "Acme" . :ann a :Clerk ; {LABEL} "Ann" ."""
    load_alone(kb, [write("own.ttl", text)], subset=Subset(classes=[EX + "Firm"]))
    assert labels(kb) == ["Acme"]


@pytest.mark.parametrize(
    ("subset", "message"), [(Subset(top=5), "link counts"), (Subset(classes=["Ctiy"]), "Ctiy")]
)
def test_a_subset_that_the_files_cannot_settle_is_refused(kb, dumps, subset, message):
    load_alone(kb, dumps)
    before = content(kb)
    with pytest.raises(InputError, match=message):
        load_alone(kb, dumps, subset=subset)
    assert content(kb) == before
