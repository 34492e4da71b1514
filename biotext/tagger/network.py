"""Running the shipped network. A text's result does not depend on any other text."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from biotext.lexicon import Lexicon
from biotext.tagger import scheme
from biotext.tagger.reading import Reading, network_input, own_sorts

WORDS_FILE, CONTEXT_FILE, TABLE_FILE = "tagger-words.onnx", "tagger-context.onnx", "tagger-table"
WORDS_AT_ONCE = 32
MOST_REMEMBERED = 200_000

Inputs = dict[str, NDArray]


def session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Each text has a length of its own, so that no plan for memory would be used twice.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


class Network:
    def __init__(self, folder: Path, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.words, self.context = session(folder / WORDS_FILE), session(folder / CONTEXT_FILE)
        table = (folder / TABLE_FILE).read_bytes().decode().split("\0")
        self.table = {word: row for row, word in enumerate(table)}
        self.vectors: dict[str, bytes] = {}

    def learn(self, words: list[str]) -> None:
        for start in range(0, len(words), WORDS_AT_ONCE):
            # Always as many, since a matrix product may round by its shape.
            some = (words[start : start + WORDS_AT_ONCE] + ["."] * WORDS_AT_ONCE)[:WORDS_AT_ONCE]
            inputs = {
                "letters": scheme.letters(some),
                "rows": [self.table.get(scheme.table_word(word), 0) for word in some],
                "sorts": [own_sorts(self.lexicon, word) for word in some],
            }
            arrays = {name: np.asarray(each, np.int32) for name, each in inputs.items()}
            self.vectors.update(zip(some, map(bytes, self.words.run(None, arrays)[0]), strict=True))

    def inputs(self, readings: list[Reading]) -> list[Inputs]:
        if len(self.vectors) > MOST_REMEMBERED:
            self.vectors.clear()
        texts = [network_input(reading) for reading in readings]
        self.learn(list(set().union(*(words for words, _, _ in texts)).difference(self.vectors)))
        inputs: list[Inputs] = []
        for words, clues, heads in texts:
            vectors = np.frombuffer(b"".join(map(self.vectors.__getitem__, words)), np.float32)
            inputs.append(
                {"words": vectors.reshape(len(words), -1), "clues": clues, "heads": heads}
            )
        return inputs

    def chances(self, inputs: Inputs) -> NDArray[np.float32]:
        """For each piece, type and tag. Any number of threads may call this."""
        return self.context.run(None, inputs)[0][1:-1]
