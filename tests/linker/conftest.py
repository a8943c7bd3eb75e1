from itertools import count

import pytest
from pyoxigraph import RdfFormat, Store

from lodlink.linker.index.compile import compile_base
from lodlink.linker.index.reader import Index
from lodlink.linker.linker import Linker
from lodlink.linker.model import SHIPPED, Model
from lodlink.ontology.vocab import PREFIXES

PROLOGUE = "".join(
    f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in (PREFIXES | {"ex": "http://example.org/"}).items()
)


@pytest.fixture(scope="session")
def store_of():
    def make(turtle):
        store = Store()
        store.load(PROLOGUE + turtle, RdfFormat.TURTLE)
        return store

    return make


@pytest.fixture(scope="session")
def linker_of(store_of, tmp_path_factory):
    """Compile some Turtle, written with the usual prefixes, and return a linker over it."""
    folder, numbers, model = tmp_path_factory.mktemp("indexes"), count(), Model.load(SHIPPED)

    def make(turtle):
        path = folder / str(next(numbers))
        compile_base(store_of(turtle), path)
        return Linker(Index(path), model)

    return make
