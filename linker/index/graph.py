"""Each entity's in-links and relations, capped so that a hub costs no more than any other."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.hashing import ABSENT
from lodlink.core.runs import distinct
from lodlink.linker.index.answers import IRI_TAG, Answers
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.entities import Entities
from lodlink.linker.index.layout import EDGE, RANGE
from lodlink.linker.index.rows import replace_entries

MOST_IN_LINKS = 128
MOST_RELATIONS = 96
_REFERENCE_EDGES = 2.8e6


def compile_graph(arrays: Arrays, answers: Answers, entities: Entities) -> None:
    """Compile the edges that touch the entities."""
    links = [_edges(entities, subjects, objects) for subjects, objects in answers.columns("links")]
    facts = [np.zeros(0, np.int64)]
    for subjects, objects, tags in answers.columns("facts"):
        chosen = [tag == IRI_TAG for tag in tags]
        facts.append(_edges(entities, list(compress(subjects, chosen)), list(compress(objects, chosen))))

    tails, heads = _ends(distinct(np.concatenate(links + facts)))
    in_links = np.bincount(heads, minlength=len(entities.records))[entities.numbers]
    unit = arrays.figures.setdefault("edge_unit", min(30.0, _REFERENCE_EDGES / max(len(tails), 1)))
    entities.records["in_links"][entities.numbers] = in_links
    entities.records["degree"][entities.numbers] = in_links * unit
    # Every hub keeps the same pseudo-random sample of pages, so that two samples can be intersected.
    priority = 1 + (tails * 2654435761 % 2**23)
    _replace(arrays, "in_link", entities, heads, tails, priority, MOST_IN_LINKS)

    # A relation stands once for each fact that states it, in both rows. A hub keeps those to other hubs.
    tails, heads = _ends(np.concatenate(facts))
    if answers.scope is not None:
        tails, heads = _without_duplicates(tails, heads, entities.is_stale)
    owners, others = np.concatenate([tails, heads]), np.concatenate([heads, tails])
    _replace(
        arrays, "relation", entities, owners, others, 1 + entities.records["degree"][others], MOST_RELATIONS
    )


def _edges(entities: Entities, subjects: Sequence[str], objects: Sequence[str]) -> Array:
    tails, heads = entities.find(subjects).astype(np.int64), entities.find(objects)
    return (tails << 32 | heads)[(tails != ABSENT) & (heads != ABSENT) & (tails != heads)]


def _ends(edges: Array) -> tuple[Array, Array]:
    """Return the entities that packed edges lead from, and those that they lead to."""
    return edges >> 32, edges & 0xFFFFFFFF


def _without_duplicates(subjects: Array, objects: Array, is_stale: Array) -> tuple[Array, Array]:
    """A fact between two changed entities was found from both ends: keep every second copy."""
    edges = subjects << 32 | objects
    is_doubled = is_stale[subjects] & is_stale[objects]
    return _ends(np.concatenate([edges[~is_doubled], np.sort(edges[is_doubled])[::2]]))


def _replace(
    arrays: Arrays, name: str, entities: Entities, owners: Array, others: Array, weights: Array, longest: int
) -> None:
    arrays.extend_to(f"{name}_rows", len(entities.records))
    stale = np.flatnonzero(entities.is_stale)
    arrays.assign(f"{name}_rows", stale, np.zeros(len(stale), RANGE))
    entries = np.empty(len(others), EDGE)
    entries["entity"], entries["weight"] = others, weights
    replace_entries(arrays, name, owners, entries, entities.is_stale, longest)
