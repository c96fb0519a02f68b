"""Whether a guess that breaks a clue is a probe or a slip. It needs no engine.

A guess is judged by what it tells: the entropy of its true colours over the candidates.
"""

import math
from collections import defaultdict
from functools import lru_cache

from sixtries.game.board import Board
from sixtries.game.clues import Clues
from sixtries.game.feedback import CORRECT, score
from sixtries.game.tasks import spread

MOST_SECRETS = 64  # of the candidates; a sample of so many stands for a larger position
MOST_GUESSES = 12  # of those, whose mean entropy as guesses stands for that of them all
CLEAR_FAVOURITE = 3  # times as likely as a word that is no answer, which then excuses no probe
TIE = 1e-9  # bits
LETTERS_KEPT = 2  # a word that fits rows which found so many letters hardly does so by chance

Odds = tuple[tuple[str, int], ...]  # candidates with their weights


def is_probe(played_on: Board, board: Board, word: str) -> bool:
    """Say whether the word makes sense here for what it tells, though it cannot win.

    `board` is the one that it was `played_on`, as a player has it. A player may think of all its
    candidates, or only of the likeliest.
    """
    words = board.candidates().words
    if board.guesses_left < 2 or len(words) < 2:
        return False
    weights = board.rules.lexicon.weights_of(words)
    is_lopsided = len(words) == 2 and max(weights) > CLEAR_FAVOURITE * min(weights)
    if is_lopsided and len(played_on.candidates().words) < 2:
        return False
    every, most = tuple(zip(words, weights, strict=True)), max(weights)
    likeliest = tuple(each for each in every if each[1] == most)
    views = dict.fromkeys([likeliest, every])
    return any(_probes(board, word, spread(odds, MOST_SECRETS)) for odds in views)


def _probes(board: Board, word: str, odds: Odds) -> bool:
    told = _entropy(word, odds)
    if told <= TIE:
        return False
    typical = _typical_entropy(odds)
    if all(set(row.word).isdisjoint(word) for row in board.rows):  # which is seldom an accident
        return 2 * told >= typical
    gain = told - typical
    if gain < -TIE:
        return False
    # With two words left, or one that is odds-on, many a slip tells enough by chance.
    weights = [weight for _, weight in odds]
    could_pay = gain > TIE and 2 * max(weights) <= sum(weights)
    return could_pay or not _looks_like_a_try(board, word, odds)


def _entropy(guess: str, odds: Odds) -> float:
    by_colours: defaultdict[str, int] = defaultdict(int)
    for word, weight in odds:
        by_colours[score(guess, word)] += weight
    total = sum(by_colours.values())
    return math.log2(total) - sum(part * math.log2(part) for part in by_colours.values()) / total


@lru_cache(maxsize=512)  # the games of a run share their first positions, which are the large ones
def _typical_entropy(odds: Odds) -> float:
    sample = spread(odds, MOST_GUESSES)
    told = sum(weight * _entropy(word, odds) for word, weight in sample)
    return told / sum(weight for _, weight in sample)


def _looks_like_a_try(board: Board, word: str, odds: Odds) -> bool:
    """Say whether it has most letters of a candidate in place, or overlooks just one row."""
    if not board.rules.is_plain:  # under lies such words are often the ones that tell most
        return False
    if any(2 * score(word, other).count(CORRECT) > len(word) for other, _ in odds):
        return True
    heeded = [row for row in board.rows if score(row.word, word) == row.feedback]
    return len(heeded) == len(board.rows) - 1 and len(Clues.of(heeded).at_least) >= LETTERS_KEPT
