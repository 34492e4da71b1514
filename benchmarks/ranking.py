"""nDCG@10 of `litrec search` and `litrec similar`, beside BM25 and MiniLM as they come."""

import csv
import gzip
import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import bm25s
import numpy as np
import Stemmer

from benchmarks import harness
from benchmarks.harness import Library, Paper

Judgements = dict[str, dict[str, int]]
Rankings = dict[str, list[str]]

DISCOUNTS = 1 / np.log2(np.arange(2, 12))
CROSS_ENCODER, CROSS_WEIGHT = "cross-encoder/ms-marco-MiniLM-L6-v2", 0.04
RERANKED, RERANKED_QUERIES = 15, 330
ENCODE_A_RANDOM_HALF = """
import django, random
django.setup()
from corpus import stages
from corpus.models import Stage
from ingest import pipeline
ids = sorted(stages.pending(Stage.ENCODED).values_list("pk", flat=True))
pipeline.encode(random.Random(0).sample(ids, len(ids) // 2), stages.active(Stage.ENCODED))
"""


def ndcg(rankings: Rankings, judgements: Judgements) -> float:
    def gain(grades: list[int]) -> float:
        return float(np.dot(grades[:10], DISCOUNTS[: len(grades)]))

    return float(
        np.mean(
            [
                gain([grades.get(paper, 0) for paper in rankings.get(query, [])])
                / gain(sorted(grades.values(), reverse=True))
                for query, grades in judgements.items()
            ]
        )
    )


def report(name: str, rankings: Rankings, judgements: Judgements) -> None:
    print(f"{name:58} {ndcg(rankings, judgements):.4f}", flush=True)


def stock_rankings(
    papers: list[Paper], queries: dict[str, str], is_similar: bool = False
) -> dict[str, Rankings]:
    from sentence_transformers import SentenceTransformer

    texts = [f"{paper['title']} {paper['text']}" for paper in papers]
    ids = [paper["_id"] for paper in papers]
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(texts, **options), show_progress=False)
    asked = bm25s.tokenize(list(queries.values()), **options)
    by_words = index.retrieve(asked, k=11, show_progress=False).documents
    model = SentenceTransformer(harness.MINILM)
    vectors = model.encode(texts)
    if is_similar:
        questions = vectors[[ids.index(query) for query in queries]]
    else:
        questions = model.encode(list(queries.values()))
    by_vectors = np.argsort(-questions @ vectors.T)[:, :11]
    return {
        name: {
            query: [ids[row] for row in rows if not (is_similar and ids[row] == query)]
            for query, rows in zip(queries, top, strict=True)
        }
        for name, top in (("BM25 (bm25s)", by_words), ("MiniLM", by_vectors))
    }


def questions(folder: Path, split: str) -> tuple[dict[str, str], Judgements]:
    judgements: Judgements = defaultdict(dict)
    with gzip.open(folder / "qrels" / f"{split}.tsv.gz", "rt") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            judgements[row["query-id"]][row["corpus-id"]] = int(row["score"])
    texts = {row["_id"]: row["text"] for row in harness.read_jsonl(folder / "queries.jsonl.gz")}
    return {query: texts[query] for query in judgements}, judgements


def scored_results(library: Library, queries: dict[str, str], limit: int) -> dict[str, dict]:
    rows = ({"_id": query, "text": text} for query, text in queries.items())
    path = harness.write_jsonl(library.folder / "queries.jsonl", rows)
    scored = defaultdict(dict)
    run = library.run("search", "--queries", path, "--corpus", "judged", "--limit", limit)
    for query, _, paper, _, score, _ in map(str.split, run.output.splitlines()):
        scored[query][paper] = float(score)
    return scored


def search(library: Library, queries: dict[str, str]) -> Rankings:
    return {query: list(scores) for query, scores in scored_results(library, queries, 10).items()}


def retrieval(work: Path, data: Path, name: str, split: str) -> None:
    corpus = data / "retrieval" / name / "corpus.jsonl.gz"
    queries, judgements = questions(corpus.parent, split)
    library = Library(work, data, name)
    library.run("import", corpus, "--corpus", "judged")
    report(f"{name}: litrec", search(library, queries), judgements)
    for peer, rankings in stock_rankings(harness.read_jsonl(corpus), queries).items():
        report(f"{name}: {peer}", rankings, judgements)


