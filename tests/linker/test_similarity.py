import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lodlink.linker.index.layout import RANGE
from lodlink.linker.text.similarity import set_pattern, similarity


def edit_distances(pattern, text, within):
    row = list(range(len(pattern) + 1))
    yield row[-1]
    for letter in text:
        previous, row = row, [0 if within else row[0] + 1]
        for place, wanted in enumerate(pattern):
            row.append(min(previous[place] + (wanted != letter), previous[place + 1] + 1, row[-1] + 1))
        yield row[-1]


@given(st.text("abc", min_size=1, max_size=62), st.text("abc", max_size=70), st.booleans())
def test_agrees_with_the_table_of_edit_distances(pattern, text, within):
    masks = np.empty(128, np.int64)
    set_pattern(masks, np.array(list(pattern.encode()), np.int32), len(pattern))
    place = np.array([(0, len(text))], RANGE)[0]
    found = similarity(masks, len(pattern), np.array(list(text.encode()), np.uint8), place, within)
    distances = list(edit_distances(pattern, text, within))
    expected = 1 - (min(distances) / len(pattern) if within else distances[-1] / max(len(pattern), len(text)))
    assert found == pytest.approx(expected)
