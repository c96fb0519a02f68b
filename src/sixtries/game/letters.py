"""Words in any alphabet. One character is one tile."""

import unicodedata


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


def ordinal(position: int) -> str:
    """`1st` for position 0, and so on through a word."""
    return {0: "1st", 1: "2nd", 2: "3rd"}.get(position, f"{position + 1}th")


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
