"""The options of one call to the linker."""

from dataclasses import dataclass

from lodlink.core.errors import InputError

MAX_CANDIDATES = 50


@dataclass(frozen=True)
class LinkOptions:
    """Filters and extras for one call."""

    confidence: float | None = None
    """Least probability of a link. None is the model's own threshold, which gave the best F1."""
    types: tuple[str, ...] = ()
    """Keep only entities of these classes or their subclasses: IRIs, or DBpedia names such as `Person`."""
    candidates: int = 0
    """How many candidates to list on each mention, with their scores."""
    nil: bool = False
    """Also report names that the knowledge base lacks. Given spans are always reported."""
    concepts: bool = False
    """Also link common nouns that Wikipedia often links, such as "inflation". It needs anchor counts."""

    def __post_init__(self) -> None:
        if self.confidence is not None and not 0 <= self.confidence <= 1:
            raise InputError(f"confidence must be from 0 to 1, not {self.confidence}")
        if not 0 <= self.candidates <= MAX_CANDIDATES:
            raise InputError(f"candidates must be from 0 to {MAX_CANDIDATES}, not {self.candidates}")
