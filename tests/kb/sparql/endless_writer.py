"""For each line of input, fork a process that writes and reports numbered changes until it is killed."""

import os
import sys
from itertools import count
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Triple

from lodlink.core.settings import Settings
from lodlink.kb.kept.storing import keep
from lodlink.kb.sparql.session import Session
from lodlink.kb.sparql.updates import run_update
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import BASE


def write_forever(kb, first):
    for number in count(first):
        if number % 2:
            halves = [f"INSERT DATA {{ <urn:{number}> <urn:{half}> {number} }}" for half in ("left", "right")]
            run_update(Session(Settings()), kb, ";".join(halves), BASE, ((), ()))
        else:
            document = NamedNode(mint("document", str(number)))
            triples = [
                Triple(document, NamedNode(f"urn:{half}"), Literal(number)) for half in ("left", "right")
            ]
            keep(kb, {document.value: "".join(f"{triple} .\n" for triple in triples)})
        print(number, flush=True)


for line in sys.stdin:
    if os.fork() == 0:
        print(os.getpid(), flush=True)
        write_forever(KnowledgeBase(Path(sys.argv[1]), Starter()), int(line))
    print("ended", os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
