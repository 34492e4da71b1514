"""Which spellings of a name are the same name."""

import re
from functools import lru_cache

from biotext.words import fold

KEY_PART = re.compile(r"[^\W_]+")
BRITISH = re.compile(r"[ao](?=e\w\w|ea$)|(?<=\w\wo)u(?=r)")
PLURALS = {"mice": "mouse", "teeth": "tooth", "feet": "foot", "women": "woman", "men": "man"}
PLURAL_ENDING = re.compile(r"(?:ies|(?<=[aeoy])s[ei]s|(?<=us|ss|ch|sh)es|(?<=x)es|(?<![su])s)$")
SINGULAR_ENDINGS = {"ies": "y", "ses": "se", "sis": "se"}
LONGEST_SYMBOL = 5


@lru_cache(maxsize=200_000)
def word_key(word: str) -> str:
    """In lower case, singular and American. Symbols keep their ending: KRAS is not many KRA."""
    word = fold(word)
    key = PLURALS.get(word.lower(), word.lower())
    if word[:-1].isupper() and word[-1] == "s" and len(word) > 2:
        return key[:-1]
    if len(key) < 4 or (word.isupper() and len(word) <= LONGEST_SYMBOL) or not key.isalpha():
        return key
    key = PLURAL_ENDING.sub(lambda ending: SINGULAR_ENDINGS.get(ending[0], ""), key)
    if len(key) > 5:
        key = BRITISH.sub("", key.replace("sulph", "sulf"))
    # So that "headaches", which has lost its "es", meets "headache".
    return key[:-1] if key.endswith(("che", "use")) else key


def extended(key: str, word: str) -> str:
    """Nothing parts the words, so that IL-2, IL 2 and IL2 are one; but 1,2 is not 12."""
    more = word_key(word)
    return f"{key},{more}" if key[-1:].isdigit() and more[:1].isdigit() else key + more


def words_of(name: str) -> list[str]:
    return KEY_PART.findall(fold(name))


def name_key(name: str) -> str:
    key = ""
    for word in words_of(name):
        key = extended(key, word)
    return key


def keys_in_any_case(name: str) -> list[str]:
    """As written first. A word in capitals keeps an ending that it would otherwise lose."""
    return [name_key(form) for form in (name, name.upper(), name.lower())]
