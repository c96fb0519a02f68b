"""A game as its player can know it: with everyday words in place of a list that it cannot see."""

from dataclasses import replace
from functools import lru_cache

from sixtries.game.board import Board
from sixtries.game.lexicon import EVERYDAY, load_lexicon
from sixtries.game.rules import Rules


@lru_cache(maxsize=16)
def knowable_rules(rules: Rules) -> Rules:
    """Give the rules that a move's label goes by.

    A shipped answer list keeps the full weight, and gains the words of `everyday` that the rules
    accept. A list of the user's own, or one with weights, already states the odds that are meant.
    """
    lexicon = rules.lexicon
    if lexicon.is_weighted or not lexicon.plain_answers:
        return rules
    everyday = load_lexicon(EVERYDAY, lexicon.length)
    pairs = zip(everyday.answers, everyday.weights, strict=True)
    weights = {word: weight for word, weight in pairs if word in lexicon.accepted}
    weights |= dict.fromkeys(lexicon.answers, max(everyday.weights))
    return replace(rules, lexicon=replace(lexicon, name=EVERYDAY).with_weights(weights))


def knowable(board: Board) -> Board:
    """Give the same rows under `knowable_rules`."""
    return Board(knowable_rules(board.rules), board.rows)
