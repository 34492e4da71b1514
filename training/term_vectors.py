"""Term vectors for phenotypes: MiniLM's word vectors, tuned on HPO's synonyms and definitions.

No labelled text is used. The abstracts only say which words are worth a vector.
"""

import random
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from benchmarks import harness
from biotext.phenotypes.english import may_stand_for
from biotext.phenotypes.substitutes import MinimalPairs
from biotext.phenotypes.vectors import TermVectors, save_vectors, unit
from biotext.phenotypes.wordings import Source, analyse, worded, wordings
from biotext.vocabularies.entry import Entry
from biotext.vocabularies.hpo import read_hpo
from biotext.words import WORD

DIMENSIONS = 160
LEAST_PAPERS = 3
STEPS = 1200
RUN = 16
RUNS_IN_BATCH = 24
SHARPNESS = 12

Phrase = list[int]


def words_to_keep(data: Path, entries: list[Entry], everyday: list[str]) -> list[str]:
    papers = harness.screening_abstracts(data)
    for name in ("nfcorpus", "scifact"):
        papers += harness.read_jsonl(data / f"retrieval/{name}/corpus.jsonl.gz")
    counts = Counter(w for p in papers for w in set(WORD.findall(f"{p['title']} {p['text']}")))
    words = {word for word, count in counts.items() if count >= LEAST_PAPERS}.union(everyday)
    words = {word for word in words if word.isalpha() and word.islower() and word.isascii()}
    for entry in entries:
        texts = [entry.name, *entry.terms, *entry.aliases, entry.definition]
        words.update(WORD.findall(" ".join(texts).lower()))
    return sorted(words)


def teacher_vectors(data: Path, entries: list[Entry]) -> dict[str, np.ndarray]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(harness.MINILM, device="cpu")
    words = words_to_keep(data, entries, list(model.tokenizer.get_vocab()))
    return dict(zip(words, model.encode(words, batch_size=512), strict=True))


def by_root(word_vectors: dict[str, np.ndarray]) -> TermVectors:
    """On their principal axes, without what all words have in common."""
    forms = defaultdict(list)
    for word, vector in word_vectors.items():
        if analysed := analyse(word):
            forms[analysed[1]].append(vector)
    roots = sorted(forms)
    vectors = unit(np.array([np.mean(forms[root], axis=0) for root in roots]))
    vectors -= vectors.mean(axis=0)
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    return TermVectors(roots, unit(vectors @ axes[:, ::-1]))


def synonym_sets(entries: list[Entry], rows: dict[str, int]) -> list[list[Phrase]]:
    """Siblings are side by side, since they are the hardest to tell apart."""
    names = defaultdict(list)
    for wording in wordings(entries):
        if wording.source <= Source.ALIAS:
            names[wording.concept].append(wording.roots)
    sets = []
    for entry in sorted(entries, key=lambda entry: (entry.parents, entry.id)):
        if entry.id in names:
            defined = worded(entry.id, Source.DEFINITION, entry.definition.split(". ")[0]).roots
            phrases = [
                [rows[w] for w in roots if w in rows] for roots in [*names[entry.id], defined]
            ]
            sets.append([phrase for phrase in phrases if phrase])
    return [phrases for phrases in sets if len(phrases) > 1]


def word_pairs(entries: list[Entry], table: TermVectors) -> tuple[torch.Tensor, torch.Tensor]:
    """Words that keep a concept, and words that the teacher confuses though they change it."""
    pairs = MinimalPairs(wordings(entries))
    rows = {root: row for row, root in enumerate(table.roots)}
    same = [
        (rows[one], rows[other])
        for (one, other), support in pairs.synonyms.items()
        if one in rows
        and other in rows
        and support > max(1, 3 * pairs.contrast(one, other))
        and may_stand_for(one, other)
        and table.vectors[rows[one]] @ table.vectors[rows[other]] > 0.2
    ]
    named = sorted(pairs.contexts.keys() & rows.keys())
    vectors = table.vectors[[rows[root] for root in named]]
    different = [
        (rows[named[one]], rows[named[other]])
        for one, other in np.argwhere(np.triu(vectors @ vectors.T > 0.35, 1))
        if pairs.contrast(named[one], named[other]) > 2 * pairs.support(named[one], named[other])
    ]
    return torch.tensor(same), torch.tensor(different)


class Student(torch.nn.Module):
    """A map that all roots share, so that those outside HPO learn too, and a shift for each."""

    def __init__(self, teacher: np.ndarray) -> None:
        super().__init__()
        self.teacher = torch.from_numpy(teacher)
        self.projection = torch.nn.Parameter(torch.eye(teacher.shape[1], DIMENSIONS))
        self.shifts = torch.nn.Embedding.from_pretrained(
            torch.zeros(len(teacher), DIMENSIONS), freeze=False, sparse=True
        )

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        distinct, places = rows.unique(return_inverse=True)
        vectors = self.teacher[distinct] @ self.projection + self.shifts(distinct)
        return functional.embedding(places, vectors)

    def phrases(self, phrases: list[Phrase]) -> torch.Tensor:
        vectors = self(torch.tensor([row for phrase in phrases for row in phrase]))
        starts = torch.tensor([0, *accumulate(map(len, phrases[:-1]))])
        sums = functional.embedding_bag(torch.arange(len(vectors)), vectors, starts, mode="sum")
        return functional.normalize(sums)

    def cosines(self, pairs: torch.Tensor, count: int) -> torch.Tensor:
        vectors = self(pairs[torch.randint(len(pairs), (count,))])
        return functional.cosine_similarity(vectors[:, 0], vectors[:, 1])


def tuned(table: TermVectors, entries: list[Entry]) -> TermVectors:
    torch.manual_seed(0)
    chance = random.Random(0)
    sets = synonym_sets(entries, {root: row for row, root in enumerate(table.roots)})
    same, different = word_pairs(entries, table)
    student = Student(table.vectors)
    optimisers = [
        torch.optim.Adam([student.projection], lr=5e-4),
        torch.optim.SparseAdam(student.shifts.parameters(), lr=1.5e-3),
    ]
    for _ in range(STEPS):
        starts = chance.sample(range(0, len(sets), RUN), RUNS_IN_BATCH)
        batch = [chance.sample(each, 2) for start in starts for each in sets[start : start + RUN]]
        vectors = student.phrases([phrase for pair in batch for phrase in pair])
        logits = SHARPNESS * vectors[0::2] @ vectors[1::2].T
        loss = (
            functional.cross_entropy(logits, torch.arange(len(batch)))
            + functional.relu(0.9 - student.cosines(same, 128)).mean()
            + functional.relu(student.cosines(different, 256) - 0.3).mean()
        )
        student.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
    return TermVectors(table.roots, student(torch.arange(len(table.roots))).detach().numpy())


def build(data: Path, target: Path) -> None:
    """Write the vectors to the file `target`."""
    entries = list(read_hpo(data / "vocab/hp.obo.gz"))
    save_vectors(tuned(by_root(teacher_vectors(data, entries)), entries), target)
