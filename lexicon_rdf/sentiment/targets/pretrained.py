"""A pretrained encoder of the BERT family: its files, and how text is put to it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import safe_open
from tokenizers import Tokenizer
from xxhash import xxh3_64_hexdigest

from lodlink.core.compiled import Array
from lodlink.core.errors import InputError, RemoteError
from lodlink.core.tokens import URL
from lodlink.lexicon_rdf.sentiment.scoring import STAND_INS
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages, rating_features

LINEAR_MAPS = (
    "attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense",
    "intermediate.dense", "output.dense",
)  # fmt: skip
"""The linear maps of each layer."""

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_WORD_VECTORS = "embeddings.word_embeddings.weight"
_MOST_PIECES = 500


class Pieces(NamedTuple):
    """Passages as word pieces, one after another."""

    ids: Array
    positions: Array
    """Of each piece in its own passage."""
    features: Array
    """The lexicon's rating of each piece."""
    targets: Array
    """The first piece and the stop of each target."""

    def is_same_passage(self) -> Array:
        """Return which pieces may attend to which."""
        passage = np.cumsum(self.positions == 0)
        return passage[:, None] == passage

    def pooling(self) -> Array:
        """Return the matrix that averages the pieces of each target."""
        columns = np.arange(len(self.ids))
        is_inside = (self.targets[:, :1] <= columns) & (columns < self.targets[:, 1:])
        return (is_inside / np.maximum(is_inside.sum(1, keepdims=True), 1)).astype(np.float32)


class Pretrained:
    def __init__(self, name: str) -> None:
        """Open a model by its folder, or by its name on the Hugging Face hub."""
        config, tokenizer, weights = (_file(name, file) for file in _FILES)
        try:
            self.config = json.loads(Path(config).read_bytes())
            self.tokenizer = Tokenizer.from_file(tokenizer)
            self._weights = safe_open(weights, "numpy")
            is_roberta = "roberta" in self.config["model_type"]
            self._prefix = "roberta." if is_roberta else ""
            self._positions = (
                self.weight("embeddings.position_embeddings.weight")[2 if is_roberta else 0 :]
                + self.weight("embeddings.token_type_embeddings.weight")[0]
            )
        except Exception as error:  # tokenizers raises no narrower class
            raise InputError(f"{name} must be a model with the files {', '.join(_FILES)}: {error}") from None
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self._opening, self._closing = map(self.tokenizer.token_to_id, ("<s>", "</s>"))
        shown = ("<mask>", *(f"▁{word}" for word in STAND_INS))
        self._stand_ins = np.array([self.tokenizer.token_to_id(piece) for piece in shown])

    def weight(self, name: str) -> Array:
        """Return a tensor by its name in the checkpoint."""
        return self._weights.get_tensor(self._prefix + name)

    def fingerprint(self) -> str:
        """Return a checksum that tells this model from others, and from its fine-tuned copies."""
        return xxh3_64_hexdigest(self.weight("encoder.layer.0.attention.self.query.weight").tobytes())

    def input_vectors(self, pieces: Pieces) -> Array:
        """Return what goes into the first layer. The table of pieces is huge, so only their rows are read."""
        table = self._weights.get_slice(self._prefix + _WORD_VECTORS)
        vectors = np.concatenate([table[row : row + 1] for row in pieces.ids.tolist()])
        return vectors + self._positions[pieces.positions]

    def pieces(self, passage: Passages) -> Pieces:
        """Cut one passage into word pieces. A hidden word is masked, and an endless one is cut short."""
        tokens, ratings = passage.tokens, passage.ratings
        start, end = (tokens["start"][0], tokens["end"][-1]) if len(tokens) else (0, 0)
        text = passage.text[start:end].encode(errors="replace").decode()
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        starts = np.array([first for first, _ in encoding.offsets], int) + start
        owners = np.minimum(np.searchsorted(tokens["end"], starts, "right"), len(tokens) - 1)
        is_single = ratings["is_hidden"] | (tokens["shape"] == URL)
        allowed = np.where(is_single, 1, _MOST_PIECES // max(1, len(tokens)))
        is_kept = np.arange(len(owners)) - np.searchsorted(owners, owners) < allowed[owners]
        owners = owners[is_kept]
        stand_ins = self._stand_ins[ratings["stand_in"][owners]]
        ids = np.where(ratings["is_hidden"][owners], stand_ins, np.array(encoding.ids, int)[is_kept])
        targets = np.searchsorted(owners, passage.targets[:, 2:]) + 1
        # A piece may begin in the token before its target, as "'s" does.
        targets[:, 0] = np.minimum(targets[:, 0], targets[:, 1] - 1)
        return Pieces(
            np.concatenate([[self._opening], ids, [self._closing]]),
            np.arange(len(ids) + 2),
            np.pad(rating_features(ratings[owners]), ((1, 1), (0, 0))),
            targets,
        )


def _file(model: str, name: str) -> str:
    if Path(model).is_dir():
        return str(Path(model, name))
    try:
        return cast(str, try_to_load_from_cache(model, name)) or hf_hub_download(model, name)
    except Exception as error:  # the hub's client passes on those of its HTTP library
        cause = str(error).strip().partition("\n")[0]
        raise RemoteError(
            f"{model} is no folder, and its {name} could not be downloaded from the Hugging Face hub "
            f"({cause}). LODLINK_DEEP_BASE can name a folder that holds the model, "
            "and HF_HOME a writable one for the download"
        ) from None


def packed(passages: Iterable[Pieces], size: int) -> Iterator[Pieces]:
    """Join passages, in order, into batches of about `size` pieces, so that no work goes into padding."""
    batch: list[Pieces] = []
    length = 0
    for pieces in passages:
        if length >= size:
            yield _joined(batch)
            batch, length = [], 0
        batch.append(pieces._replace(targets=pieces.targets + length))
        length += len(pieces.ids)
    if batch:
        yield _joined(batch)


def _joined(batch: list[Pieces]) -> Pieces:
    return Pieces(*map(np.concatenate, zip(*batch, strict=True)))
