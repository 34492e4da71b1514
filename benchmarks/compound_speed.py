"""Compound queries at 100,000 papers, on a warm server, each asked for the first time."""

import json
import os
import random
import time
from collections.abc import Iterator
from pathlib import Path

import django
import requests
from rdkit import Chem

from benchmarks import harness
from benchmarks.harness import Library
from benchmarks.import_speed import make_file
from benchmarks.latency import OPEN_TO_ALL
from benchmarks.search_speed import compare
from biotext.annotation import Role
from biotext.chemistry import catalogue
from biotext.chemistry.groups import open_groups
from biotext.chemistry.name_reactions import open_name_reactions
from biotext.chemistry.reagents import reagents

ORDINARY, CHEMICAL = 90_000, 10_000
REQUESTS = 60


def listed() -> list[tuple[str, str]]:
    return [(c[8], c[4]) for c in catalogue.lines() if len(c[8]) < 50 and "." not in c[4]]


def made_up_chemistry() -> Iterator[dict[str, str]]:
    """The real abstracts repeat, and would have far fewer structures than 100,000 papers do."""
    chance, names = random.Random(0), [name for name, _ in listed()]
    solvents, catalysts = (
        sorted({each.names[0] for each in reagents().values() if each.role is role})
        for role in (Role.SOLVENT, Role.CATALYST)
    )
    for number in range(CHEMICAL):
        first, second, product = chance.sample(names, 3)
        text = (
            f"The reaction of {first} with {second} in the presence of {chance.choice(catalysts)} "
            f"in {chance.choice(solvents)} at {chance.randint(20, 120)} °C afforded {product} in "
            f"{chance.randint(5, 99)}% yield."
        )
        yield {"_id": f"made-{number}", "title": f"A synthesis of {product}", "text": text}


def build(work: Path, data: Path) -> Library:
    library = Library(work, data, "chemistry")
    ordinary = make_file(data, work / f"{ORDINARY}.xml.gz", ORDINARY)
    chemical = harness.write_jsonl(work / "chemical.jsonl", made_up_chemistry())
    library.run("import", ordinary, chemical, "--until", "annotated")
    return library


def fragments(chance: random.Random, smiles: list[str]) -> Iterator[str]:
    """What lies within one to three bonds of an atom of a real compound."""
    while True:
        if molecule := Chem.MolFromSmiles(chance.choice(smiles)):
            atom = chance.randrange(molecule.GetNumAtoms())
            if bonds := Chem.FindAtomEnvironmentOfRadiusN(molecule, chance.randint(1, 3), atom):
                yield Chem.MolToSmarts(Chem.PathToSubmol(molecule, bonds))


def measure(library: Library, url: str, seed: int) -> None:
    os.environ.update(library.env, DJANGO_SETTINGS_MODULE="litrec.settings")
    django.setup()
    from rdkit.Chem import rdSubstructLibrary as peer

    from search import index
    from search.compounds.holdings import holdings_of

    names, session, chance = (
        holdings_of(index.current()).names,
        requests.Session(),
        random.Random(seed),
    )
    structures = peer.SubstructLibrary(peer.CachedMolHolder(), peer.PatternHolder())
    for row in names.structures.tolist():
        structures.AddMol(Chem.Mol(names.rows[row].molecule))
    print(f"{len(names.rows):,} names, {len(structures):,} structures")

    def page(text: str, path: str = "/compounds/") -> None:
        response = session.get(url + path, params={"q": text})
        assert response.status_code in (200, 400), text

    def bare_search(text: str) -> None:
        structures.GetMatches(Chem.MolFromSmarts(text), maxResults=-1)

    start = time.perf_counter()
    page("thiourea")
    print(f"the first query takes {time.perf_counter() - start:.1f} s")
    page("substructure: CC"), page("zeatin + sulfoximine")
    compounds = chance.sample(listed(), 5 * REQUESTS)
    called, smiles = [name for name, _ in compounds], [each for _, each in compounds]
    groups = [group.name for group in open_groups()]
    patterns = fragments(chance, smiles)
    drugs = [names.rows[row].name.in_full for row in names.structures[:300].tolist()]
    compare("substructure", [next(patterns) for _ in range(REQUESTS)], page, RDKit=bare_search)
    compare("groups", chance.sample(groups, REQUESTS), page)
    compare("two groups", [" + ".join(chance.sample(groups, 2)) for _ in range(REQUESTS)], page)
    compare("names", called[:REQUESTS] + chance.sample(drugs, REQUESTS), page)
    compare("SMILES", smiles[-REQUESTS:], page)
    compare("similarity", [f"similar: {each}" for each in smiles[REQUESTS : 2 * REQUESTS]], page)
    compare(
        "arrows", ["{} + {} >> {}".format(*chance.sample(groups, 3)) for _ in range(REQUESTS)], page
    )
    compare(
        "name reactions", [each.name for each in open_name_reactions(None).by_id.values()], page
    )
    compare("misspelt", [f"{name[:5]}q{name[5:]}" for name in called[-REQUESTS:]], page)
    compare("compound pages", chance.sample(drugs, REQUESTS), lambda text: page(text, "/compound/"))
    compare("API", chance.sample(groups, REQUESTS), lambda text: page(text, "/api/v1/compounds"))
    runs = [library.run("compounds", "aryl bromide + boronic acid", "--json") for _ in range(5)]
    assert "total" in json.loads(runs[0].output)
    harness.report_times("command", (run.seconds for run in runs))


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--reuse", action="store_true", help="the library of an earlier run")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    work, data = options.work, options.data
    library = Library(work, data, "chemistry", reuse=True) if options.reuse else build(work, data)
    library.python(OPEN_TO_ALL)
    with library.serving("--no-workers") as url:
        measure(library, url, options.seed)


if __name__ == "__main__":
    main()
