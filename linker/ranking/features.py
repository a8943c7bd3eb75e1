"""The features of a pair of a spot and a candidate entity, in the order in which models know them.

The first pass sees the local ones, up to `FIRST_PASS`. The second also sees those that need the context.
"""

import numpy as np

from lodlink.core.compiled import Array, inner, step
from lodlink.ontology.classes import COARSE_CLASSES

PAIR = np.dtype([("spot", "i4"), ("entity", "i4")])

_LOCAL_SCORES = {
    "commonness": ("commonness", "case_commonness", "count", "name_total", "weight_share"),
    "uri_frequency": ("uri_frequency", "degree", "name_count"),
    "link_probability": ("link_probability",),
    "string_similarity": ("string_similarity", "containment", "title_overlap", "title_rest"),
    "abstract_similarity": ("abstract_similarity",),
    "text_similarity": ("text_similarity",),
    "related_text_similarity": ("related_text_similarity",),
    "expanded_similarity": ("expanded_similarity",),
    "class_fit": ("class_fit", *(f"suggests_{name}" for name in COARSE_CLASSES[1:])),
}
_CONTEXT_SCORES = {
    "relatedness": ("relatedness", "near_relatedness", "best_relatedness", "page_links", "context_topic"),
    "structural": ("structural", "direct_relations", "near_relations", "indirect_relations"),
    "coreference": ("coreference", "longer_name", "longer_person", "longer_unknown", "elsewhere"),
    "mention": ("mention", "mention_odds", "mention_mean", "overlap"),
}
SCORES = _LOCAL_SCORES | _CONTEXT_SCORES
"""The scores that users see, each with the features that are derived from the same evidence."""

_NAME_KINDS = (
    "label", "redirect", "alias", "anchor", "bare", "disambiguation", "curated", "own",
    "surname", "head", "tail", "acronym", "shortened",
)  # fmt: skip
_LOCAL = (
    *(feature for derived in _LOCAL_SCORES.values() for feature in derived),
    *(f"by_{kind}" for kind in _NAME_KINDS),
    *(f"via_{lookup}" for lookup in ("english", "local", "stem", "clipping", "sound")),
    *(f"is_{name}" for name in COARSE_CLASSES),
    "same_case", "same_words", "length_difference", "is_qualified", "is_list", "is_local", "has_abstract",
    "rivals", "name_is_label", "words", "letters", "lower_case", "upper_case", "in_tag", "text_length",
    "is_foreign", "has_counts", "has_links", "is_small",
)  # fmt: skip
_LOCAL_GAPS = (
    "commonness", "weight_share", "uri_frequency", "degree", "name_count", "class_fit", "string_similarity",
    "title_overlap", "abstract_similarity", "text_similarity", "related_text_similarity",
    "expanded_similarity",
)  # fmt: skip
_CONTEXT = (
    *(feature for derived in _CONTEXT_SCORES.values() for feature in derived),
    "first_pass", "first_odds", "first_total", "first_mean", "repeats", "is_given", "is_widened",
    "class_share", "type_share", "neighbour_class", "context_size",
)  # fmt: skip
_CONTEXT_GAPS = (
    "first_pass", "relatedness", "near_relatedness", "page_links", "context_topic", "structural",
    "direct_relations", "indirect_relations", "elsewhere", "type_share",
)  # fmt: skip

NAMES = (
    *_LOCAL,
    *(f"{name}_gap" for name in _LOCAL_GAPS),
    *_CONTEXT,
    *(f"{name}_gap" for name in _CONTEXT_GAPS),
)
FIRST_PASS = len(_LOCAL) + len(_LOCAL_GAPS)
FEATURES = np.dtype([(name, "f4") for name in NAMES])
LOCAL_GAPS, ALL_GAPS = (
    np.array([(NAMES.index(name), NAMES.index(f"{name}_gap")) for name in gaps])
    for gaps in (_LOCAL_GAPS, _LOCAL_GAPS + _CONTEXT_GAPS)
)
# The first columns of the runs of features that are filled by number.
SUGGESTS, BY_KIND, VIA_LOOKUP, IS_CLASS = map(
    NAMES.index, ("suggests_person", "by_label", "via_english", "is_unknown")
)


def new_features(count: int) -> tuple[Array, Array]:
    """Return the features of some pairs twice: as records with names, and as a matrix."""
    matrix = np.zeros((count, len(NAMES)), np.float32)
    return np.frombuffer(matrix, FEATURES), matrix


@step
def spot_bounds(pairs: Array, spots: int) -> Array:
    """Return where each spot's pairs begin, and where the last one's end."""
    bounds = np.zeros(spots + 1, np.int64)
    for pair in pairs:
        bounds[pair["spot"] + 1] += 1
    for spot in range(spots):
        bounds[spot + 1] += bounds[spot]
    return bounds


@inner
def fill_gaps(matrix: Array, bounds: Array, gaps: Array) -> None:
    """Give each pair its lead over the best of its spot's other pairs."""
    for spot in range(len(bounds) - 1):
        for gap in range(len(gaps)):
            best = second = np.float32(0)
            for pair in range(bounds[spot], bounds[spot + 1]):
                value = matrix[pair, gaps[gap, 0]]
                best, second = max(best, value), max(second, min(best, value))
            for pair in range(bounds[spot], bounds[spot + 1]):
                value = matrix[pair, gaps[gap, 0]]
                matrix[pair, gaps[gap, 1]] = value - (second if value == best else best)
