"""A sentence as the patterns read it. The learned model takes their reading as a hint."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import attrgetter

from biotext.annotation import Mention
from biotext.chemistry.reactions import features
from biotext.chemistry.reactions.phrases import Span, phrases_of, present_and_absent
from biotext.chemistry.reactions.steps import steps_of
from biotext.chemistry.reactions.tokens import Token, tokenize
from biotext.chemistry.reactions.word_kinds import LABELS, word_of


class Sentence:
    def __init__(self, text: str, span: Span, mentions: list[Mention], is_synthetic: bool) -> None:
        """The mentions are of chemicals, enzymes and name reactions, and do not overlap."""
        self.text, self.span, self.mentions = text, span, mentions
        phrases = phrases_of(text, *span, mentions, is_synthetic)
        self.phrases, self.absent = present_and_absent(phrases)
        self.steps = [step for step in steps_of(text, self.phrases, is_synthetic) if step.phrases]

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text, *self.span)

    def touched(self, span: Span) -> range:
        first = bisect_right(self.tokens, span[0], key=attrgetter("end"))
        return range(first, bisect_left(self.tokens, span[1], key=attrgetter("start")))

    def column(self, labelled: list[tuple[Span, str]], with_borders: bool = False) -> list[str]:
        """The label of each token."""
        labels = [""] * len(self.tokens)
        for span, label in labelled:
            for place in (places := self.touched(span)):
                border = "(" * (place == places[0]) + ")" * (place == places[-1])
                labels[place] = label + border * with_borders
        return labels

    @cached_property
    def pattern_roles(self) -> list[tuple[Span, str]]:
        return [(span, role.value) for step in self.steps for span, role in step.roles.items()]

    @cached_property
    def word_features(self) -> list[list[str]]:
        kinds = [word_of(token.word).kind for token in self.tokens]
        named = self.column([((m.start, m.end), m.type) for m in self.mentions], with_borders=True)
        phrases = self.column([(span, each.kind) for each in self.phrases for span in each.spans])
        borders = self.column(self.pattern_roles, with_borders=True)
        roles = self.column(self.pattern_roles)
        # What an index past either end finds.
        for column in (kinds, named, roles):
            column += ["|", "|"]
        rows = features.word_features(self.tokens)
        for place, row in enumerate(rows):
            is_numbered = kinds[place + 1 + (kinds[place + 1] == "(")] in LABELS
            role_before = roles[place - 1 - (kinds[place - 1] == "(")]
            row += [
                f"m={named[place]}",
                f"-m={named[place - 1]}/{named[place]}",
                f"+m={named[place]}/{named[place + 1]}",
                f"mn={named[place]}/{is_numbered}",
                f"phrase={phrases[place]}",
                f"role={roles[place]}",
                f"rolen={borders[place]}/{is_numbered}",
                f"rolek={roles[place]}/{kinds[place]}",
                f"-role={role_before}/{kinds[place] in LABELS}",
                f"+role={roles[place]}/{roles[place + 1]}",
            ]
        return rows

    def with_standing(self, standings: list[str]) -> list[list[str]]:
        roles = self.column(self.pattern_roles)
        return [
            [*row, f"step={standing}", f"step={standing}/{role}"]
            for row, standing, role in zip(self.word_features, standings, roles, strict=True)
        ]

    def product_features(self) -> list[list[str]]:
        verdicts = [(step.extent(), f"{step.is_found} {step.is_denied()}") for step in self.steps]
        return self.with_standing(self.column(verdicts))

    def role_features(self, product: range) -> list[list[str]]:
        steps = self.column([(step.extent(), str(n)) for n, step in enumerate(self.steps)])
        rows = self.with_standing([str(step == steps[product.start]) for step in steps])
        return features.role_features(self.tokens, rows, product, self.column(self.pattern_roles))
