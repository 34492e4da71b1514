"""Fetch a sentence-transformers model and save it in the form that runs fastest.

Run as a program by `transformer.prepare`, which shows the last line of a failure to the admin.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Normalize, Pooling, Transformer

from biotext.encoders.base import unit_length
from biotext.encoders.bert_graph import bert_graph
from biotext.encoders.transformer import (
    GRAPH_FILE,
    TOKENIZER_FILE,
    TORCH_FOLDER,
    GraphModel,
    Source,
)

PROBES = [
    "aspirin",
    "Tau PET in preclinical Alzheimer's disease",
    "Mice lacking IL-6 (n = 24) had 35% less TNF-α in serum than their littermates. " * 40,
]
LEAST_COSINE = 0.98


def load(source: Source) -> SentenceTransformer:
    if not source.cls_tokens:
        return SentenceTransformer(source.name, device="cpu")
    bert = Transformer(source.name, max_seq_length=source.cls_tokens)
    pooling = Pooling(bert.get_embedding_dimension(), pooling_mode="cls")
    return SentenceTransformer(modules=[bert, pooling], device="cpu")


def is_plain_bert(model: SentenceTransformer) -> bool:
    layout = [type(module) for module in model]
    return (
        layout in ([Transformer, Pooling], [Transformer, Pooling, Normalize])
        and model[0].auto_model.config.model_type == "bert"
        and model[0].auto_model.config.hidden_act == "gelu"
        and model[1].pooling_mode in ("mean", "cls")
        and not any(model.prompts.values())
    )


def save_graph(model: SentenceTransformer, folder: Path, levels: int) -> None:
    bert = model[0].auto_model
    weights = {name: value.float().numpy() for name, value in bert.state_dict().items()}
    graph = bert_graph(weights, bert.config, model[1].pooling_mode, levels)
    onnx.save(graph, folder / GRAPH_FILE)
    tokenizer = model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(model.max_seq_length, bert.config.max_position_embeddings))
    tokenizer.save(str(folder / TOKENIZER_FILE))


def agreement(model: SentenceTransformer, folder: Path, levels: int) -> float:
    save_graph(model, folder, levels)
    original = unit_length(model.encode(PROBES))
    converted = unit_length(GraphModel(folder).encode_document(PROBES))
    return float(np.sum(original * converted, axis=1).min())


def convert(source: Source, folder: Path, form: str) -> None:
    model = load(source)
    if form != "original" and is_plain_bert(model):
        # Full int8 products saturate on x86 processors that lack VNNI; seven bits do not.
        cosine, levels = max((agreement(model, folder, each), each) for each in (127, 63))
        if cosine >= LEAST_COSINE:
            save_graph(model, folder, levels)
            return
        (folder / GRAPH_FILE).unlink()
    model.save(str(folder / TORCH_FOLDER), create_model_card=False)


if __name__ == "__main__":
    try:
        convert(Source(*json.loads(sys.argv[1])), Path(sys.argv[2]), sys.argv[3])
    except Exception as error:
        sys.exit(" ".join(str(error).split())[:300] or type(error).__name__)
