"""A lexicon says which words can be the secret, how likely each is, and which are accepted."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from sixtries.errors import InputError, unknown
from sixtries.game.letters import PLAIN, Alphabet, is_letters
from sixtries.game.weights import PAST_DIVISOR, whole_weights
from sixtries.limits import MAX_WORDS

LENGTHS = range(4, 12)
EVERYDAY = "everyday"
SHIPPED = {"nyt": range(5, 6), "original": range(5, 6), "english": LENGTHS, EVERYDAY: LENGTHS}
WORDS = Path(__file__).parent / "words"

# The weights of `everyday`, as scripts/fit_everyday.py finds them.
LISTED_WEIGHT = 40  # of an answer of the default lexicon
LEVEL_WEIGHTS = {40: 35, 55: 6, 60: 2}  # of another word, by its SCOWL level


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A lexicon has two sorted lists of words of one length. Every answer is also a guess.

    Lexicons with the same words, weights and alphabet are equal, whatever their names.
    """

    name: str
    answers: tuple[str, ...] = field(repr=False)
    guesses: tuple[str, ...] = field(repr=False)
    alphabet: Alphabet = field(default=PLAIN, repr=False)
    # One for each answer, as `whole_weights` gives them. Unless they are given, each is 1.
    weights: tuple[int, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if not self.weights:
            object.__setattr__(self, "weights", (1,) * len(self.answers))

    @classmethod
    def of(
        cls,
        answers: Iterable[str],
        guesses: Iterable[str] = (),
        name: str = "custom",
        alphabet: Alphabet | None = None,
    ) -> "Lexicon":
        """Make a lexicon from your own words, in any alphabet, case and order."""
        answers = [word for word in answers if word.strip()]
        guesses = [word for word in guesses if word.strip()]
        alphabet = alphabet or Alphabet.of([*answers, *guesses])
        secrets = sorted(set(map(alphabet.fold, answers)))
        accepted = sorted(set(map(alphabet.fold, guesses)).union(secrets))
        if not secrets:
            raise InputError("the answer list is empty: give at least one word")
        if len(accepted) > MAX_WORDS:
            raise InputError(f"there are {len(accepted):,} words: a list may have {MAX_WORDS:,}")
        length = len(secrets[0])
        check_length(length)
        for word in accepted:
            if len(word) != length or not is_letters(word):
                raise InputError(f"{word[:40]!r} is not a word of {length} letters: remove it")
        return cls(name, tuple(secrets), tuple(accepted), alphabet)

    def with_weights(self, weights: Mapping[str, float]) -> "Lexicon":
        """Give the lexicon whose answers are these words, which it must accept as they are spelt.

        A word of weight 0 is no answer.
        """
        whole = whole_weights(weights)
        answers = tuple(sorted(whole))
        for word in answers:
            if word not in self.accepted:
                raise InputError(f"{word[:40]!r} has a weight, but is not accepted: remove it")
        return replace(self, answers=answers, weights=tuple(whole[word] for word in answers))

    def after(self, past: Iterable[str]) -> "Lexicon":
        """Give the lexicon in which these answers, which have been used, are less likely."""
        used = set(map(self.alphabet.fold, past))
        pairs = zip(self.answers, self.weights, strict=True)
        return self.with_weights(
            {word: weight if word in used else weight * PAST_DIVISOR for word, weight in pairs}
        )

    @property
    def length(self) -> int:
        return len(self.answers[0])

    @property
    def shipped(self) -> bool:
        """This is true if it has the words and weights of the shipped lexicon of its name."""
        if self.length not in SHIPPED.get(self.name, ()):
            return False
        return self.checksum == _read(self.name, self.length).checksum

    @cached_property
    def has_shipped_words(self) -> bool:
        """This is true if it differs from the shipped lexicon of its name in weights at most."""
        if self.length not in SHIPPED.get(self.name, ()):
            return False
        return self.has_words_of(_read(self.name, self.length))

    @property
    def has_a_past(self) -> bool:
        """This is true of a shipped lexicon whose weights have been changed, as `after` does."""
        return self.has_shipped_words and not self.shipped

    def has_words_of(self, other: "Lexicon") -> bool:
        return (self.answers, self.guesses) == (other.answers, other.guesses)

    @cached_property
    def plain_answers(self) -> bool:
        """This is true if the answers are a shipped list: common words, hardly any inflected."""
        if self.has_shipped_words:
            return True
        names = [name for name, lengths in SHIPPED.items() if self.length in lengths]
        return any(self.answers == _read(name, self.length).answers for name in names)

    @cached_property
    def accepted(self) -> frozenset[str]:
        return frozenset(self.guesses)

    def is_answer(self, word: str) -> bool:
        place = bisect_left(self.answers, word)
        return place < len(self.answers) and self.answers[place] == word

    @cached_property
    def is_weighted(self) -> bool:
        """This is true if some answers are likelier than others."""
        return max(self.weights) > 1

    def weights_of(self, candidates: Iterable[str]) -> list[int]:
        """Give each candidate's weight. Once no answer fits, the words that do weigh 1 each."""
        weights = self._weight_by_answer
        return [weights.get(word, 1) for word in candidates]

    def weight_of(self, candidates: Sequence[str]) -> int:
        """Give the sum of the candidates' weights."""
        return sum(self.weights_of(candidates)) if self.is_weighted else len(candidates)

    def by_weight(self, candidates: Sequence[str]) -> dict[str, int]:
        """Give the candidates with their weights, the likeliest first."""
        pairs = zip(candidates, self.weights_of(candidates), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    @cached_property
    def _weight_by_answer(self) -> dict[str, int]:
        return dict(zip(self.answers, self.weights, strict=True))

    @cached_property
    def common(self) -> tuple[str, ...]:
        """The common words are the answers, and the guesses in an ordinary English dictionary."""
        ordinary = load_lexicon("english", self.length).accepted.union(self.answers)
        return tuple(word for word in self.guesses if word in ordinary)

    @cached_property
    def checksum(self) -> str:
        text = " ".join(self.answers) + "\n" + " ".join(self.guesses)
        if self.is_weighted:
            text += "\n" + " ".join(map(str, self.weights))
        return hashlib.sha256(text.encode()).hexdigest()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lexicon):
            return False
        return (self.checksum, self.alphabet) == (other.checksum, other.alphabet)

    def __hash__(self) -> int:
        return hash(self.checksum)


def check_length(length: int) -> None:
    if length not in LENGTHS:
        raise InputError(f"words must have {LENGTHS[0]} to {LENGTHS[-1]} letters, not {length}")


def load_lexicon(name: str | None = None, length: int = 5) -> Lexicon:
    """Load a shipped lexicon: by default `nyt` at five letters and `english` at other lengths."""
    check_length(length)
    if name is None:
        name = "nyt" if length == 5 else "english"
    if name not in SHIPPED:
        raise unknown("lexicon", name, SHIPPED)
    if length not in SHIPPED[name]:
        raise InputError(f"lexicon {name} has no {length}-letter words: use lexicon english")
    return _read(name, length)


def everyday_extras(length: int) -> dict[str, int]:
    """Give the SCOWL level of each answer that `everyday` adds to the default lexicon."""
    lines = (WORDS / f"{EVERYDAY}-{length}-extras.txt").read_text("ascii").splitlines()
    return {word: int(level) for word, level in map(str.split, lines)}


@cache
def familiar_words(length: int) -> frozenset[str]:
    """Give the words that most people know: the likelier ones of `everyday`, and inflections."""
    extras = everyday_extras(length)
    first_level = [word for word, level in extras.items() if level == min(LEVEL_WEIGHTS)]
    forms = (WORDS / f"{EVERYDAY}-{length}-forms.txt").read_text("ascii").split()
    return frozenset([*load_lexicon(None, length).answers, *first_level, *forms])


def _read_everyday(length: int) -> Lexicon:
    default = load_lexicon(None, length)
    weights = dict.fromkeys(default.answers, LISTED_WEIGHT)
    weights.update((word, LEVEL_WEIGHTS[level]) for word, level in everyday_extras(length).items())
    return replace(default, name=EVERYDAY).with_weights(weights)


@cache
def _read(name: str, length: int) -> Lexicon:
    if name == EVERYDAY:
        return _read_everyday(length)
    answers = (WORDS / f"{name}-{length}-answers.txt").read_text("ascii").split()
    guesses = (WORDS / f"{name}-{length}-guesses.txt").read_text("ascii").split()
    return Lexicon(name, tuple(answers), tuple(guesses))
