import pytest

from lodlink.core.errors import InputError
from lodlink.core.language_tags import language_tag, primary_language


@pytest.mark.parametrize(
    ("given", "tag", "primary"),
    [("EN", "en", "en"), ("de_AT", "de-at", "de"), ("ger", "de", "de"), ("simple", "simple", "simple")],
)
def test_a_tag_has_one_spelling(given, tag, primary):
    assert (language_tag(given), primary_language(given)) == (tag, primary)


@pytest.mark.parametrize("given", ["German", "", "en us", "de-12", "en-"])
def test_what_rdf_or_the_linker_could_not_use_is_refused(given):
    with pytest.raises(InputError, match="not a language tag"):
        language_tag(given)
