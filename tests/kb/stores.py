"""Small helpers for the tests that write knowledge bases."""

from pyoxigraph import RdfFormat

from lodlink.ontology.vocab import DBO, DBR, PREFIXES

EX = "http://example.org/"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


def fact(subject, value="x", graph=None):
    """Return one N-Quads line."""
    return f'<{EX}{subject}> <{EX}p> "{value}"{f" <{EX}{graph}>" if graph else ""} .\n'


def link(subject, predicate, target):
    """Return a line that joins two DBpedia resources."""
    return f"<{DBR}{subject}> <{DBO}{predicate}> <{DBR}{target}> .\n"


def typed(subject, kind):
    return f"<{DBR}{subject}> <{PREFIXES['rdf']}type> <{DBO}{kind}> .\n"


def labelled(*titles):
    return "".join(f'<{DBR}{title}> {LABEL} "{title.replace("_", " ")}"@en .\n' for title in titles)


def content(kb):
    """Return every statement of the store as a line."""
    return {
        line + "\n" for line in kb.current().store.dump(format=RdfFormat.N_QUADS).decode().split("\n")[:-1]
    }


def rows(kb, query):
    """Return a query's rows as sorted tuples of text, with DBpedia's resources by their titles."""
    solutions = kb.current().store.query(query, prefixes=PREFIXES | {"ex": EX})
    return sorted(tuple(term.value.removeprefix(DBR) if term else "" for term in row) for row in solutions)


def senses(kb):
    return rows(
        kb,
        """SELECT ?form (LANG(?form) AS ?language) ?entity ?count {
             ?entry a ontolex:LexicalEntry ; ontolex:canonicalForm/ontolex:writtenRep ?form ;
                    ontolex:sense [ ontolex:reference ?entity ; ll:anchorCount ?count ] }""",
    )


def names(kb):
    return sorted(name.rpartition("/")[2] for name in kb.current().catalogue.sources)
