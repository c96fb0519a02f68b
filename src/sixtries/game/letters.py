"""Words can be in any alphabet. This module says what a tile is, and what its capital is."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

QWERTY = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
ROW_OF_KEYS = 10
# A letter as it is written elsewhere, and at the end of a word.
HEBREW_FINALS = dict(zip("כמנפצ", "ךםןףץ", strict=True))
FINAL_FORMS = {"ς": "σ"} | {final: letter for letter, final in HEBREW_FINALS.items()}
_FINAL_FORM_OF = {letter: final for final, letter in FINAL_FORMS.items()}
_END_OF_LETTERS = 0x2000  # the alphabets up to Vietnamese lie below this code point
LIGATURES = {"œ": "oe", "æ": "ae"}  # which French games spell out
TURKISH_SHARE = 0.02  # of a list's words, so that a few loan words change nothing


@dataclass(frozen=True)
class Alphabet:
    """An alphabet turns text into tiles, of one character each, and tiles into capitals.

    >>> Alphabet(turkish=True).fold("SINIR"), Alphabet(turkish=True).capitals("sinir")
    ('sınır', 'SİNİR')
    >>> Alphabet(ignore_accents=True, kept="ñ").fold("AÑADÍ")
    'añadi'
    """

    turkish: bool = False  # i and ı are two letters, with the capitals İ and I
    ignore_accents: bool = False
    kept: str = ""  # accented letters, or final forms, that stay letters of their own

    @classmethod
    def of(cls, words: Sequence[str], ignore_accents: bool = False, kept: str = "") -> "Alphabet":
        """Find the alphabet of a list, from its words as they are written."""
        turkish_words = sum("ı" in word or "İ" in word or "I\u0307" in word for word in words)
        turkish = turkish_words > TURKISH_SHARE * len(words)
        letters = {letter for letter in cls().fold(kept) if not letter.isascii()}
        return cls(turkish, ignore_accents, "".join(sorted(letters)))

    def fold(self, text: str) -> str:
        """Return the text as words are stored and compared: trimmed, in lower case, as tiles."""
        if text.isascii() and not self.turkish:
            return text.strip().lower()
        text = unicodedata.normalize("NFC", text.strip()).replace("İ", "i")
        if self.turkish:
            text = text.replace("I", "ı")
        return "".join(map(self._tile, text.lower()))

    def capitals(self, word: str) -> str:
        """Write a word in capitals, tile for tile. So ß, whose capital is two letters, stays."""
        if word.isascii() and not self.turkish:
            return word.upper()
        if self.turkish:
            word = word.replace("i", "İ")
        word = self._with_final_form(word, HEBREW_FINALS)  # Greek capitals have no final form
        return "".join(map(self._capital, word))

    def written(self, word: str) -> str:
        """Return a stored word as its readers write it in lower case, with its final form.

        >>> Alphabet().written("λογοσ")
        'λογος'
        """
        return self._with_final_form(word, _FINAL_FORM_OF)

    def final_capitals(self) -> dict[str, str]:
        """Map each letter that `capitals` draws otherwise in a word's last tile to that form."""
        return {letter: self.capitals(letter * 2)[-1] for letter in HEBREW_FINALS}

    def _with_final_form(self, word: str, finals: Mapping[str, str]) -> str:
        if len(word) < 2:
            return word
        final = finals.get(word[-1])
        if final is None or final in self.kept:
            return word
        return word[:-1] + final

    def _capital(self, letter: str) -> str:
        capital = letter.title()  # `upper` would give Georgian the letters of its headlines
        return capital if self.fold(capital) == letter else letter

    def _tile(self, letter: str) -> str:
        if letter in self.kept:
            return letter
        if self.ignore_accents:
            parts = unicodedata.normalize("NFD", LIGATURES.get(letter, letter))
            bare = "".join(part for part in parts if not unicodedata.combining(part))
            letter = unicodedata.normalize("NFC", bare)
        return FINAL_FORMS.get(letter, letter)


PLAIN = Alphabet()
# These two are for where no word list is at hand.
fold = PLAIN.fold
capitals = PLAIN.capitals


def spellings(alphabet: Alphabet, letters: Iterable[str]) -> dict[str, str]:
    """Map every character that types one of these letters to that letter."""
    own = set(letters)
    characters = own.union(map(alphabet.capitals, own), map(chr, range(_END_OF_LETTERS)))
    found = {}
    for character in sorted(characters):
        letter = alphabet.fold(character)
        if letter in own:
            found[character] = letter
    return found


def unusual_capitals(alphabet: Alphabet) -> dict[str, dict[str, str]]:
    """List where `capitals` differs from plain upper case, so that a page can do the same."""
    anywhere = {}
    for letter in filter(str.islower, map(chr, range(_END_OF_LETTERS))):
        capital = alphabet.capitals(letter)
        if capital != letter.upper():
            anywhere[letter] = capital
    return {"anywhere": anywhere, "last": alphabet.final_capitals()}


def right_to_left(text: str) -> bool:
    """Tell whether a word's first tile stands on the right, as in Hebrew, Arabic or Persian.

    The first letter that has a direction decides, as it does for `dir="auto"` on a page.
    """
    for letter in text:
        direction = unicodedata.bidirectional(letter)
        if direction in ("L", "R", "AL"):
            return direction != "L"
    return False


def mostly_right_to_left(words: Sequence[str]) -> bool:
    """Tell the direction of a board for this word list, before any word is on it."""
    return 2 * sum(map(right_to_left, words)) > len(words)


def is_letters(text: str) -> bool:
    """Tell whether the text is all letters, or vowel signs that some scripts count as marks."""
    if text.isalpha():
        return True
    return text != "" and all(unicodedata.category(each)[0] in "LM" for each in text)


def key_rows(words: Iterable[str]) -> list[str]:
    """Lay out a keyboard: rows of the words' other letters, over QWERTY if they use any of it."""
    letters = set("".join(words))
    latin = set("".join(QWERTY))
    others = "".join(sorted(letters - latin))
    rows = [others[i : i + ROW_OF_KEYS] for i in range(0, len(others), ROW_OF_KEYS)]
    if letters & latin:
        rows.extend(QWERTY)
    return rows


def ordinal(position: int) -> str:
    """Write `1st` for position 0, and so on through a word."""
    return {0: "1st", 1: "2nd", 2: "3rd"}.get(position, f"{position + 1}th")


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
