"""The spaCy pipeline under the annotator: scispaCy's tokenizer alone, or a trained model."""

import re
import sys
import tarfile
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from biotext.errors import Unavailable
from biotext.files import build_once, obtain

if TYPE_CHECKING:
    from spacy.language import Language

TOKENIZER_ONLY = "none"
# Never from PyPI: packages of these names there are not AllenAI's.
SCISPACY_URL = "https://s3-us-west-2.amazonaws.com/ai2-s2-scispacy/releases/v0.5.4/{}-0.5.4.tar.gz"
SCISPACY_MODELS = (
    *(f"en_core_sci_{size}" for size in ("sm", "md", "lg")),
    *(f"en_ner_{corpus}_md" for corpus in ("bc5cdr", "bionlp13cg", "craft", "jnlpba")),
)
DOTTED = re.compile(r"[A-Za-z][A-Za-z.]+\.")
UNUSED_COMPONENTS = ["parser", "tagger", "attribute_ruler", "lemmatizer", "senter"]


def unpack_scispacy(name: str, cache: Path, downloads: Path | None) -> Path:
    def unpack(folder: Path) -> None:
        with tarfile.open(obtain(SCISPACY_URL.format(name), cache, downloads)) as archive:
            archive.extractall(folder, filter="data")

    return build_once(cache / name, unpack)


def model_folder(name: str, cache: Path, downloads: Path | None) -> Path:
    from spacy import util

    if Path(name).is_dir():
        root = Path(name)
    elif util.is_package(name):
        root = util.get_package_path(name)
    elif name in SCISPACY_MODELS:
        root = unpack_scispacy(name, cache, downloads)
    else:
        raise OSError("it is no folder, installed package or scispaCy model")
    for config in sorted(root.rglob("config.cfg")):
        return config.parent
    raise OSError(f"{root} holds no config.cfg")


def flags_stored_as_text(section: dict, path: str = "") -> dict[str, bool]:
    """scispaCy 0.5.4 stores `include_static_vectors` as a string, which spaCy 3.8 refuses."""
    flags: dict[str, bool] = {}
    for key, value in section.items():
        if isinstance(value, dict):
            flags |= flags_stored_as_text(value, f"{path}{key}.")
        elif key == "include_static_vectors" and str(value).lower() in ("true", "false"):
            flags[f"{path}{key}"] = str(value).lower() == "true"
    return flags


def import_spacy_without_torch() -> None:
    """spaCy imports torch wherever it finds it: seconds and 200 MB that a tokenizer never uses."""
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            import spacy  # noqa: F401
        finally:
            del sys.modules["torch"]


def tokenizer_only() -> Language:
    import spacy
    from scispacy.custom_tokenizer import combined_rule_tokenizer

    nlp = spacy.blank("en")
    # Nothing asks for a word's shape or the like, which take half of the time for a new word.
    nlp.vocab.lex_attr_getters = {}
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        nlp.tokenizer = combined_rule_tokenizer(nlp)
    # Keep "e.g." and "vs." whole, but drop contractions and emoticons such as "8)": after one
    # of these special cases, spaCy caches no further word of that text.
    rules = nlp.tokenizer.rules.items()
    nlp.tokenizer.rules = {word: parts for word, parts in rules if DOTTED.fullmatch(word)}
    # The default cache fills with the first 10,000 words and then stops helping.
    nlp.tokenizer.max_cache_size = 500_000
    return nlp


def load_pipeline(name: str, cache: Path, downloads: Path | None) -> Language:
    import spacy

    if name == TOKENIZER_ONLY:
        return tokenizer_only()
    try:
        folder = model_folder(name, cache, downloads)
        overrides = flags_stored_as_text(spacy.util.load_config(folder / "config.cfg"))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"\[W095\]")  # Trained with an older spaCy.
            return spacy.load(folder, exclude=UNUSED_COMPONENTS, config=overrides)
    except (OSError, ValueError, EOFError, tarfile.TarError) as error:
        raise Unavailable(f"the spaCy model {name} could not be loaded: {error}") from error
