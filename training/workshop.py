"""The work folder, which keeps what takes long to make."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import torch

from benchmarks import harness
from biotext import vocabularies
from biotext.files import build_once
from biotext.lexicon import Lexicon, compile_lexicon, open_lexicon
from training import fit
from training.dataset import write_dataset
from training.network import Network
from training.stream import Stream


class Workshop:
    def __init__(self, description: str | None) -> None:
        options = harness.parser(description).parse_args()
        self.data: Path = options.data
        self.folder: Path = options.work / "training"
        self.cache: Path = options.work / "models"
        self.files = vocabularies.find(self.data / "vocab")

    @cached_property
    def lexicon(self) -> Lexicon:
        return open_lexicon(compile_lexicon(self.files, self.cache))

    @property
    def dataset(self) -> Path:
        def write(folder: Path) -> None:
            entries = self.files.entries()
            write_dataset(self.data, self.lexicon, entries, self.cache, folder / "all.npz")

        return build_once(self.folder / "dataset", write) / "all.npz"

    def kept(self, name: str, stream: Stream, train: Callable[[Network], None]) -> Network:
        network = fit.untrained(stream)

        def write(folder: Path) -> None:
            print(f"Training the {name} network …", flush=True)
            train(network)
            torch.save(network.state_dict(), folder / "weights")

        network.load_state_dict(torch.load(build_once(self.folder / name, write) / "weights"))
        torch.manual_seed(0)
        return network

    def pretrained(self, stream: Stream) -> Network:
        return self.kept("pretrained", stream, lambda network: fit.pretrain(network, stream))

    def draft(self, stream: Stream) -> Network:
        """A short training on the training splits alone."""
        return self.kept("draft", stream, lambda network: fit.teach(network, stream))
