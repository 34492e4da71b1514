from corpus.citation import RETRACTED_TYPE, Citation


def marked_authors(citation: Citation) -> list[str]:
    """A comma at the end tells reference managers not to turn a name round."""
    groups = citation.group_authors
    return [name + "," * (name in groups or "," not in name) for name in citation.authors]


def types_of(citation: Citation) -> list[str]:
    """A retraction must travel with the paper, in formats that have no field for it."""
    types = citation.publication_types
    return types + [RETRACTED_TYPE] * (citation.retracted and RETRACTED_TYPE not in types)
