"""A spot: a span that may be a mention, with what the dictionary and the tagger say of it."""

import numpy as np

from lodlink.core.compiled import Struct, inner
from lodlink.linker.index.layout import LOWER_CASE
from lodlink.ontology.classes import COARSE_CLASSES

# The ways in which a span finds a row of the dictionary
ENGLISH, LOCAL, STEMMED, CLIPPED, SOUNDED = range(5)
LOOKUPS = 5
# Why a span is a spot: it may be a name, it is a name of the user's own, or the caller said so.
SPOTTED, TRUSTED, GIVEN = range(3)

SPOT = np.dtype(
    [
        ("letters", "u8"),
        ("first", "i4"),
        ("last", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("rows", "i4", LOOKUPS),
        ("linked", "f4"),  # of the name in this letter case, as is the next
        ("seen", "f4"),
        ("capital_linked", "f4"),
        ("top_weight", "f4"),  # the dictionary's weight of the first candidate
        ("sound", "f4"),  # the best similarity among names that sound alike
        ("probability", "f4"),  # that the span is a mention
        ("classes", "f4", len(COARSE_CLASSES)),
        ("kinds", "u2"),
        ("case_kinds", "u2"),
        ("case", "u1"),
        ("words", "u1"),
        ("length", "u1"),
        ("coarse", "u1"),
        ("reason", "u1"),
        ("is_miscased", "u1"),  # if so, it is read as capitalised
    ],
    align=True,
)
_CONCEPT_LINKS, _CONCEPT_PROBABILITY = 3, 0.08


@inner
def is_concept(spot: Struct) -> bool:
    """Tell a common noun that Wikipedia's editors often link, such as "inflation"."""
    is_linked = spot["linked"] >= _CONCEPT_LINKS and spot["linked"] > _CONCEPT_PROBABILITY * spot["seen"] > 0
    return bool(is_linked and spot["case"] == LOWER_CASE)
