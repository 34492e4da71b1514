"""F1 of entities, links and relations on the test splits, through `litrec annotate`."""

from bisect import bisect_right
from collections import defaultdict
from itertools import product
from pathlib import Path

from benchmarks import harness
from biotext.sentences import sentence_starts
from training.corpora import LABELLED_TYPES, Document, Label, read_pubtator


def annotated(library: harness.Library, documents: list[Document]) -> list[Document]:
    """The documents with litrec's labels and relations, and MeSH ids as the corpora write them."""
    path = library.folder / "texts.pubtator"
    lines = (f"{d.pmid}|t|{d.title}\n{d.pmid}|a|{d.abstract}\n\n" for d in documents)
    path.write_text("".join(lines), encoding="utf-8")
    run = library.run("annotate", path, "--format", "pubtator")
    print(f"{documents[0].corpus}: {len(documents)} abstracts in {run.seconds:.1f} s")
    labels, relations = defaultdict(list), defaultdict(list)
    for line in run.output.replace("MESH:", "").split("\n"):
        match line.split("\t"):
            case [pmid, start, end, _, kind, concept]:
                labels[pmid].append(Label(int(start), int(end), kind, concept))
            case [pmid, kind, subject, target]:
                relations[pmid].append((kind, subject, target))
    return [d._replace(labels=labels[d.pmid], relations=relations[d.pmid]) for d in documents]


def report(name: str, gold: set, found: set) -> None:
    right = 100 * len(gold & found)
    print(
        f"  {name:28} precision {right / max(len(found), 1):.1f}  recall {right / len(gold):.1f}  "
        f"F1 {2 * right / (len(gold) + len(found)):.1f}",
        flush=True,
    )


def mentions(documents: list[Document], types: tuple[str, ...], fields: int = 3) -> set:
    return {(d.pmid, *each[:fields]) for d in documents for each in d.labels if each.type in types}


def side_effects(documents: list[Document]) -> set:
    return {(d.pmid, *ids) for d in documents for kind, *ids in d.relations if kind == "CID"}


def co_mentions(documents: list[Document], by_sentence: bool) -> set:
    pairs = set()
    for document in documents:
        starts = sentence_starts(document.text) if by_sentence else []
        chemicals, diseases = (
            [
                (bisect_right(starts, each.start), each.concept)
                for each in document.labels
                if each.type == kind and each.concept != "-1"
            ]
            for kind in ("Chemical", "Disease")
        )
        for (here, chemical), (there, disease) in product(chemicals, diseases):
            if here == there:
                pairs.add((document.pmid, chemical, disease))
    return pairs


def score(library: harness.Library, path: Path) -> None:
    gold = list(read_pubtator(path))
    found, types = annotated(library, gold), LABELLED_TYPES[path.parent.name]
    report("span and type", mentions(gold, types), mentions(found, types))
    for kind in types:
        report(f"  {kind}", mentions(gold, (kind,)), mentions(found, (kind,)))
    if path.parent.name == "bc5cdr":
        report("span, type and MeSH id", mentions(gold, types, 4), mentions(found, types, 4))
        report("chemical causes disease", side_effects(gold), side_effects(found))
        report("  co-mention in an abstract", side_effects(gold), co_mentions(found, False))
        report("  co-mention in a sentence", side_effects(gold), co_mentions(found, True))


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    library = harness.Library(options.work, options.data, "entities")
    for path in sorted(options.data.glob("entities/*/test.pubtator.gz")):
        score(library, path)


if __name__ == "__main__":
    main()
