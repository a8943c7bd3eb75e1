"""A trained model: the tagger and the two passes' selectors, saved as plain arrays."""

from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from xxhash import xxh3_64_hexdigest

from lodlink.core.errors import InputError
from lodlink.core.files import replacing
from lodlink.linker.mentions.tagger import Tagger
from lodlink.linker.ranking.baseline import BASELINE, BaselineRanker, baseline_selectors
from lodlink.linker.ranking.features import NAMES
from lodlink.linker.ranking.ranker import Ranker
from lodlink.linker.ranking.selectors import Selector, select

SHIPPED = Path(__file__).with_name("model.npz")
_FORMAT = 1


@dataclass(frozen=True)
class Model:
    tagger: Tagger
    kind: str
    """What the selectors are: `mlp`, `svm`, `trees` or `BASELINE`."""
    first_pass: Selector
    second_pass: Selector
    threshold: float
    """The least probability of a link, unless the caller gives another."""
    identifier: str = "unsaved"

    def ranker(self) -> Ranker:
        """Return what ranks candidates by the model's selectors."""
        if self.kind == BASELINE:
            return BaselineRanker(self.first_pass, self.second_pass)
        return Ranker(
            partial(select, self.kind, self.first_pass), partial(select, self.kind, self.second_pass)
        )

    def as_baseline(self, feature: str | None) -> Self:
        """Return a model with this tagger that picks candidates by one feature or, without one, by chance."""
        first_pass, second_pass = baseline_selectors(feature)
        return replace(self, kind=BASELINE, first_pass=first_pass, second_pass=second_pass)

    def save(self, path: Path) -> None:
        """Write the model, replacing any file of that name only once it is whole."""
        parts = {"tagger": self.tagger._asdict(), "first": self.first_pass, "second": self.second_pass}
        arrays = {
            f"{part}.{name}": array for part, members in parts.items() for name, array in members.items()
        }
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(
                file, format=_FORMAT, features=NAMES, kind=self.kind, threshold=self.threshold, **arrays
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model. Nothing in the file is executed."""
        data = path.read_bytes()
        try:
            arrays = dict(np.load(BytesIO(data)))
            if arrays["format"] != _FORMAT or tuple(arrays["features"]) != NAMES:
                raise InputError(f"{path} was trained by another release of lodlink")
            tagger, first, second = (
                {name.removeprefix(part): array for name, array in arrays.items() if name.startswith(part)}
                for part in ("tagger.", "first.", "second.")
            )
            kind, threshold = str(arrays["kind"]), float(arrays["threshold"])
            return cls(Tagger(**tagger), kind, first, second, threshold, xxh3_64_hexdigest(data)[:12])
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
            raise InputError(f"{path} is not a model that `lodlink train` wrote") from None
