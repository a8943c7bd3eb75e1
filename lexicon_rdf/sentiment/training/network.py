"""The fast model's network in PyTorch. `targets/recurrent.py` describes it, and runs it without PyTorch."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lodlink.core.compiled import Array
from lodlink.lexicon_rdf.sentiment.targets.passages import rating_features
from lodlink.lexicon_rdf.sentiment.targets.recurrent import EVIDENCE, FARTHEST, GATES, INPUTS, UNITS, Weights
from lodlink.lexicon_rdf.sentiment.targets.steps import SHAPES, TARGET

_DROPOUT = 0.25
_MATRICES, _LINEAR_MAPS = ("shapes", "ratings", "distances", "hidden"), ("evidence", "query", "output")


class Network(nn.Module):
    """All but the word vectors, which training from nothing and refining treat differently."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Parameter(0.3 * torch.randn(SHAPES, INPUTS))
        self.ratings = nn.Parameter(0.3 * torch.randn(3, INPUTS))
        self.lstm = nn.LSTM(INPUTS, UNITS, batch_first=True, bidirectional=True)
        self.evidence = nn.Linear(2 * UNITS, EVIDENCE + GATES)
        # The gates start at different widths, from a few words to a whole sentence.
        self.evidence.bias.data[EVIDENCE:] = torch.arange(1, GATES + 1)
        self.query = nn.Linear(2 * UNITS, 2 * EVIDENCE)
        self.distances = nn.Parameter(0.1 * torch.randn(2 * FARTHEST + 1, EVIDENCE))
        self.hidden = nn.Parameter(0.1 * torch.randn(EVIDENCE, EVIDENCE))
        self.output = nn.Linear(EVIDENCE, 3)

    def forward(self, steps: Array, words: Tensor) -> tuple[Tensor, Tensor]:
        """Read passages of one length. Return the targets' logits, and the states of all steps."""
        shapes = torch.from_numpy(steps["shape"].astype(np.int64))
        ratings = torch.from_numpy(rating_features(steps))
        inputs = words + functional.embedding(shapes, self.shapes) + ratings @ self.ratings
        states, _ = self.lstm(self._dropout(inputs))
        dropped = self._dropout(states)
        passage, target = torch.nonzero(shapes == TARGET, as_tuple=True)
        evidence, gates = self.evidence(dropped).split([EVIDENCE, GATES], -1)
        query, hidden = self.query(dropped[passage, target]).split(EVIDENCE, -1)
        distance = (torch.arange(steps.shape[1]) - target[:, None]).clamp(-FARTHEST, FARTHEST) + FARTHEST
        values = (
            evidence.index_select(0, passage)
            + query[:, None]
            + functional.embedding(distance, self.distances)
        )
        losses = functional.logsigmoid(gates).cumsum(1)
        reach = (losses[passage] - losses[passage, target][:, None]).abs().neg().exp()
        pooled = (values.unflatten(-1, (GATES, -1)) * reach[..., None]).max(1).values.flatten(1).relu()
        return self.output((hidden + pooled @ self.hidden).relu()), states

    def _dropout(self, vectors: Tensor) -> Tensor:
        return vectors * functional.dropout(torch.ones_like(vectors[:, :1]), _DROPOUT, self.training)

    def to_weights(self, words: Tensor) -> Weights:
        """Return the arrays that the compiled network reads."""
        lstm = dict(self.lstm.named_parameters())
        inputs = [
            _with_bias(lstm[f"weight_ih_{side}"], lstm[f"bias_ih_{side}"] + lstm[f"bias_hh_{side}"])
            for side in ("l0", "l0_reverse")
        ]
        scales = words.abs().amax(1).clamp_min(1e-6) / 127
        tensors = {
            "words": (words / scales[:, None]).round().to(torch.int8),
            "word_scales": scales,
            "inputs": torch.cat(inputs, 1),
            "forward": lstm["weight_hh_l0"].T,
            "backward": lstm["weight_hh_l0_reverse"].T,
            **{name: getattr(self, name) for name in _MATRICES},
            **{
                name: _with_bias(getattr(self, name).weight, getattr(self, name).bias)
                for name in _LINEAR_MAPS
            },
        }
        return Weights(**{name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()})

    @classmethod
    def from_weights(cls, weights: Weights) -> tuple[Self, Tensor]:
        """Return a trained network, and its word vectors."""
        given = {name: torch.tensor(array) for name, array in weights._asdict().items()}
        state = {name: given[name] for name in _MATRICES}
        for name in _LINEAR_MAPS:
            state |= {f"{name}.weight": given[name][:-1].T, f"{name}.bias": given[name][-1]}
        sides = zip(("l0", "l0_reverse"), given["inputs"].chunk(2, 1), ("forward", "backward"), strict=True)
        for side, inputs, name in sides:
            state |= {f"lstm.weight_ih_{side}": inputs[:-1].T, f"lstm.bias_ih_{side}": inputs[-1]}
            state |= {f"lstm.weight_hh_{side}": given[name].T, f"lstm.bias_hh_{side}": torch.zeros(4 * UNITS)}
        network = cls()
        network.load_state_dict(state)
        return network, given["words"] * given["word_scales"][:, None]


def _with_bias(weight: Tensor, bias: Tensor) -> Tensor:
    return torch.cat([weight.T, bias[None]])
