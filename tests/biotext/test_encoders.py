import gzip
import string

import numpy as np
import pytest
import torch
import transformers
from django.conf import settings
from fasttext import train_unsupervised
from sentence_transformers import SentenceTransformer

from biotext import encoders
from biotext.encoders import Article, canonical_name, load_encoder
from biotext.encoders.base import unit_length
from biotext.encoders.transformer import GraphModel, Source, in_half_precision, medcpt
from biotext.errors import Unavailable

ARTICLES = [
    Article("Tau PET", "Tangles spread from the entorhinal cortex. " * 60),
    Article("Aspirin after a heart attack", ""),
    Article("", "Größe of Aβ₄₂ fibrils"),
]


def test_the_default_matches_sentence_transformers():
    encoder = load_encoder(encoders.MINILM, settings.MODELS_DIR)
    assert isinstance(encoder.article_model, GraphModel)
    theirs = SentenceTransformer(encoders.MINILM).encode([article.text for article in ARTICLES])
    ours = encoder.encode_articles(ARTICLES)
    assert (ours * theirs).sum(axis=1).min() > 0.98
    assert (encoder.encode_articles(ARTICLES[1:2]) == ours[1]).all()


def small_model(folder, seed, family="Bert"):
    """Random weights, in the form of a published model."""
    torch.manual_seed(seed)
    letters = [*string.ascii_lowercase, *(f"##{each}" for each in string.ascii_lowercase)]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    tokenizer = transformers.BertTokenizer(
        {word: n for n, word in enumerate(words)}, model_max_length=512
    )
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.15,
    )
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


def test_medcpt_reads_pairs_at_cls_with_two_models(tmp_path):
    def cls(model, tokenizer, texts, length):
        tokens = tokenizer(
            texts, truncation=True, padding=True, max_length=length, return_tensors="pt"
        )
        return model(**tokens).last_hidden_state[:, 0].detach().numpy()

    articles, queries = small_model(tmp_path / "a", 1), small_model(tmp_path / "q", 2)
    encoder = medcpt(str(tmp_path / "a"), str(tmp_path / "q"), tmp_path / "cache")
    pairs = [[article.title, article.abstract] for article in ARTICLES]
    assert encoder.encode_articles(ARTICLES) == pytest.approx(cls(*articles, pairs, 512), abs=0.15)
    question = ["which drug helps " * 20]
    assert encoder.encode_queries(question) == pytest.approx(cls(*queries, question, 64), abs=0.15)


def test_any_other_architecture_runs_on_torch(tmp_path):
    small_model(tmp_path / "model", 1, "Electra")
    encoder = load_encoder(str(tmp_path / "model"), tmp_path / "cache")
    theirs = SentenceTransformer(str(tmp_path / "model")).encode([a.text for a in ARTICLES])
    assert encoder.encode_articles(ARTICLES) == pytest.approx(unit_length(theirs), abs=1e-5)


@pytest.mark.parametrize("family", ["MiniLM", "Electra"])
def test_the_gpus_half_precision_path_agrees_with_the_original(tmp_path, family):
    """On the GPU where there is one, and otherwise the same code on the CPU."""
    name, cache = encoders.MINILM, settings.MODELS_DIR
    if family == "Electra":
        small_model(name := str(tmp_path / "model"), 1, family)
    model = in_half_precision(Source(name), cache, "cuda" if torch.cuda.is_available() else "cpu")
    model.tokens_at_once = 512
    texts = [article.text for article in ARTICLES[::-1] * 2]
    theirs = unit_length(SentenceTransformer(name).encode(texts))
    assert (unit_length(model.encode_document(texts)) * theirs).sum(axis=1).min() > 0.999
    assert next(model.model.parameters()).dtype == torch.float16


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(Unavailable, match=f"the encoder {tmp_path} could not be loaded: ."):
        load_encoder(str(tmp_path), tmp_path / "cache")


def test_presets():
    assert canonical_name("PubMedBERT") == "NeuML/pubmedbert-base-embeddings"
    assert canonical_name("ncbi/MedCPT-Query-Encoder") == "medcpt"


@pytest.fixture(scope="module")
def fasttext(tmp_path_factory):
    (text := tmp_path_factory.mktemp("fasttext") / "text").write_text(
        "tau protein aspirin il-6 größe\n" * 5
    )
    # Each thread initialises a tenth of the vectors.
    return train_unsupervised(str(text), dim=8, minCount=1, bucket=50, thread=11, verbose=0)


def vector_of(model, word):
    return model.get_input_matrix()[model.get_subwords(word)[1]].mean(axis=0)


def word2vec(model, is_binary):
    def row(word):
        vector = vector_of(model, word)
        numbers = vector.tobytes() if is_binary else " ".join(map(str, vector)).encode()
        return f"{word} ".encode() + numbers + b"\n"

    return f"{len(model.words)} 8\n".encode() + b"".join(map(row, model.words))


@pytest.mark.parametrize("form", ["fasttext", "binary", "text", "gzip", "biowordvec"])
def test_word_vectors_are_pooled_over_key_terms(fasttext, tmp_path, form):
    path = tmp_path / "BioWordVec_PubMed_MIMICIII_d200.vec.bin"
    if form == "fasttext":
        fasttext.save_model(str(path))
    else:
        path.write_bytes(word2vec(fasttext, is_binary=form != "text"))
    if form == "gzip":
        path.write_bytes(gzip.compress(path.read_bytes()))
    encoder = load_encoder(
        form if form == "biowordvec" else str(path), tmp_path / "cache", tmp_path
    )

    words = {word: vector_of(fasttext, word) for word in ("tau", "protein", "il-6", "größer")}
    terms = [unit_length(words["tau"] + words["protein"]), unit_length(words["il-6"])]
    [vector] = encoder.encode_articles([Article("aspirin", "", ["Tau protein", "IL-6"])])
    assert vector == pytest.approx(unit_length(np.mean(terms, axis=0)), abs=1e-4)
    unknown = unit_length(words["größer"]) if form == "fasttext" else np.zeros(8)
    assert encoder.encode_queries(["größer"])[0] == pytest.approx(unknown, abs=1e-4)


@pytest.mark.parametrize("content", [b"", b"no vectors", b"3 2\nword \0\0\0\0\0\0\0\0\n"])
def test_a_wrong_vector_file_is_named(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(Unavailable, match="is not a fastText or word2vec file"):
        load_encoder(str(tmp_path / "vectors"), tmp_path / "cache")
