"""BERT as an int8 ONNX graph for one unpadded text.

It is written out because an exported graph runs at half the speed: the exporter's attention is
not fused, and ONNX Runtime's own layer norm is not vectorised.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from biotext.encoders.base import Vectors

RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "MultiHeadAttention", "Gelu"}


class Graph:
    def __init__(self, weights: Mapping[str, Vectors], epsilon: float, levels: int) -> None:
        self.weights = weights
        self.levels = levels
        self.epsilon = epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: ArrayLike) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def apply(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"node{len(self.nodes)}"
        domain = "com.microsoft" if operator in RUNTIME_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def linear(self, name: str, source: str) -> str:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / self.levels
        quantised = np.round(weight.T / scale).astype(np.int8)
        return self.apply("DynamicQuantizeMatMul", source, quantised, scale, "", bias)

    def add_and_norm(self, name: str, left: str, right: str) -> str:
        total = self.apply("Add", left, right)
        centred = self.apply("Sub", total, self.apply("ReduceMean", total, axes=[-1]))
        variance = self.apply("ReduceMean", self.apply("Mul", centred, centred), axes=[-1])
        spread = self.apply("Sqrt", self.apply("Add", variance, np.float32(self.epsilon)))
        standard = self.apply("Mul", centred, self.apply("Reciprocal", spread))
        gain, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.apply("Add", self.apply("Mul", standard, gain), shift)

    def embeddings(self) -> str:
        words, types, positions = (
            self.weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "token_type", "position")
        )
        length = self.apply("Shape", "tokens", start=1)
        tokens = self.apply(
            "Add", self.apply("Gather", words, "tokens"), self.apply("Gather", types, "types")
        )
        places = self.apply("Slice", positions, np.zeros(1, np.int64), length)
        return self.add_and_norm("embeddings", tokens, places)

    def layer(self, name: str, hidden: str, heads: int) -> str:
        parts = [
            self.linear(f"{name}.attention.self.{part}", hidden)
            for part in ("query", "key", "value")
        ]
        attended = self.apply("MultiHeadAttention", *parts, num_heads=heads)
        mixed = self.linear(f"{name}.attention.output.dense", attended)
        hidden = self.add_and_norm(f"{name}.attention.output", mixed, hidden)
        wide = self.apply("Gelu", self.linear(f"{name}.intermediate.dense", hidden))
        narrow = self.linear(f"{name}.output.dense", wide)
        return self.add_and_norm(f"{name}.output", narrow, hidden)


def bert_graph(
    weights: Mapping[str, Vectors], config: Any, pooling: str, levels: int
) -> ModelProto:
    """Weights are rounded to whole numbers from `-levels` to `levels`."""
    graph = Graph(weights, config.layer_norm_eps, levels)
    hidden = graph.embeddings()
    for number in range(config.num_hidden_layers):
        hidden = graph.layer(f"encoder.layer.{number}", hidden, config.num_attention_heads)
    if pooling == "cls":
        vector = graph.apply("Gather", hidden, np.int64(0), axis=1)
    else:
        vector = graph.apply("ReduceMean", hidden, axes=[1], keepdims=0)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT32, [1, "length"])
        for name in ("tokens", "types")
    ]
    output = helper.make_tensor_value_info(vector, TensorProto.FLOAT, [1, config.hidden_size])
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )
