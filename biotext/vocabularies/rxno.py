"""Reading RXNO, the ontology of name reactions."""

from collections.abc import Iterator
from pathlib import Path

from biotext.annotation import REACTION
from biotext.errors import Unavailable
from biotext.files import text_of
from biotext.vocabularies.entry import Entry
from biotext.vocabularies.hpo import quoted


def read_rxno(path: Path) -> Iterator[Entry]:
    """With the plain processes that it takes from MOP, such as hydrolysis."""
    import obonet

    with text_of(path) as lines:
        terms = obonet.read_obo(lines)
    if not any(key.startswith("RXNO:") for key in terms):
        raise Unavailable(f"{path.name} is not RXNO: it has no reaction")
    for key, term in terms.nodes(data=True):
        name = term.get("name", "")
        if key.startswith(("RXNO:", "MOP:")) and name and not name.startswith("obsolete"):
            synonyms = map(quoted, term.get("synonym", []))
            classes = [each for each in term.get("intersection_of", []) if " " not in each]
            yield Entry(
                key,
                name,
                REACTION,
                [text for text, scope in synonyms if scope == "EXACT" and text],
                parents=[*term.get("is_a", []), *classes],
                definition=quoted(term.get("def", ""))[0],
            )
