"""Words in any alphabet. One character is one tile."""

import unicodedata
from collections.abc import Iterable

QWERTY = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
ROW_OF_KEYS = 10


def fold(text: str) -> str:
    """The form in which words are stored and compared: trimmed, lower case, accents composed."""
    if text.isascii():
        return text.strip().lower()
    # Turkish dotted I would otherwise become two characters.
    return unicodedata.normalize("NFC", text.strip()).replace("İ", "i").lower()


def capitals(word: str) -> str:
    """The word in capitals, but for letters such as ß that would not read back as themselves."""
    if word.isascii():
        return word.upper()
    return "".join(c.upper() if c.upper().lower() == c else c for c in word)


def is_letters(text: str) -> bool:
    """True for a run of letters, with the vowel signs that some scripts count as marks."""
    return text.isalpha() or (bool(text) and all(unicodedata.category(c)[0] in "LM" for c in text))


def key_rows(words: Iterable[str]) -> list[str]:
    """A keyboard: rows of the words' other letters, over QWERTY if they use any of it."""
    alphabet, latin = set("".join(words)), set("".join(QWERTY))
    others = "".join(sorted(alphabet - latin))
    rows = [others[i : i + ROW_OF_KEYS] for i in range(0, len(others), ROW_OF_KEYS)]
    return rows + list(QWERTY if alphabet & latin else ())


def ordinal(position: int) -> str:
    """`1st` for position 0, and so on through a word."""
    return {0: "1st", 1: "2nd", 2: "3rd"}.get(position, f"{position + 1}th")


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
