"""A riddle has one answer, shows no test word, and is the same everywhere."""

import hashlib
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

from sixtries import InputError, Row, score, tasks, variant
from sixtries.game.deals import redeal
from sixtries.game.ladder import RUNG_NAMES, RUNGS
from sixtries.game.riddles import PUBLIC_FILE, Ladder, public_lines, riddles_available
from sixtries.game.tasks import is_held_out
from sixtries.game.word_sets import WordIndex
from sixtries.reading.selection import RuleOptions, TaskOptions

PUBLIC = tasks("riddles")


@cache
def letters_of(lexicon):
    return np.array([list(word.encode()) for word in lexicon.guesses], np.uint8)


def lies_in(row, words):
    """Colour the row for each word as Wordle does, with none of our code, and count the lies."""
    guess = list(row.word.encode())
    green = words == guess
    unmatched = {letter: ((words == letter) & ~green).sum(1) for letter in guess}
    lies = np.zeros(len(words), int)
    for place, letter in enumerate(guess):
        yellow = ~green[:, place] & (unmatched[letter] > 0)
        unmatched[letter] = unmatched[letter] - yellow
        colours = {"c": green[:, place], "p": yellow, "a": ~green[:, place] & ~yellow}
        lies += ~colours[row.feedback[place]]
    return lies


def check(riddle):
    length, lies = map(int, riddle.kind.theme.split("x"))
    words = letters_of(variant(length=length).rules.lexicon)
    for row in riddle.given:
        assert len(words) > 1, f"{riddle.id} has a row too many"
        words = words[lies_in(row, words) == lies]
    assert [bytes(word).decode() for word in words] == [riddle.secret], riddle.id
    shown = [row.word for row in riddle.given]
    assert len({riddle.secret, *shown}) == len(shown) + 1
    assert not any(map(is_held_out, shown))
    assert riddle.variant.rules.lexicon.is_answer(riddle.secret)
    game = riddle.start()
    assert game.board.guesses_left == 1
    assert game.guess(riddle.secret).won


def selected(split="riddles", limit=None, salt="", **rules):
    return TaskOptions(split=split, limit=limit, salt=salt).selection(RuleOptions(**rules))[:limit]


def test_exactly_one_accepted_word_fits_each_shipped_riddle():
    assert len(PUBLIC) == 200
    for riddle in PUBLIC:
        check(riddle)


def test_so_it_is_with_private_and_train_riddles_and_their_deals():
    far = Ladder().tasks("riddles-train", 8, first=-(2**60))
    for riddle in [*selected(limit=24, salt="mine"), *far, *(redeal(each, 5) for each in far)]:
        check(riddle)


def test_the_shipped_secrets_are_test_words_and_none_comes_twice():
    assert all(is_held_out(riddle.secret) for riddle in PUBLIC)
    assert len({riddle.secret for riddle in PUBLIC}) == len({each.id for each in PUBLIC}) == 200
    assert [riddle.kind.theme for riddle in PUBLIC] == [*RUNG_NAMES] * 25


def test_a_seed_gives_the_same_riddle_on_every_platform():
    assert public_lines() == PUBLIC_FILE.read_text("ascii").splitlines()
    others = [*selected("riddles-train", 16), *selected(limit=16, salt="mine")]
    text = repr([(each.id, each.secret, each.given) for each in others])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "45771c5503284846"


def test_a_private_set_has_no_public_secret_and_none_twice_while_the_words_last(caplog):
    size = riddles_available("riddles", [each.id for each in Ladder(salt="mine").variants])
    private = selected(limit=size + 8, salt="mine")
    secrets = Counter(riddle.secret for riddle in private[:size])
    assert size == len(secrets) == 1000
    assert all(map(is_held_out, secrets))
    assert secrets.keys().isdisjoint(riddle.secret for riddle in PUBLIC)
    assert len({riddle.given for riddle in private}) == size + 8
    assert "after the first 1,000 riddles, secrets come again" in caplog.text
    assert private[:200] == tasks("riddles", variant(salt="mine"))
    assert {each.given for each in private}.isdisjoint(
        each.given for each in selected(limit=200, salt="yours")
    )
    assert "mine" not in repr(private[0])


def test_train_riddles_are_on_train_words_and_each_deal_is_another():
    train = selected("riddles-train", 240)
    assert len({riddle.secret for riddle in train}) == 240
    deals = [redeal(train[3], number) for number in range(30)]
    assert not any(is_held_out(riddle.secret) for riddle in [*train, *deals])
    assert (deals[0], len({riddle.given for riddle in deals})) == (train[3], 30)
    assert len({riddle.secret for riddle in deals}) > 20
    assert redeal(PUBLIC[3], 7) == PUBLIC[3]


@pytest.mark.parametrize(
    ("rules", "rungs"),
    [
        ({"length": 5}, ["5x1", "5x2"]),
        ({"lies": 3}, ["7x3", "9x3"]),
        ({"length": 11, "lies": 5}, ["11x5"]),
        ({"variant": variant(length=9, lies=4)}, ["9x4"]),
    ],
)
def test_length_and_lies_choose_rungs(rules, rungs):
    assert selected(**rules) == [each for each in PUBLIC if each.kind.theme in rungs]


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ({"length": 6}, "the rungs are 5x1, 7x1"),
        ({"lies": 0}, "the rungs are"),
        ({"mode": "hard", "lexicon": "everyday"}, "drop --mode and --lexicon"),
        ({"answers": np.array(["crane", "slate"])}, "drop --answers"),
        ({"max_guesses": 9}, "drop --max-guesses"),
        ({"variant": "Wordle-v0-long"}, "drop --variant"),
        ({"variant": variant(lexicon="english", lies=1)}, "rules of their own"),
        ({"limit": 10**9, "salt": "mine"}, "limit must be at most 100,000"),
    ],
)
def test_other_rules_are_refused(rules, said):
    with pytest.raises(InputError, match=said):
        selected(**rules)


def test_a_limit_beyond_the_public_set_says_where_there_are_more(caplog):
    assert selected(limit=300) == PUBLIC
    assert "only 200 tasks; --salt gives a private set" in caplog.text


def test_the_clues_of_a_riddle_do_not_spell_its_word():
    for riddle in PUBLIC[: len(RUNGS)]:
        clues = riddle.board.clues
        assert not any([clues.correct, clues.not_here, clues.at_least, clues.at_most])


def test_the_index_counts_lies_as_the_colours_do_however_letters_repeat():
    dice = random.Random(0)
    words = sorted({"".join(dice.choices("abc", k=6)) for _ in range(300)})
    index = WordIndex(words)
    for guess in dice.sample(words, 60):
        row, lies = Row(guess, "".join(dice.choices("cpa", k=6))), dice.randrange(7)
        wrong = {w: sum(map(str.__ne__, row.feedback, score(guess, w))) for w in words}
        fitting = index.words_in(index.fitting_with_lies(row, lies))
        assert fitting == tuple(word for word in words if wrong[word] == lies)
