"""Applying an admin's synonyms and blocks to what was found."""

from collections.abc import Iterator
from itertools import filterfalse

from biotext.annotation import Correction
from biotext.entities import Found
from biotext.lexicon import Concept, Lexicon
from biotext.names import extended, name_key
from biotext.tagger.reading import Reading


class Corrections:
    def __init__(self, corrections: tuple[Correction, ...], lexicon: Lexicon) -> None:
        self.blocks = {(name_key(each.name), each.concept) for each in corrections if each.is_block}
        self.synonyms: dict[str, tuple[Concept, bool]] = {
            name_key(each.name): (concept, each.name.isalpha() and each.name.isupper())
            for each in corrections
            if not each.is_block and (concept := lexicon.concept(each.concept))
        }
        self.prefixes = {key[:end] for key in self.synonyms for end in range(1, len(key) + 1)}

    def synonyms_in(self, reading: Reading) -> Iterator[Found]:
        """The longest, from left to right. One given in capitals counts only in capitals."""
        _, words, starts, ends = reading.pieces
        last = -1
        for first, word in enumerate(words):
            if first <= last or not word[0].isalnum():
                continue
            key, place, found = "", first, None
            while place < len(words) and words[place] not in "\n;":
                is_possessive = words[place] == "s" and words[place - 1] in "'’"
                if words[place][0].isalnum() and not is_possessive:
                    if (key := extended(key, words[place])) not in self.prefixes:
                        break
                    concept, in_capitals = self.synonyms.get(key, (None, False))
                    if concept and (word.isupper() or not in_capitals):
                        found, last = (
                            Found(starts[first], ends[place], concept.type, concept),
                            place,
                        )
                place += 1
            if found:
                yield found

    def apply(self, reading: Reading, found: list[Found]) -> list[Found]:
        if not self.synonyms and not self.blocks:
            return found
        text, _, starts, ends = reading.pieces
        added = list(self.synonyms_in(reading)) if self.synonyms else []
        long_forms = {
            (starts[use[0]], ends[use[1]]): (starts[first], ends[last])
            for _, (first, last), uses in reading.abbreviations
            for use in uses
        }
        # A short form that the text defines follows its long form, in both kinds of correction.
        meanings = {each[:2]: each for each in added}
        added = [each for each in added if each[:2] not in long_forms] + [
            meanings[long_form]._replace(start=start, end=end)
            for (start, end), long_form in long_forms.items()
            if long_form in meanings
        ]

        def is_replaced(old: Found) -> bool:
            return any(
                new.start <= old.start
                and old.end <= new.end
                and (old.type == "Phenotype") == (new.type == "Phenotype")
                for new in added
            )

        def is_blocked(each: Found) -> bool:
            keys = (
                name_key(text[start:end])
                for start, end in {each[:2], long_forms.get(each[:2], each[:2])}
            )
            concepts = ("", each.concept.id if each.concept else "")
            return any((key, concept) in self.blocks for key in keys for concept in concepts)

        kept = [each for each in found if not is_replaced(each)]
        # With a disease goes the phenotype of the same words.
        blocked = {each[:2] for each in kept if is_blocked(each)}
        return [
            *filterfalse(is_blocked, added),
            *(each for each in kept if each[:2] not in blocked),
        ]
