"""The reported conditions of a query's reactions, as a table."""

from collections.abc import Iterator

from biotext.annotation import Role
from corpus.export.table import line_of
from search.compounds.hits import CompoundHit
from search.compounds.results import CompoundResults
from search.compounds.schemes import Scheme

COLUMNS = """
    reactants products catalysts_and_reagents solvent temperature time yield reaction_type
    highest_yield_percent reactant_smiles product_smiles sentence
    title year pmid doi source_id retracted
""".split()


def rows_of(results: CompoundResults, at_once: int = 200) -> Iterator[tuple[CompoundHit, Scheme]]:
    for hit, number in results.reactions(at_once):
        yield from ((hit, scheme) for scheme in hit.schemes[number - 1 : number])


def as_csv(results: CompoundResults) -> Iterator[str]:
    # With a byte order mark, Excel reads UTF-8.
    yield "\ufeff" + ",".join(COLUMNS) + "\r\n"
    for hit, scheme in rows_of(results):
        sides = (scheme.parts[role] for role in (Role.REACTANT, Role.PRODUCT))
        yield line_of(
            [
                *("; ".join(scheme.texts(role)) for role in Role),
                "" if scheme.top_yield is None else f"{scheme.top_yield:g}",
                *("; ".join(each.smiles for each in side if each.smiles) for side in sides),
                scheme.sentence,
                *(getattr(hit.paper.citation, name) for name in COLUMNS[-6:]),
            ]
        )
