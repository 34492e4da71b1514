"""Authors' names, from each database's habit to "Family, Given"."""

import re

GROUP_WORDS = re.compile(
    r"\b(group|consortium|committee|collaborat\w+|investigators|society|organi[sz]ation|"
    r"association|network|team|institutes?|cent(er|re)s?|initiative|study|trial|force|council)\b",
    re.I,
)
PARTICLES = set("al bin da de del della den der di dos du el la le ten ter van von".split())
SUFFIX = re.compile(r"(Jr|Sr|II|III|IV|2nd|3rd|4th)\.?")
SCOPUS_ID = re.compile(r" \([0-9]{6,}\)$")
NOBODY = {"", "et al", "et al.", "others", "anonymous", "[no author name available]"}


def is_initials(word: str) -> bool:
    return word.isupper() and (len(word) <= 3 or "." in word)


def is_group(name: str) -> bool:
    return name.endswith(",") or bool(GROUP_WORDS.search(name))


def family_first(name: str) -> str:
    """A comma at the end is the reference managers' mark for a name to be left as it is."""
    if name.endswith(","):
        return name[:-1].rstrip()
    name = SCOPUS_ID.sub("", name)
    if name.endswith(",null"):  # RefWorks, for a missing given name.
        return name.removesuffix(",null")
    if "," in name:
        return re.sub(r",(?=\S)", ", ", name)
    if len(words := name.split()) < 2 or is_group(name):
        return name
    suffix = [words.pop()] if len(words) > 2 and SUFFIX.fullmatch(words[-1]) else []
    cut = len(words) - 1
    if is_initials(words[-1]) and not ("." in words[0] and "." not in words[-1]):
        while cut > 1 and is_initials(words[cut - 1]):
            cut -= 1
        family, given = words[:cut], words[cut:]
    else:
        while cut > 1 and words[cut - 1].lower() in PARTICLES:
            cut -= 1
        given, family = words[:cut], words[cut:]
    return ", ".join([" ".join(family), " ".join(given), *suffix])


def split_at(text: str, mark: str) -> list[str]:
    """The semicolon of "&amp;" parts nothing."""
    return re.findall(rf"(?:&#?\w+;|[^{mark}])+", text)


def split_authors(text: str) -> list[str]:
    """The names in one cell."""
    if re.search("[;|]", text) or text.endswith(","):
        return split_at(text, ";" if ";" in text else "|")
    if " and " in text and not (is_group(text) and "," not in text):
        return [name for part in text.split(" and ") for name in split_at_commas(part)]
    return split_at_commas(text)


def split_at_commas(text: str) -> list[str]:
    """ "Yang Z., Xu J." is two people, "Yang, Z." one, and "Yang, Z., Xu, J." two."""
    parts = [part.strip() for part in text.split(", ")]
    if len(parts) > 1 and "." not in text[:-1]:
        parts[-1] = parts[-1].removesuffix(".")  # PubMed ends the list with a full stop.
    first = parts[0].split()
    if len(first) > 1 and any(map(is_initials, first[1:] + first[:1])):
        return parts
    if len(parts) > 2 and all(" " in part for part in parts[::2]):
        return parts
    if len(parts) > 3 and len(parts) % 2 == 0:
        return [", ".join(pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
    return [text]
