"""The deep model: a fine-tuned multilingual transformer, which reads a passage once for all targets."""

import logging
from pathlib import Path

import numpy as np
import onnxruntime

from lodlink.core.cache_files import CHECKSUM_BYTES, is_intact, write_checked
from lodlink.core.caller import current_caller
from lodlink.core.compiled import Array, cache_key
from lodlink.core.errors import InputError
from lodlink.core.folders import cache_folder
from lodlink.lexicon_rdf.sentiment.targets import LANGUAGES
from lodlink.lexicon_rdf.sentiment.targets.graph import encoder_graph
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages, split
from lodlink.lexicon_rdf.sentiment.targets.pretrained import Pieces, Pretrained, packed
from lodlink.lexicon_rdf.sentiment.targets.weights import load_weights

BATCH_PIECES = 60


class DeepModel:
    def __init__(self, path: Path, base: str) -> None:
        """Open our trained weights, and the pretrained model that they adapt, by its name or its folder."""
        arrays, self.identifier = load_weights(path, "deep")
        self.base = Pretrained(base)
        if arrays.pop("base") != self.base.fingerprint():
            raise InputError(f"{base} is not the pretrained model on which the deep model was trained")
        trained = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._ratings, self._calibration = trained["ratings"], trained["calibration"]
        self.head, self._bias = trained["head.weight"], trained["head.bias"]
        options = onnxruntime.SessionOptions()
        # More cores are put to better use by more workers.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            self._graph(trained),
            options,
            # The fused operator takes ten times as long as its parts.
            disabled_optimizers=["SkipLayerNormFusion"],
        )

    def _graph(self, trained: dict[str, Array]) -> bytes:
        path = cache_folder() / "models" / f"{self.identifier}-{cache_key(encoder_graph)}.onnx"
        if is_intact(path):
            return path.read_bytes()[:-CHECKSUM_BYTES]
        logging.getLogger("lodlink").info("Building the deep model. This happens once.")
        graph = encoder_graph(self.base, trained)
        write_checked(path, graph)
        return graph

    def logits(self, passages: Passages) -> Array:
        batches = packed(map(self.base.pieces, split(passages)), BATCH_PIECES)
        return np.concatenate([self.classify(self.read(batch), passages.language) for batch in batches])

    def classify(self, states: Array, language: str) -> Array:
        """Return the logits of targets' states."""
        return states @ self.head.T + self._bias + self._calibration[LANGUAGES.index(language)]

    def read(self, pieces: Pieces) -> Array:
        """Return the mean last state of each target in a batch."""
        # A long text takes minutes, which nobody should spend on a client that has left.
        current_caller.get().check_present()
        vectors = self.base.input_vectors(pieces) + pieces.features @ self._ratings
        mask = np.where(pieces.is_same_passage(), np.float32(0), np.float32(-1e4))
        [states] = self._session.run(None, {"vectors": vectors[None], "mask": mask[None, None]})
        return pieces.pooling() @ states[0]
