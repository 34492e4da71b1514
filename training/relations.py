"""Fits the relation model on the annotator's own mentions.

BC5CDR is all about side effects, and alone would teach that any drug causes any disease beside it.
So ordinary abstracts are added, labelled by a few plain phrasings.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional as F

from biotext.annotation import Annotation, Mention
from biotext.lexicon import Lexicon
from biotext.pieces import split
from biotext.relations import KINDS, MODEL_FILE
from biotext.relations.pairs import Pair, pairs_in
from training.corpora import Document

NONE = "none"
DRUG_AND_DISEASE = ("Chemical", "Disease")
BIORED_KINDS = {
    DRUG_AND_DISEASE: {"Positive_Correlation": "causes", "Negative_Correlation": "treats"},
    ("Chemical", "Gene"): {
        "Positive_Correlation": "increases",
        "Negative_Correlation": "decreases",
    },
}
OTHER_BIORED_KINDS = {
    DRUG_AND_DISEASE: {"causes", "treats", NONE},
    ("Gene", "Disease"): {"associated_with"},
    ("Chemical", "Gene"): {"interacts_with"},
}
# Over the stems between the two, as `Sentence.statement` gives them.
TREATING = r"(treatm|therap|manage|preven|prophy|relief)"
PHRASINGS = {
    "treats": re.compile(
        rf"CD=((is|was|are|were|as) (an? )?)?(\w+ )?((for|in) (the )?(\w+ )?{TREATING} of( \w+)?"
        rf"|{TREATING} (for|of)( \w+)?|effect (for|agains)( \w+)?|to (treat|preven)( \w+)?"
        r"|(amelio|allevi|attenu|reliev|preven|improv|reduce|treats)(ed)?( \w+)?"
        r"|protec(ed)? (agains|from)( \w+)?|reduce(ed)? the (risk|incide) of)"
        r"|DC=(\w+ ){0,2}(treate(ed)?|treatm) with( \w+)?"
    ),
    "causes": re.compile(
        r"CD=(- induceed|(can |may )?(caused|causes|cause|induce|induceed))( \w+)?"
        r"|DC=(\w+ )?(induceed|caused|provoked) by"
    ),
}
HARM = re.compile(r"\b(advers|side|toxic|induce|cause|risk|associ|incide|freque|common)")
HELP = re.compile(
    r"^(?!far|has|near|alone).*\b(treat|therap|preven|prophy|protec|effica|benefi|amelio)"
)
WEAK_WEIGHT = 0.25
LEAST_USES = 2
PENALTY = 4.0


class Example(NamedTuple):
    pair: Pair
    # The labels that may be right.
    allowed: set[str]
    weight: float


def pairs_of(document: Document, annotation: Annotation, lexicon: Lexicon) -> list[Pair]:
    return pairs_in(split(document.text), annotation.sentences, annotation.mentions, lexicon)


def labelled(document: Document, annotation: Annotation, lexicon: Lexicon) -> Iterator[Example]:
    theirs = defaultdict(set)
    at = {label[:2]: re.split("[|,]", label.concept) for label in document.labels}
    for mention in annotation.mentions:
        theirs[mention.concept].update(at.get((mention.start, mention.end), ()))
    stated = {frozenset(ids): kind for kind, *ids in document.relations}
    for pair in pairs_of(document, annotation, lexicon):
        both = (frozenset((a, b)) for a in theirs[pair.subject] for b in theirs[pair.object])
        kind = next(filter(None, map(stated.get, both)), None)
        if document.corpus == "bc5cdr":
            if pair.types == DRUG_AND_DISEASE:
                yield Example(pair, {"causes"} if kind else {NONE, "treats"}, 1.0)
        elif kind:
            ours = BIORED_KINDS.get(pair.types, {}).get(kind)
            is_said = any(ours in each.kinds for each in pair.statements)
            yield Example(pair, {ours} if ours and is_said else OTHER_BIORED_KINDS[pair.types], 1.0)
        else:
            yield Example(pair, {NONE}, 1.0)


def as_labelled(document: Document, annotation: Annotation) -> Annotation:
    """With BC5CDR's own mentions, which give the pairs that the annotator misses."""
    mentions = [
        Mention(start, end, kind, "" if ids == "-1" else f"MESH:{ids.partition('|')[0]}")
        for start, end, kind, ids in document.labels
    ]
    mentions.sort(key=lambda each: (each.start, -each.end))
    return Annotation(mentions, sentences=annotation.sentences)


