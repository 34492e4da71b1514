"""Compound search beside BM25 on the same words, on model-labelled queries."""

import json
import os
from collections import defaultdict
from pathlib import Path

import bm25s
import django
import numpy as np
import Stemmer

from benchmarks import chemistry_sets, harness
from benchmarks.harness import Library

QUERIES = Path(__file__).with_name("compound_queries.jsonl")
SETS = {"passages": chemistry_sets.passages, "abstracts": chemistry_sets.abstracts}


def bm25_over(papers: list[harness.Paper]):
    def tokens(texts: list[str]):
        return bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False)

    index = bm25s.BM25()
    index.index(tokens([f"{p['title']} {p['text']}" for p in papers]), show_progress=False)

    def rank(text: str) -> list[str]:
        [rows], [scores] = index.retrieve(tokens([text]), k=20, show_progress=False)
        return [papers[row]["_id"] for row, score in zip(rows, scores, strict=True) if score > 0]

    return rank


def litrec_over(corpus: str, text: str) -> list[str]:
    from corpus.access import COMMAND_LINE, visible_to
    from corpus.errors import Refusal
    from search import index
    from search.compounds.results import Asked, CompoundResults
    from search.filters import Filters

    asked = Asked(text, Filters(visible_to(COMMAND_LINE).only([corpus])))
    try:
        hits = CompoundResults(index.catch_up(), asked).hits(20)
    except Refusal:
        return []
    return [hit.paper.citation.source_id for hit in hits]


def figures(ranked: list[str], relevant: set[str]) -> tuple[float, float]:
    """Recall at 20 and precision at 10."""
    return len(relevant & set(ranked)) / len(relevant), len(relevant & set(ranked[:10])) / 10


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--reuse", action="store_true", help="the library of an earlier run")
    parser.add_argument("--each", action="store_true", help="print each query's figures too")
    options = parser.parse_args()
    library = Library(options.work, options.data, "compounds", options.reuse)
    peers = {}
    for name, read in SETS.items():
        peers[name] = bm25_over(papers := read(options.data))
        path = harness.write_jsonl(library.folder / f"{name}.jsonl", papers)
        library.run("import", path, "--corpus", name, "--until", "annotated")
    os.environ.update(library.env, DJANGO_SETTINGS_MODULE="litrec.settings")
    django.setup()
    rows = defaultdict(list)
    for query in map(json.loads, QUERIES.read_text().splitlines()):
        if query["split"] == options.split:
            text, relevant = query["query"], set(query["relevant"])
            ours = figures(litrec_over(query["set"], text), relevant)
            theirs = figures(peers[query["set"]](text), relevant)
            rows[query["set"], query["kind"]].append((*ours, *theirs, min(1, 20 / len(relevant))))
            if options.each:
                print(f"  {text[:50]:50} {np.round([*ours, *theirs], 2)}")
    for (name, kind), some in rows.items():
        recall, precision, their_recall, their_precision, ceiling = np.mean(some, axis=0)
        print(
            f"{name:9} {kind:8} ({len(some)})  recall@20 {recall:.2f} of at most {ceiling:.2f}, "
            f"BM25 {their_recall:.2f}  precision@10 {precision:.2f}, BM25 {their_precision:.2f}"
        )


if __name__ == "__main__":
    main()
