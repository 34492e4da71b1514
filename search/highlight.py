"""A paper's text as HTML, with entities coloured and a query's words marked."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from biotext.annotation import TOPIC
from biotext.words import WORD, word_stems
from corpus.models import Concept
from corpus.papers import FullPaper
from search.index import Snapshot
from search.query import ParsedQuery

PASSAGE_LENGTH = 320
SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\bvs\.)(?<!\bal\.)\s+(?=[A-Z(\[])|\n")
LABELS = {
    "Disease": "Disease",
    "Chemical": "Chemical",
    "Gene": "Gene or protein",
    "Species": "Species",
    "Anatomy": "Anatomy",
    "CellLine": "Cell line",
}

Span = tuple[int, int]


def concept_names(papers: Iterable[FullPaper]) -> dict[str, str]:
    ids = {m.concept for paper in papers if paper.annotation for m in paper.annotation.mentions}
    return dict(Concept.objects.filter(pk__in=ids).values_list("id", "name"))


def legend(texts: Iterable["Highlighted"]) -> dict[str, str]:
    present = {entity.type for text in texts for entity in text.entities}
    return {kind: label for kind, label in LABELS.items() if kind in present}


class Highlighted:
    def __init__(self, paper: FullPaper, query: ParsedQuery, names: Mapping[str, str]) -> None:
        self.citation = paper.citation
        self.text = paper.citation.text
        self.abstract_start = len(paper.citation.title) + 1
        self.names = names
        mentions = paper.annotation.mentions if paper.annotation else []
        self.entities = [mention for mention in mentions if mention.type != TOPIC]
        # What each marked span matches: a stem, or a concept that the query names otherwise.
        self.marks: dict[Span, str] = {}
        for word in WORD.finditer(self.text) if query.stems else ():
            for stem in query.stems.intersection(word_stems(word[0])):
                self.marks[word.span()] = stem
        for mention in mentions:
            if mention.concept in query.concepts and not self.marks_in(mention.start, mention.end):
                self.marks[mention.start, mention.end] = mention.concept

    def marks_in(self, start: int, end: int) -> list[Span]:
        return sorted(span for span in self.marks if span[0] < end and span[1] > start)

    def marked(self, start: int, end: int) -> str:
        pieces = []
        for first, last in self.marks_in(start, end):
            first, last = max(first, start), min(last, end)
            pieces += [
                escape(self.text[start:first]),
                f"<mark>{escape(self.text[first:last])}</mark>",
            ]
            start = last
        return "".join([*pieces, escape(self.text[start:end])])

    def html(self, start: int, end: int) -> SafeString:
        pieces = []
        for entity in self.entities:
            if start <= entity.start and entity.end <= end:
                name = self.names.get(entity.concept, entity.concept)
                opening = format_html(
                    '<span class="entity {}" title="{}: {}">',
                    entity.type.lower(),
                    LABELS.get(entity.type, entity.type),
                    name,
                )
                inside = self.marked(entity.start, entity.end)
                pieces += [self.marked(start, entity.start), opening, inside, "</span>"]
                start = entity.end
        return mark_safe("".join([*pieces, self.marked(start, end)]))

    @property
    def title(self) -> SafeString:
        return self.html(0, len(self.citation.title))

    @property
    def paragraphs(self) -> Iterator[tuple[str, SafeString]]:
        """The abstract's parts, each with its label if it has one."""
        labels = {section.start: section.label for section in self.citation.sections}
        for line in re.finditer(r".+", self.citation.abstract):
            label = labels.get(line.start(), "")
            start = self.abstract_start + line.start() + (len(label) + 1 if label else 0)
            yield label, self.html(start, self.abstract_start + line.end())

    def sentences(self) -> list[Span]:
        breaks = [each.end() for each in SENTENCE_BREAK.finditer(self.text, self.abstract_start)]
        return list(pairwise([self.abstract_start, *breaks, len(self.text)]))

    def passage(self, index: Snapshot) -> SafeString:
        """The run of sentences that covers most of the query, rare words counting most."""
        sentences = self.sentences()

        def coverage(span: Span) -> float:
            matched = {self.marks[mark] for mark in self.marks_in(*span)}
            return sum(1.0 if ":" in each else index.words.idf(each) for each in matched)

        runs = [run_from(sentences[first:]) for first in range(len(sentences))]
        best = max(range(len(runs)), key=lambda n: (coverage(runs[n]), coverage(sentences[n])))
        start, end = runs[best]
        if end - start > 1.5 * PASSAGE_LENGTH:
            first_mark = next(iter(self.marks_in(start, end)), (start, start))[0]
            start = max(start, self.text.rfind(" ", start, max(start, first_mark - 80)) + 1)
            if end - start > PASSAGE_LENGTH:
                end = start + len(self.text[start : start + PASSAGE_LENGTH].rsplit(" ", 1)[0])
        before = "… " if start > self.abstract_start else ""
        after = " …" if end < len(self.text) else ""
        return format_html("{}{}{}", before, self.html(start, end), after)


def run_from(sentences: Sequence[Span]) -> Span:
    """The first sentence, and as many more as fit."""
    start, end = sentences[0]
    for _, further in sentences[1:]:
        if further - start > PASSAGE_LENGTH and end - start > PASSAGE_LENGTH / 4:
            break
        end = further
    return start, end
