"""The definition of a position's value, with no bound or shortcut, on the plain rules."""

import random
from collections import defaultdict
from dataclasses import replace
from functools import cache

from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Mode, Rules

NO_WIN = float("inf")
feedback = cache(score)


class BruteForce:
    def __init__(self, rules, must_win):
        self.rules, self.must_win = rules, must_win
        self.least = cache(self._least)
        self.allowed_after = cache(self._allowed_after)

    def totals(self, board):
        """The total of every legal guess, or None where no win can be forced."""
        words = board.candidates().words
        legal = tuple(word for word in self.rules.lexicon.guesses if not board.refusal(word))
        totals = {guess: self._play(guess, words, legal, board.guesses_left) for guess in legal}
        return {guess: None if total == NO_WIN else total for guess, total in totals.items()}

    def _allowed_after(self, guess, marks):
        board = Board(self.rules, (Row(guess, marks),))
        return {word for word in self.rules.lexicon.guesses if not board.refusal(word)}

    def _least(self, words, legal, left):
        weights = self.rules.lexicon.weights_of(words)
        if left == 0:
            return NO_WIN if self.must_win else sum(weights)
        if len(words) == 1:
            return weights[0]
        if left == 1:  # one word is found, and each of the others costs a guess and a loss
            return NO_WIN if self.must_win else 2 * sum(weights) - max(weights)
        return min(self._play(guess, words, legal, left) for guess in legal)

    def _play(self, guess, words, legal, left):
        parts = defaultdict(list)
        for word in words:
            if word != guess:
                parts[feedback(guess, word)].append(word)
        total = sum(self.rules.lexicon.weights_of(words))
        for marks, part in parts.items():
            allowed = legal
            if self.rules.mode is not Mode.NORMAL and len(part) > 1:
                allowed = tuple(filter(self.allowed_after(guess, marks).__contains__, legal))
            total += self.least(tuple(part), allowed, left - 1)
        return total


def random_rules(seed, mode, answers=(8, 30), others=(0, 25)):
    """Words that are mutations of a few stems, and so form families that are hard to split."""
    rng = random.Random(seed)
    length = rng.choice([4, 5, 5, 5, 6, 7, 10, 11])
    alphabet = rng.choice(["abc", "abcde", "abcdefghij", "абвгдежзиклмнопр", "一二三四五六七八"])
    stems = [rng.choices(alphabet, k=length) for _ in range(rng.randint(1, 3))]
    places = rng.sample(range(length), rng.randint(2, 4))

    def word():
        letters = list(rng.choice(stems))
        for place in rng.sample(places, rng.randint(1, 2)):
            letters[place] = rng.choice(alphabet)
        return "".join(letters)

    secrets = [word() for _ in range(rng.randint(*answers))]
    guesses = [
        word() if rng.random() < 0.8 else "".join(rng.choices(alphabet, k=length))
        for _ in range(rng.randint(*others))
    ]
    return Rules(Lexicon.of(secrets, guesses), rng.choice([1, 2, 3, 3, 4, 4, 5]), mode)


def reweighed(rules, seed):
    """The rules under random weights: a few levels, any to 1,000, or far apart."""
    rng = random.Random(seed)
    levels = [(1, 2), (20, 20, 20, 5, 1), range(1, 1001), (1, 30, 700, 19_999, 20_000)][seed % 4]
    weights = {word: rng.choice(levels) for word in rules.lexicon.answers}
    return replace(rules, lexicon=rules.lexicon.with_weights(weights))
