"""From the trained weights to the int8 graphs that ship."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from biotext.tagger.network import CONTEXT_FILE, TABLE_FILE, WORDS_AT_ONCE, WORDS_FILE
from biotext.tagger.scheme import LETTERS
from training.network import WIDTH, Network


class Chances(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, words: torch.Tensor, clues: torch.Tensor, heads: torch.Tensor
    ) -> torch.Tensor:
        return self.network(words[:, None], clues[:, None], words[heads][:, None])[:, 0].softmax(-1)


def write_graph(
    network: torch.nn.Module, inputs: dict[str, torch.Tensor], target: Path, rounded: list[str]
) -> None:
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        exact = Path(scratch, "exact.onnx")
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            exact,
            input_names=list(inputs),
            dynamic_axes={name: [0] for name in inputs},
            opset_version=17,
            dynamo=False,
        )
        # Seven bits, since sums of eight-bit products overflow on processors without VNNI.
        quantize_dynamic(
            exact, target, rounded, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )


def export(network: Network, dataset: Path, folder: Path) -> None:
    numbers = torch.zeros(WORDS_AT_ONCE, dtype=torch.int32)
    spelled = torch.zeros(WORDS_AT_ONCE, LETTERS, dtype=torch.int32)
    vectors = torch.zeros(WORDS_AT_ONCE, WIDTH)
    # A word's vector must not depend on the words beside it, so only the table is rounded.
    inputs = {"letters": spelled, "rows": numbers, "sorts": numbers.clone()}
    write_graph(network.words, inputs, folder / WORDS_FILE, ["Gather"])
    inputs = {"words": vectors, "clues": numbers, "heads": numbers.clone()}
    write_graph(Chances(network), inputs, folder / CONTEXT_FILE, ["LSTM", "MatMul"])
    with np.load(dataset) as arrays:
        (folder / TABLE_FILE).write_bytes(arrays["table"].tobytes())
