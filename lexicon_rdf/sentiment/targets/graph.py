"""Builds the deep model's ONNX graph: the pretrained encoder with our adapters added, in 8 bits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from lodlink.core.compiled import Array
from lodlink.lexicon_rdf.sentiment.targets.pretrained import LINEAR_MAPS, Pretrained

_RUNTIME = "com.microsoft"
_LARGEST_INPUT, _LARGEST_WEIGHT = 127, 63
"""Weights give up a bit, as processors without VNNI would overflow when they add two products."""


def encoder_graph(base: Pretrained, trained: Mapping[str, Array]) -> bytes:
    """Return a model from `vectors` and an additive attention `mask` to the last layer's states."""
    graph = _Graph(base, trained)
    states = graph.norm("vectors", "embeddings.")
    for number in range(base.config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}."
        inputs = graph.quantized(states)
        query, key, value = (graph.linear(inputs, layer + name) for name in LINEAR_MAPS[:3])
        attended = graph.node(
            "MultiHeadAttention",
            [query, key, value, "", "", "mask"],
            domain=_RUNTIME,
            num_heads=base.config["num_attention_heads"],
        )
        change = graph.linear(graph.quantized(attended), layer + "attention.output.dense")
        states = graph.norm(graph.node("Add", [states, change]), layer + "attention.output.")
        wide = graph.node(
            "Gelu", [graph.linear(graph.quantized(states), layer + "intermediate.dense")], domain=_RUNTIME
        )
        change = graph.linear(graph.quantized(wide), layer + "output.dense")
        states = graph.norm(graph.node("Add", [states, change]), layer + "output.")
    rows: list[str | int] = [1, "pieces", base.config["hidden_size"]]
    square: list[str | int] = [1, 1, "pieces", "pieces"]
    vectors, mask, output = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name, shape in (("vectors", rows), ("mask", square), (states, rows))
    )
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [vectors, mask], [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    ).SerializeToString()


class _Graph:
    """Each method adds a node, and returns the name of its output."""

    def __init__(self, base: Pretrained, trained: Mapping[str, Array]) -> None:
        self._base, self._trained = base, trained
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        name = f"output{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def norm(self, states: str, name: str) -> str:
        scale, bias = (
            self._constant(self._trained[f"{name}LayerNorm.{part}"]) for part in ("weight", "bias")
        )
        return self.node(
            "LayerNormalization", [states, scale, bias], epsilon=self._base.config["layer_norm_eps"]
        )

    def quantized(self, states: str) -> tuple[str, str]:
        """Return states in 8 bits, and their scales. Each piece has its own, so its batch does not matter."""
        largest = self.node("ReduceMax", [self.node("Abs", [states])], axes=[2])
        steps = self.node("Div", [self._constant(np.array(_LARGEST_INPUT, np.float32)), largest])
        return self.node("QuantizeLinear", [self.node("Mul", [states, steps]), *self._unit()]), largest

    def linear(self, inputs: tuple[str, str], name: str) -> str:
        up, down, bias = (self._trained[f"{name}.{part}"] for part in ("up", "down", "bias"))
        weight = (self._base.weight(f"{name}.weight") + up @ down).T
        scales = np.abs(weight).max(0) / _LARGEST_WEIGHT
        one, zero = self._unit()
        weights = self._constant(np.rint(weight / scales).astype(np.int8))
        product = self.node(
            "MatMulIntegerToFloat",
            [inputs[0], weights, one, self._constant(scales / _LARGEST_INPUT), zero],
            domain=_RUNTIME,
        )
        return self.node("Add", [self.node("Mul", [product, inputs[1]]), self._constant(bias)])

    def _unit(self) -> list[str]:
        """Return the scale and the zero point of quantized states."""
        return [self._constant(np.array(1, np.float32)), self._constant(np.array(128, np.uint8))]

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name
