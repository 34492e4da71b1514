"""Whether two records describe one paper, where no PMID says so."""

import hashlib
import re
import unicodedata
from enum import IntEnum
from functools import cached_property
from itertools import zip_longest

from rapidfuzz import fuzz

from corpus.citation import Citation

WORD = re.compile(r"[^\W_]+")
# What databases add to a title: "[Review] [81 refs]", "(Structured abstract)".
ADDITION = re.compile(
    r"(?<=[\w?!)\].])[. ]*(?:\[(?:erratum|comment|retraction|republished|published|corrected)\b.*"
    r"|(?<=[. ])\[[^\]]*\]?|\((?:structured|provisional|brief) \w+\)|\(retracted article\b.*)[. ]*$"
    r"|^retracted(?: article)?: ",
    re.I,
)
KINDS = {
    "erratum": re.compile(
        r"\b(erratum|errata|corrigendum|addendum)\b|^(\w+ )?correction\b|\(vol \d+, pg", re.I
    ),
    "reply": re.compile(
        r"\b(reply|replies|rebuttal|authors?'?s?'? response)\b|^(re|in response|response to)\b",
        re.I,
    ),
    "comment": re.compile(
        r"^(comment|commentary|letter|editorial)s?\b|\b(comment|commentary)\W*$", re.I
    ),
    "retraction": re.compile(r"^(retraction|notice of retraction|expression of concern)\b", re.I),
}
ORDINALS = {
    name: str(number)
    for names in (
        "i ii iii iv v vi vii viii ix x",
        "one two three four five six seven eight nine ten",
    )
    for number, name in enumerate(names.split(), 1)
}
JOURNAL_FILLERS = {"the", "of", "and", "for", "in", "on", "de", "la", "und", "fur", "et"}
WHOLE_RECORD = "title abstract authors journal year volume issue pages doi source_id".split()
SHORT_TITLE = 25
ALIKE_TITLES = 90


class Verdict(IntEnum):
    DISTINCT = 0
    DOUBTFUL = 1
    SAME = 2


def words_of(text: str) -> list[str]:
    if not text.isascii():
        text = "".join(
            c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
        )
    return WORD.findall(text.lower())


def hashed(*parts: object) -> int:
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class Features:
    def __init__(self, citation: Citation) -> None:
        self.citation = citation
        title = citation.title
        while ("[" in title or "(" in title or ":" in title) and (found := ADDITION.search(title)):
            title = title[: found.start()] + title[found.end() :]
        self.title, self.words = title, words_of(title)
        self.letters = "".join(self.words)
        self.volume = "".join(re.findall("[0-9]+", citation.volume)[:1])
        first, _, last = citation.pages.replace("–", "-").partition("-")
        self.first_page = "".join(re.findall("[0-9]{1,12}", first)[:1]).lstrip("0")
        last = "".join(re.findall("[0-9]{1,12}", last)[:1])
        self.last_page = self.first_page[: -len(last)] + last if last else self.first_page

    @cached_property
    def keys(self) -> tuple[int | None, int | None, int | None]:
        """Each is shared by few papers, so the work grows in step with the library."""
        family = "".join(words_of("".join(self.citation.authors[:1]).partition(",")[0]))
        year, is_short = self.citation.year, len(self.letters) < SHORT_TITLE
        return (
            hashed(self.letters, *([year, self.volume] if is_short else []))
            if self.letters
            else None,
            hashed(family[:3], self.volume, self.first_page)
            if self.volume and self.first_page
            else None,
            hashed(family, year, self.letters[:SHORT_TITLE]) if family and self.letters else None,
        )

    @cached_property
    def families(self) -> list[set[str]]:
        """Databases cut compound names in different places, so every long word counts."""
        names = (words_of(name) for name in self.citation.authors[:10])
        return [{*words[:1], *(word for word in words if len(word) > 3)} for words in names]

    @cached_property
    def kinds(self) -> set[str]:
        kinds = {kind for kind, sign in KINDS.items() if sign.search(self.title)}
        kinds |= {"reply"} if KINDS["reply"].search(self.citation.title) else set()
        types = " ".join(self.citation.publication_types).lower()
        return kinds | ({"erratum"} if "erratum" in types else set())

    @cached_property
    def numbers(self) -> list[str]:
        return re.findall("[0-9]+", " ".join(ORDINALS.get(word, word) for word in self.words))

    @cached_property
    def parts(self) -> list[str]:
        pairs = zip(self.words, self.words[1:], strict=False)
        return [
            ORDINALS.get(after, after) for word, after in pairs if word == "part" and len(after) < 6
        ]

    @cached_property
    def journals(self) -> list[list[str]]:
        names = (self.citation.journal, self.citation.journal_abbreviation)
        listed = ([w for w in words_of(name) if w not in JOURNAL_FILLERS] for name in names)
        return list(filter(None, listed))


def agreement(one: object, other: object) -> bool | None:
    """None where either is unknown."""
    return one == other if one and other else None


