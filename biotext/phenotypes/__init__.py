"""HPO terms in text, found from the ontology and term vectors, with no labelled training data."""

from biotext.phenotypes.finder import Phenotypes
from biotext.phenotypes.index import FORMAT
from biotext.phenotypes.writer import write_phenotypes

__all__ = ["FORMAT", "Phenotypes", "write_phenotypes"]