def from_corpora(document: Document, annotation: Annotation, lexicon: Lexicon) -> Iterator[Example]:
    if document.corpus != "bc5cdr":
        yield from labelled(document, annotation, lexicon)
        return
    for each in (annotation, as_labelled(document, annotation)):
        yield from (example._replace(weight=0.6) for example in labelled(document, each, lexicon))


def weakly_labelled(pairs: list[Pair]) -> Iterator[Example]:
    """Without a word of harm or of help, a drug is taken not to cause or not to treat."""
    pairs = [pair for pair in pairs if pair.types == DRUG_AND_DISEASE]
    phrased = [
        {
            kind
            for kind, phrasing in PHRASINGS.items()
            for statement in pair.statements
            if any(map(phrasing.fullmatch, statement.features))
        }
        for pair in pairs
    ]
    tally = Counter(
        (kind, pair.subject, pair.object)
        for pair, kinds in zip(pairs, phrased, strict=True)
        for kind in kinds
    )
    used: Counter[tuple[str, str, bool]] = Counter()
    for pair, kinds in zip(pairs, phrased, strict=True):
        # A few much-studied pairs must not outweigh the rest.
        used[key := (pair.subject, pair.object, bool(kinds))] += 1
        treats, causes = (tally[kind, pair.subject, pair.object] for kind in PHRASINGS)
        if used[key] <= 10 and len(kinds) == 1:
            yield Example(pair, kinds, WEAK_WEIGHT)
        elif used[key] <= 10 and not kinds and treats > 3 * causes:
            yield Example(pair, {NONE, "treats"}, WEAK_WEIGHT)
        elif used[key] <= 3 and not kinds and not causes and not has_word(pair, HARM):
            allowed = {NONE, "treats"} if has_word(pair, HELP) else {NONE}
            yield Example(pair, allowed, WEAK_WEIGHT / 2)


def has_word(pair: Pair, words: re.Pattern[str]) -> bool:
    return any(words.search(feature) for each in pair.statements for feature in each.features)


def write_relations(examples: list[Example], folder: Path) -> None:
    examples = [
        each
        for each in examples
        if each.allowed & {NONE}.union(*(statement.kinds for statement in each.pair.statements))
    ]
    statements = [(n, s) for n, each in enumerate(examples) for s in each.pair.statements]
    lists = [each.pair.features for each in examples] + [each.features for _, each in statements]
    uses = Counter(feature for features in lists for feature in features)
    rows = {
        name: row for row, name in enumerate(sorted(k for k in uses if uses[k] >= LEAST_USES), 1)
    }
    numbers = torch.tensor([rows.get(feature, 0) for features in lists for feature in features])
    starts = torch.tensor(np.cumsum([0, *map(len, lists[:-1])]))
    owners = torch.tensor([[number] * len(KINDS) for number, _ in statements])
    unsaid = torch.tensor([[kind not in each.kinds for kind in KINDS] for _, each in statements])
    wrong = torch.tensor(
        [[kind not in each.allowed for kind in (*KINDS, NONE)] for each in examples]
    )
    importance = torch.tensor([each.weight for each in examples])

    weights = torch.zeros(len(rows) + 1, len(KINDS), requires_grad=True)
    optimiser = torch.optim.Adam([weights], 0.03)
    for _ in range(200):
        scores = F.embedding_bag(numbers, weights, starts, mode="sum", padding_idx=0)
        standing, said = scores[: len(examples)], scores[len(examples) :].masked_fill(unsaid, -1e4)
        best = torch.zeros_like(standing).scatter_reduce(
            0, owners, said, "amax", include_self=False
        )
        chances = F.pad(standing + best, (0, 1)).log_softmax(dim=1)
        right = chances.masked_fill(wrong, -1e4).logsumexp(dim=1)
        optimiser.zero_grad()
        (PENALTY * weights.square().sum() - importance @ right).backward()
        optimiser.step()
    np.savez_compressed(
        folder / MODEL_FILE,
        features=np.frombuffer("\n".join(rows).encode(), np.uint8),
        weights=weights.detach().half().numpy(),
    )
