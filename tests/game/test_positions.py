"""The positions of `positions-train` are real, legal, varied and free of test words."""

import hashlib
import random
from collections import Counter
from statistics import fmean, median

import pytest

from sixtries import InputError, Row, score, tasks, variant
from sixtries.game.board import Board
from sixtries.game.clues import Clues
from sixtries.game.deals import redeal
from sixtries.game.splits import positions
from sixtries.game.tasks import can_redeal, is_held_out, position
from sixtries.game.word_sets import WordIndex

GERMAN = ["größe", "grüße", "süßer", "mäuse", "häute", "läuse", "bäume", "räume", "säule", "zäune"]
RULES = {
    "plain": {},
    "hard": {"mode": "hard"},
    "strict": {"mode": "strict"},
    "long": {"name": "Wordle-v0-long-hardcore"},
    "short": {"length": 4, "max_guesses": 3},
    "one guess": {"max_guesses": 1},
    "salted": {"salt": "pepper"},
    "own words": {"answers": GERMAN, "guesses": GERMAN, "mode": "hard"},
    "one word": {"answers": ["abide"], "guesses": ["abide"]},
    "given opener": {"name": "Wordle-v0-lying", "lies": 0},
}


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_every_position_is_an_open_game_of_legal_train_words(rules):
    of = variant(**rules)
    for seed in [*range(-50, 250), 10_000, 2**63]:
        task = position(of, seed)
        board = task.start().board  # which plays each row again, and refuses a wrong one
        assert (board, board.over, task.moves) == (task.board, False, 1)
        assert not any(map(is_held_out, [task.secret, *(row.word for row in task.given)]))
        assert of.rules.lexicon.is_answer(task.secret)
        assert task.given or not of.opener
        assert not can_redeal(task)


def test_a_seed_gives_the_same_position_in_every_release():
    before = random.getstate()
    drawn = " ".join(f"{t.id} {t.secret} {list(map(str, t.given))}" for t in positions(400))
    assert hashlib.sha256(drawn.encode()).hexdigest()[:16] == "29d876fb3c234f6e"
    assert random.getstate() == before


def test_they_reach_every_depth_and_few_are_trivial_or_alike():
    drawn = positions(1000, "Wordle-v0")
    depths = Counter(len(task.given) for task in drawn)
    left = [len(task.board.candidates().words) for task in drawn]
    later = [
        not Board(task.variant.rules, task.given[:number]).objections(row.word)
        for task in drawn
        for number, row in list(enumerate(task.given))[1:]
    ]
    assert all(15 <= depths[rows] <= 400 for rows in range(6))
    assert 50 < left.count(1) < 200
    assert median(left) > 3
    assert 0.55 < fmean(later) < 0.85
    assert len({task.given for task in drawn}) > 900
    assert len({task.given[0].word for task in drawn if task.given}) > 500


def test_a_salt_and_a_deal_each_give_other_positions():
    usual, salted = (positions(20, variant(salt=salt)) for salt in ("", "pepper"))
    dealt = [redeal(task, 7) for task in usual]
    for others in (salted, dealt):
        assert sum(a.secret == b.secret for a, b in zip(usual, others, strict=True)) < 2
    assert [task.id for task in dealt] == [task.id for task in usual]
    assert [redeal(task, 0) for task in dealt] == usual


def test_the_list_begins_alike_however_long_it_is_and_the_variants_take_turns():
    listed = tasks("positions-train")
    assert listed == positions(300)[:200]
    assert listed[5] == position("Wordle-v0-hardcore", 1)


def test_lies_and_a_list_with_no_train_word_are_refused():
    with pytest.raises(InputError, match="under lies there are none"):
        tasks("positions-train", "Wordle-v0-lying")
    with pytest.raises(InputError, match="too short to have a train pool"):
        position(variant(answers=["stoop", "level"]))


def test_an_index_sifts_as_the_rules_do():
    hard, dice = variant(mode="hard").rules, random.Random(0)
    words = [word for word in hard.lexicon.answers if "e" in word and "r" in word]
    index = WordIndex(words)
    for _ in range(100):
        guess, secret = dice.sample(words, 2)
        board = Board(hard, (Row(guess, score(guess, secret)),))
        fitting = index.fitting(Clues.of(board.rows))
        listed = tuple(index.word_at(fitting, n) for n in range(fitting.bit_count()))
        assert listed == board.fitting(words)
        assert index.using(board.clues) == index.set_of(w for w in words if not board.refusal(w))
