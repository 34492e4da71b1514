"""HPO terms in text, found from the ontology and term vectors, with no labelled training data."""

from biotext.phenotypes.finder import Phenotypes
from biotext.phenotypes.writer import write_phenotypes

__all__ = ["Phenotypes", "write_phenotypes"]
