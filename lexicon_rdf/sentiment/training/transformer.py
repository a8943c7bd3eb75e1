"""A pretrained encoder in PyTorch, frozen but for low-rank adapters (LoRA; Hu et al., 2021)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lodlink.lexicon_rdf.sentiment.targets.pretrained import LINEAR_MAPS, Pieces, Pretrained

# Half the work of 32 bits, on processors that have instructions for it.
_PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Transformer(nn.Module):
    """`trained` holds what training changes, under the names that the deep model's file has."""

    def __init__(self, base: Pretrained, rank: int = 0) -> None:
        super().__init__()
        self._base, self._rank = base, rank
        self._layers = [f"encoder.layer.{number}." for number in range(base.config["num_hidden_layers"])]
        self._frozen: dict[str, Tensor] = {}
        self.trained = {"ratings": torch.zeros(3, base.config["hidden_size"])}
        norms = [layer + name for layer in self._layers for name in ("attention.output.", "output.")]
        for name in (
            f"{norm}LayerNorm.{part}" for norm in ["embeddings.", *norms] for part in ("weight", "bias")
        ):
            self.trained[name] = torch.tensor(base.weight(name))
        for name in (layer + linear for layer in self._layers for linear in LINEAR_MAPS):
            weight = torch.tensor(base.weight(f"{name}.weight"))
            self._frozen[name] = weight.to(_PRECISION)
            self.trained[f"{name}.bias"] = torch.tensor(base.weight(f"{name}.bias"))
            if rank:
                self.trained[f"{name}.down"] = torch.randn(rank, weight.shape[1]) / weight.shape[1] ** 0.5
                self.trained[f"{name}.up"] = torch.zeros(weight.shape[0], rank)

    def forward(self, pieces: Pieces) -> Tensor:
        """Return the mean of each target's last states."""
        vectors = self._base.input_vectors(pieces)
        features = torch.from_numpy(pieces.features.astype(np.float32))
        states = self._norm(torch.from_numpy(vectors) + features @ self.trained["ratings"], "embeddings.")
        lengths = np.diff([*np.flatnonzero(pieces.positions == 0), len(states)]).tolist()
        for layer in self._layers:
            attended = self._attend(states.to(_PRECISION), layer, lengths)
            change = self._linear(attended.to(_PRECISION), layer + "attention.output.dense")
            states = self._norm(states + self._dropout(change), layer + "attention.output.")
            wide = functional.gelu(self._linear(states.to(_PRECISION), layer + "intermediate.dense"))
            states = self._norm(
                states + self._dropout(self._linear(wide, layer + "output.dense")), layer + "output."
            )
        return torch.from_numpy(pieces.pooling()) @ states

    def _attend(self, states: Tensor, layer: str, lengths: list[int]) -> Tensor:
        """Attend within each passage, which is several times quicker than masking the others."""
        shape = (1, len(states), self._base.config["num_attention_heads"], -1)
        queries, keys, values = (
            self._linear(states, layer + name).float().view(shape).transpose(1, 2).split(lengths, 2)
            for name in LINEAR_MAPS[:3]
        )
        attended = map(functional.scaled_dot_product_attention, queries, keys, values)
        return torch.cat([each.transpose(1, 2) for each in attended], 1).view(states.shape)

    def _linear(self, inputs: Tensor, name: str) -> Tensor:
        outputs = functional.linear(inputs, self._frozen[name], self.trained[f"{name}.bias"].to(_PRECISION))
        if not self._rank:
            return outputs
        down, up = (self.trained[f"{name}.{part}"].to(_PRECISION) for part in ("down", "up"))
        return torch.addmm(outputs, inputs @ down.T, up.T)

    def _norm(self, states: Tensor, name: str) -> Tensor:
        weight, bias = (self.trained[f"{name}LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, weight.shape, weight, bias, self._base.config["layer_norm_eps"])

    def _dropout(self, states: Tensor) -> Tensor:
        """Drop the same features of every piece, as drawing a number for each is slow."""
        return states * functional.dropout(torch.ones_like(states[0]), 0.05, self.training)