def rerank(work: Path, data: Path, name: str) -> None:
    """What a cross-encoder would add, on the dev split and the library that `retrieval` leaves."""
    from sentence_transformers import CrossEncoder

    folder = data / "retrieval" / name
    queries, judgements = questions(folder, "dev")
    queries = dict(list(queries.items())[:RERANKED_QUERIES])
    texts = {
        p["_id"]: f"{p['title']} {p['text']}"
        for p in harness.read_jsonl(folder / "corpus.jsonl.gz")
    }
    scored = scored_results(Library(work, data, name, reuse=True), queries, RERANKED)
    model = CrossEncoder(CROSS_ENCODER, max_length=320)
    start, gains = time.perf_counter(), defaultdict(list)
    for query, scores in scored.items():
        theirs = model.predict([(queries[query], texts[paper]) for paper in scores], batch_size=5)
        ours, judged = np.array(list(scores.values())), {query: judgements[query]}
        for way, new in {"alone": theirs, "blended": ours + CROSS_WEIGHT * theirs}.items():
            order = [list(scores)[place] for place in np.argsort(-new)]
            gains[way].append(ndcg({query: order}, judged) - ndcg({query: list(scores)}, judged))
    seconds = (time.perf_counter() - start) / len(scored)
    for way, each in gains.items():
        margin = 1.96 * np.std(each) / np.sqrt(len(each))
        print(f"{name}: cross-encoder {way} {np.mean(each):+.4f} ± {margin:.4f}, {seconds:.1f} s")


def alzheimer_papers(work: Path, data: Path) -> list[dict]:
    source = Library(work, data, "source")
    source.run("import", data / "pubmed" / "alzheimer", "--until", "stored")
    exported = map(json.loads, source.run("export").output.splitlines())
    return [paper for paper in exported if paper["abstract"]]


def cited_by_each(papers: list[dict]) -> Judgements:
    known = {paper["pmid"] for paper in papers}
    cited = {p["pmid"]: known.intersection(p["references"]) - {p["pmid"]} for p in papers}
    return {pmid: dict.fromkeys(each, 1) for pmid, each in cited.items() if len(each) >= 3}


def plain(paper: dict) -> Paper:
    return {"_id": paper["pmid"], "title": paper["title"], "text": paper["abstract"]}


def plain_library(work: Path, data: Path, full: list[dict], reuse: bool = False) -> Library:
    library = Library(work, data, "similar", reuse)
    library.run("import", harness.write_jsonl(library.folder / "papers.jsonl", map(plain, full)))
    return library


def similar(work: Path, data: Path) -> None:
    full = alzheimer_papers(work, data)
    papers, judgements = list(map(plain, full)), cited_by_each(full)
    held_out = {pmid: each for pmid, each in judgements.items() if int(pmid) % 2}

    def measure(library: Library, name: str) -> None:
        found = json.loads(library.run("similar", *judgements, "--limit", 10, "--json").output)
        ours = {pmid: [hit["source_id"] for hit in hits] for pmid, hits in found.items()}
        report(f"similar, {len(judgements):,} papers: {name}", ours, judgements)
        report(f"similar, odd PMIDs, not tuned on: {name}", ours, held_out)

    measure(plain_library(work, data, full), "litrec")
    indexed = Library(work, data, "similar-mesh")
    rows = (plain(p) | {"mesh": p["mesh"], "headings": p["headings"]} for p in full)
    indexed.run("import", harness.write_jsonl(indexed.folder / "papers.jsonl", rows))
    measure(indexed, "litrec with MeSH")
    for peer, rankings in stock_rankings(
        papers,
        {p["_id"]: f"{p['title']} {p['text']}" for p in papers if p["_id"] in judgements},
        is_similar=True,
    ).items():
        report(f"similar: {peer}", rankings, judgements)


def pooled(work: Path, data: Path, split: str) -> None:
    corpus = data / "retrieval" / "nfcorpus" / "corpus.jsonl.gz"
    queries, judgements = questions(corpus.parent, split)
    judged_titles = {paper["title"].lower().rstrip(".") for paper in harness.read_jsonl(corpus)}
    others = [
        *harness.read_jsonl(data / "retrieval" / "scifact" / "corpus.jsonl.gz"),
        *harness.screening_abstracts(data),
    ]
    others = [paper for paper in others if paper["title"].lower().rstrip(".") not in judged_titles]
    library = Library(work, data, "pooled")
    sample = harness.write_jsonl(
        library.folder / "others.jsonl", random.Random(0).sample(others, 20_000)
    )
    library.run("import", sample, "--corpus", "others")

    def measure() -> None:
        count = json.loads(library.run("status", "--json").output)["pooled"]
        name = f"nfcorpus among 20,000 others, {count:,} pooled: litrec"
        report(name, search(library, queries), judgements)

    library.run("import", corpus, "--corpus", "judged", "--until", "annotated")
    measure()
    env = library.env | {"DJANGO_SETTINGS_MODULE": "litrec.settings"}
    subprocess.run([sys.executable, "-c", ENCODE_A_RANDOM_HALF], env=env, check=True)
    measure()
    library.run("import", corpus, "--corpus", "judged")
    measure()


def main() -> None:
    parts = ["nfcorpus", "scifact", "similar", "pooled"]
    parser = harness.parser(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--only", choices=[*parts, "rerank"], action="append")
    options = parser.parse_args()
    for part in options.only or parts:
        if part == "similar":
            similar(options.work, options.data)
        elif part == "rerank":
            for name in ("nfcorpus", "scifact"):
                rerank(options.work, options.data, name)
        elif part == "pooled":
            pooled(options.work, options.data, options.split)
        else:
            retrieval(options.work, options.data, part, options.split)


if __name__ == "__main__":
    main()
