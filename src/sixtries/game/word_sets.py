"""Sets of words as the bits of an integer, so that a clue sifts a whole list in one operation."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sixtries.game.clues import Clues
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row

WordSet = int  # bit n is set if it has the index's word n


class WordIndex:
    """It knows which words of a list have each letter in each place, and how often."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._numbers = {word: number for number, word in enumerate(words)}
        self.all: WordSet = (1 << len(words)) - 1
        placed: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        repeated: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for word in words:
            for place, letter in enumerate(word):
                placed[place, letter].append(word)
                repeated[letter, word.count(letter, 0, place + 1)].append(word)
        self._placed = {key: self.set_of(found) for key, found in placed.items()}
        self._at_least = {key: self.set_of(found) for key, found in repeated.items()}

    def set_of(self, words: Iterable[str]) -> WordSet:
        bits = bytearray(len(self._words) // 8 + 1)
        for word in words:
            byte, bit = divmod(self._numbers[word], 8)
            bits[byte] |= 1 << bit
        return int.from_bytes(bits, "little")

    def using(self, clues: Clues) -> WordSet:
        """Give the words that keep the greens and use the letters found, as hard mode asks."""
        words = self.all
        for green in clues.correct:
            words &= self._placed.get(green, 0)
        for found in clues.at_least.items():
            words &= self._at_least.get(found, 0)
        return words

    def fitting(self, clues: Clues) -> WordSet:
        """Give the words that break no clue."""
        breaking = 0
        for misplaced in clues.not_here:
            breaking |= self._placed.get(misplaced, 0)
        for letter, count in clues.at_most.items():
            breaking |= self._at_least.get((letter, count + 1), 0)
        return self.using(clues) & ~breaking

    def fitting_with_lies(self, row: Row, lies: int) -> WordSet:
        """Give the secrets for which exactly so many of the row's tiles would be lies."""
        truthful = zip(self._colours(row.word), row.feedback, strict=True)
        return self._counted([self.all ^ tile[shown] for tile, shown in truthful], lies)[lies]

    def _colours(self, guess: str) -> list[dict[str, WordSet]]:
        """For each tile of a guess, give the secrets that would show it in each colour."""
        greens = [self._placed.get(placed, 0) for placed in enumerate(guess)]
        tiles = []
        for place, letter in enumerate(guess):
            # Its like before it, green or not, and the green ones after it use up the secret's.
            before = guess.count(letter, 0, place)
            after = [greens[n] for n in range(place + 1, len(guess)) if guess[n] == letter]
            spare = 0
            for green_after, words in enumerate(self._counted(after, len(after))):
                spare |= words & self._at_least.get((letter, before + green_after + 1), 0)
            green = greens[place]
            tiles.append(
                {CORRECT: green, PRESENT: spare & ~green, ABSENT: self.all ^ (spare | green)}
            )
        return tiles

    def _counted(self, sets: Sequence[WordSet], most: int) -> list[WordSet]:
        """Give the words that are in none of the sets, in exactly one, and so on up to `most`."""
        exactly = [self.all] + [0] * most
        for members in sets:
            others = self.all ^ members
            for count in range(most, 0, -1):
                exactly[count] = (exactly[count] & others) | (exactly[count - 1] & members)
            exactly[0] &= others
        return exactly

    def without(self, letters: Iterable[str]) -> WordSet:
        """Give the words that have none of these letters."""
        having = 0
        for letter in letters:
            having |= self._at_least.get((letter, 1), 0)
        return self.all & ~having

    def words_in(self, words: WordSet) -> tuple[str, ...]:
        """Give the words of a set, in their order."""
        bits, found = f"{words:b}"[::-1], []
        place = bits.find("1")
        while place >= 0:
            found.append(self._words[place])
            place = bits.find("1", place + 1)
        return tuple(found)

    def word_at(self, words: WordSet, place: int) -> str:
        """Give the word that has so many others of the set before it."""
        first, width = 0, len(self._words)
        while width > 1:  # it is among the `width` words from `first` on, which `words` begins with
            half = width // 2
            lower = words & ((1 << half) - 1)
            count = lower.bit_count()
            if place < count:
                words, width = lower, half
            else:
                words, width = words >> half, width - half
                first, place = first + half, place - count
        return self._words[first]
