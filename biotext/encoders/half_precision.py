"""A sentence-transformers model in half precision, for the GPU."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from biotext.encoders.base import Text, Vectors

TOKENS_AT_ONCE = 1 << 16
LONGEST_TEXT = 512
# Tensor cores work on rows of eight.
PADDING_STEP = 8


class HalfPrecisionModel:
    """With a plain BERT's `tokenizer_file`, texts are tokenised in parallel and packed tightly."""

    def __init__(self, folder: Path, tokenizer_file: Path | None, device: str) -> None:
        self.folder, self.device = folder, device
        self.model = self.load().half()
        self.tokenizer = Tokenizer.from_file(str(tokenizer_file)) if tokenizer_file else None
        self.tokens_at_once = TOKENS_AT_ONCE

    def load(self) -> SentenceTransformer:
        return SentenceTransformer(str(self.folder), device=self.device).eval()

    def encode_document(self, texts: Sequence[Text]) -> Vectors:
        vectors = self.encode_within_memory(texts)
        if not np.isfinite(vectors).all():
            self.model = self.load().float()  # Some architectures overflow in half precision.
            vectors = self.encode_within_memory(texts)
        return vectors

    def encode_within_memory(self, texts: Sequence[Text]) -> Vectors:
        while True:
            try:
                with torch.inference_mode():
                    return self.encode(texts).float().cpu().numpy()
            except torch.OutOfMemoryError:
                if self.tokens_at_once <= LONGEST_TEXT:
                    raise
                self.tokens_at_once //= 2

    def encode(self, texts: Sequence[Text]) -> torch.Tensor:
        if self.tokenizer is None:
            size = self.tokens_at_once // LONGEST_TEXT
            return self.model.encode_document(list(texts), batch_size=size, convert_to_tensor=True)
        encodings = self.tokenizer.encode_batch_fast(list(texts))
        order = np.argsort([-len(each) for each in encodings])
        batches = self.padded([encodings[row] for row in order])
        vectors = torch.cat([self.model(batch)["sentence_embedding"] for batch in batches])
        return vectors[np.argsort(order).tolist()]

    def padded(self, longest_first: list[Any]) -> Iterator[dict[str, torch.Tensor]]:
        positions = self.model[0].auto_model.config.max_position_embeddings
        start = 0
        while start < len(longest_first):
            width = min(-(-len(longest_first[start]) // PADDING_STEP) * PADDING_STEP, positions)
            rows = longest_first[start : start + max(1, self.tokens_at_once // width)]
            arrays = np.zeros((3, len(rows), width), np.int64)
            for number, row in enumerate(rows):
                arrays[0, number, : len(row)] = row.ids
                arrays[1, number, : len(row)] = row.type_ids
                arrays[2, number, : len(row)] = 1
            tokens, types, mask = torch.from_numpy(arrays).to(self.device)
            yield {"input_ids": tokens, "token_type_ids": types, "attention_mask": mask}
            start += len(rows)
