"""The choice of encoder. Each kind is imported on demand, since their libraries load slowly."""

from pathlib import Path

from biotext import hardware
from biotext.encoders.base import Article, Encoder, Vectors
from biotext.files import obtain

__all__ = ["Article", "Encoder", "Vectors"]

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
PUBMEDBERT = "NeuML/pubmedbert-base-embeddings"
MEDCPT = "medcpt"
BIOWORDVEC = "biowordvec"
MEDCPT_ARTICLES = "ncbi/MedCPT-Article-Encoder"
MEDCPT_QUERIES = "ncbi/MedCPT-Query-Encoder"

ALIASES = {
    "minilm": MINILM,
    "all-minilm-l6-v2": MINILM,
    "pubmedbert": PUBMEDBERT,
    MEDCPT: MEDCPT,
    MEDCPT_ARTICLES.lower(): MEDCPT,
    MEDCPT_QUERIES.lower(): MEDCPT,
    BIOWORDVEC: BIOWORDVEC,
}


def canonical_name(name: str) -> str:
    """One spelling for each encoder, which holds from any working directory."""
    if name.lower() in ALIASES:
        return ALIASES[name.lower()]
    path = Path(name).expanduser()
    return str(path.resolve()) if name and path.exists() else name


def uses_key_terms(name: str) -> bool:
    return name == BIOWORDVEC or Path(name).is_file()


def device() -> str:
    """Where this process would encode papers."""
    if gpu := hardware.cuda_device():
        return f"GPU ({gpu}), half precision"
    return f"CPU, {hardware.threads()} thread{'s' * (hardware.threads() > 1)}"


def load_encoder(name: str, cache: Path, downloads: Path | None = None) -> Encoder:
    """`name` is a preset, a sentence-transformers name or folder, or a word-vector file."""
    if uses_key_terms(name):
        from biotext.encoders.word_vectors import BIOWORDVEC_URL, WordVectorEncoder

        path = obtain(BIOWORDVEC_URL, cache, downloads) if name == BIOWORDVEC else Path(name)
        return WordVectorEncoder(path, cache)

    from biotext.encoders.transformer import TransformerEncoder, medcpt

    if name == MEDCPT:
        return medcpt(MEDCPT_ARTICLES, MEDCPT_QUERIES, cache)
    return TransformerEncoder.from_name(name, cache)