def is_one_journal(one: list[str], other: list[str]) -> bool:
    """Either may be abbreviated, or go on with a subtitle."""
    if any(
        short == ["".join(word[0] for word in long)] for short, long in ((one, other), (other, one))
    ):
        return True
    return all(a.startswith(b) or b.startswith(a) for a, b in zip(one, other, strict=False))


def authors_agree(one: Features, other: Features) -> bool | None:
    if not (one.families and other.families):
        return None
    fewer, more = sorted((one.families, other.families), key=len)
    shared = sum(any(name & each for each in more) for name in fewer)
    return bool(fewer[0] & more[0]) or 2 * shared > len(fewer)


def differ_only_in_spelling(one: Features, other: Features) -> bool:
    """Not so "in men" and "in women", two abstracts that may share their authors and their page."""
    if one.letters.startswith(other.letters) or other.letters.startswith(one.letters):
        return True
    own, theirs = (
        [w for w in a.words if w not in b.words] for a, b in ((one, other), (other, one))
    )
    pairs = zip_longest(own, theirs, fillvalue="")
    return all(a[:1] == b[:1] and fuzz.ratio(a, b) >= 80 for a, b in pairs)


def compare(one: Features, other: Features) -> Verdict:
    a, b = one.citation, other.citation
    years_apart = abs(a.year - b.year) if a.year and b.year else None
    if agreement(a.pmid, b.pmid) is False or (years_apart or 0) > 1:
        return Verdict.DISTINCT
    if a.title and all(getattr(a, name) == getattr(b, name) for name in WHOLE_RECORD):
        return Verdict.SAME
    if one.kinds != other.kinds or agreement(one.parts, other.parts) is False:
        return Verdict.DISTINCT
    authors, volume = authors_agree(one, other), agreement(one.volume, other.volume)
    pages = agreement(one.first_page, other.first_page)
    if pages is False and volume and one.last_page == other.last_page:
        pages = None
    journals = [is_one_journal(x, y) for x in one.journals for y in other.journals]
    journal = any(journals) if journals else None
    is_in_place = bool(volume and pages and (authors or journal))
    # Two papers do not fill the same several pages.
    fills_pages = one.last_page == other.last_page != one.first_page and authors
    is_equal = one.letters == other.letters != ""
    shorter = min(len(one.letters), len(other.letters))
    is_alike = shorter > 0 and fuzz.ratio(one.letters, other.letters) >= ALIKE_TITLES
    # One may lack its subtitle, or go on in the original language.
    is_part = (
        shorter >= SHORT_TITLE and fuzz.partial_ratio(one.letters, other.letters) >= ALIKE_TITLES
    )
    is_long = one.last_page.isdecimal() and int(one.last_page) > int(one.first_page or 0) + 2
    if is_equal and is_in_place and is_long and one.last_page == other.last_page:
        authors = True  # One database names the study group, and another its speaker.
    if authors is False or not (is_alike or (is_part and is_in_place)):
        # Perhaps another translation of the title, or another spelling of the names.
        is_near = is_in_place and shorter >= SHORT_TITLE and (is_alike or fills_pages)
        return Verdict.DOUBTFUL if is_near else Verdict.DISTINCT
    if agreement((a.doi or "").lower(), (b.doi or "").lower()) is False:
        return Verdict.DOUBTFUL if is_in_place else Verdict.DISTINCT

    is_spelled_alike = is_equal or (
        one.numbers == other.numbers and differ_only_in_spelling(one, other)
    )
    if is_in_place:
        is_sure = (is_spelled_alike and (authors or shorter >= SHORT_TITLE)) or fills_pages
        return Verdict.SAME if is_sure else Verdict.DOUBTFUL
    conflicts = [volume, pages, journal].count(False)
    has_support = (journal and (volume or years_apart == 0)) or (
        years_apart == 0 and (volume or pages)
    )
    if not conflicts and authors and is_spelled_alike and shorter >= SHORT_TITLE:
        is_other_issue = agreement(a.issue, b.issue) is False
        if has_support and not is_other_issue:
            return Verdict.SAME
    has_same_abstract = bool(agreement(a.abstract, b.abstract))
    is_telling = shorter >= SHORT_TITLE and (authors or (is_equal and conflicts == 0))
    return (
        Verdict.DOUBTFUL
        if conflicts < 2 and (is_telling or has_same_abstract)
        else Verdict.DISTINCT
    )


def contradicts(one: Features, other: Features) -> bool:
    """Whether two records of one PMID are plainly two papers. A title may be a translation."""
    a, b = one.citation, other.citation
    own, theirs = ({word for word in each.words if len(word) > 3} for each in (one, other))
    if min(len(own), len(theirs)) < 2 or 3 * len(own & theirs) > min(len(own), len(theirs)):
        return False
    is_other_year = bool(a.year and b.year and abs(a.year - b.year) > 1)
    is_other_doi = agreement((a.doi or "").lower(), (b.doi or "").lower()) is False
    authors = authors_agree(one, other)
    return authors is False or (not authors and (is_other_year or is_other_doi))
