"""How much memory a request to annotate will need, told before the work is done."""

from collections.abc import Iterable

from lodlink.core.document import Document

MEMORY_PER_CHAR = 330
"""To read a text, link it and write the reply. News takes under half of this, and pure names 500."""

_CHARS_PER_MENTION = 8
# A reply is held as pieces, as one string and as bytes.
_COPIES = 3
_BYTES_PER_CANDIDATE = 300
_IRIS_PER_MENTION = 12
_USUAL_IRI_CHARS = 100


def memory_for(
    documents: Iterable[Document], *, candidates: int = 0, prefix: str = "", rows: bool = False
) -> int:
    """Return the bytes to reserve. A short text can have a long reply, as each mention repeats some parts.

    With `rows`, each mention also repeats its document's own fields.
    """
    total = 0
    for document in documents:
        iri_chars = len(prefix) + len(document.id or "") + len(document.url or "")
        repeated = candidates * _BYTES_PER_CANDIDATE + _IRIS_PER_MENTION * max(
            iri_chars - _USUAL_IRI_CHARS, 0
        )
        if rows:
            repeated += len(repr(document._replace(text="", mentions=())))
        mentions = max(len(document.mentions), len(document.text) // _CHARS_PER_MENTION)
        total += mentions * (_CHARS_PER_MENTION * MEMORY_PER_CHAR + _COPIES * repeated)
    return total
