"""Weights as rule options, and the tasks that are drawn by them."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixtries import Board, InputError, task, tasks, variant
from sixtries.environment.dealing import Deck
from sixtries.game.draws import WeightedRound, draw
from sixtries.game.lexicon import PAST_DIVISOR
from sixtries.game.splits import positions
from sixtries.game.tasks import checksum_of, is_held_out
from sixtries.players.baselines import second_choice
from sixtries.players.facts import MOST_SHOWN, candidate_list
from sixtries.players.teacher import held_out_answers
from sixtries.reading.selection import RuleOptions

NYT = variant().rules.lexicon
FEW = {word: 1 + number % 7 for number, word in enumerate(NYT.answers[::50])}
MANY = {word: 500 if number % 10 == 0 else 9 for number, word in enumerate(NYT.answers)}
HEAVY_SHARE = 231 * 500 / sum(MANY.values())


def weights_of(of):
    lexicon = of.rules.lexicon
    return dict(zip(lexicon.answers, lexicon.weights, strict=True))


def test_only_proportions_make_an_id():
    ids = [variant(weights={"crane": a, "slate": b}).id for a, b in [(1, 3), (0.1, 0.3), (3, 1)]]
    assert ids[0] == ids[1] != ids[2]
    assert variant(weights={"crane": 2, "slate": 2}) == variant(answers=["crane", "slate"])
    assert variant(weights=dict.fromkeys(NYT.answers, 7)).id == "Wordle-v0"


def test_a_word_of_weight_zero_is_accepted_but_is_no_answer():
    lexicon = variant(weights={"crane": 2, "slate": 1, "zzzzz": 0}).rules.lexicon
    assert lexicon.answers == ("crane", "slate")
    assert lexicon.accepted == NYT.accepted | {"zzzzz"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": {"crane": 1}, "answers": ["crane"]}, "give no --answers"),
        ({"weights": {"crane": 1, "CRANE": -1}}, "'crane' is -1: give 0 or more"),
        ({"weights": {"crane": float("nan")}}, "give a finite number"),
        ({"weights": {"crane": "3"}}, "give a finite number"),
        ({"weights": {"crane": 0}}, "every weight is 0"),
        ({"weights": {}}, "must give words their numbers"),
        ({"weights": ["crane", "slate"]}, "must give words their numbers"),
        ({"past": [("2021-06-19", "cigar")]}, "give a list of words"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        variant(**options)


@pytest.mark.parametrize(
    "options",
    [{"guesses": ["zzzzz"]}, {"ignore_accents": True}, {"mode": "hard"}, {"lies": 1}, {"past": []}],
)
def test_other_rule_options_keep_the_weights(options):
    assert weights_of(variant(weights=FEW, **options)) == FEW
    everyday = weights_of(variant(lexicon="everyday"))
    assert weights_of(variant(lexicon="everyday", **options)) == everyday


def test_own_answers_are_even_whatever_the_lexicon():
    assert not variant(lexicon="everyday", answers=["crane", "blase"]).rules.lexicon.is_weighted


def test_the_past_lowers_each_word_once():
    of = variant(weights={"crane": 3, "slate": 1}, past=["CRANE", "crane", "abide"])
    assert weights_of(of) == {"crane": 3, "slate": PAST_DIVISOR}


@pytest.mark.parametrize("lexicon", ["nyt", "everyday"])
@pytest.mark.parametrize("past", [None, ["cigar"]])
def test_weights_on_shipped_words_change_no_prompt(lexicon, past):
    assert variant(lexicon=lexicon, past=past).rules.facts() == variant().rules.facts()


def test_people_play_everyday_unless_they_name_a_variant_or_a_list():
    assert RuleOptions(mode="hard", length=6, past=["planet"]).for_people().lexicon == "everyday"
    for named in ({"variant": "Wordle-v0"}, {"lexicon": "nyt"}, {"weights": FEW}):
        assert RuleOptions(**named).for_people() == RuleOptions(**named)


@given(st.lists(st.integers(1, 60), min_size=1, max_size=20), st.integers(0, 2**63))
def test_a_round_has_each_word_as_often_as_its_weight(weights, start):
    words = NYT.answers[: len(weights)]
    assert Counter(WeightedRound(words, weights, start)) == dict(zip(words, weights, strict=True))


@given(st.lists(st.integers(1, 20_000), min_size=1, max_size=20), st.integers(0, 2**63))
def test_any_stretch_of_a_round_is_close_to_the_weights(weights, start):
    words = NYT.answers[: len(weights)]
    stretch = WeightedRound(words, weights, start)[:500]
    for word, weight in zip(words, weights, strict=True):
        assert abs(stretch.count(word) - len(stretch) * weight / sum(weights)) < 4


def test_the_split_all_of_a_short_list_is_its_weights_exactly():
    assert Counter(each.secret for each in tasks("all", variant(weights=FEW))) == FEW


@pytest.mark.parametrize("salt", ["", "pepper"])
def test_the_pools_stay_apart_and_any_prefix_is_a_fair_sample(salt):
    of = variant(weights=MANY, salt=salt)
    train, test, both = (tasks(name, of) for name in ("train-full", "test-full", "all"))
    assert {is_held_out(each.secret) for each in train} == {False}
    assert {is_held_out(each.secret) for each in test} == {True}
    assert tasks("test", of) == test[:50]
    assert len({each.id for each in both}) == len(NYT.answers)
    for count, within in ((200, 0.06), (len(both), 0.02)):
        heavy = sum(MANY[each.secret] == 500 for each in both[:count])
        assert heavy / count == pytest.approx(HEAVY_SHARE, abs=within)


def test_weighted_tasks_are_the_same_on_every_platform():
    assert checksum_of(tasks("all", variant(weights=MANY))) == "c56ae4e0d8384061"


def test_a_trainer_reaches_every_train_word_in_its_share_and_no_test_word():
    weights = {word: 300 if number % 10 == 0 else 1 for number, word in enumerate(FEW)}
    of, dice = variant(weights=weights), Random(0)
    train = {word: weight for word, weight in weights.items() if not is_held_out(word)}
    count = 10 * sum(train.values())
    assert {each.secret for each in tasks("train-full", of)} < train.keys()
    deck = Deck(of, "train-full")
    for dealt in (
        [task(of, seed) for seed in range(count)],
        deck.run_from(10**9, count),
        [deck.draw(dice.randrange) for _ in range(count)],
    ):
        counts = Counter(each.secret for each in dealt)
        assert counts.keys() == train.keys()
        assert all(abs(counts[w] - 10 * n) < 4 * (10 * n) ** 0.5 for w, n in train.items())


def test_the_secrets_of_positions_are_drawn_by_weight():
    train = [weight for word, weight in MANY.items() if not is_held_out(word)]
    heavy = sum(MANY[each.secret] == 500 for each in positions(600, variant(weights=MANY)))
    assert heavy / 600 == pytest.approx(train.count(500) * 500 / sum(train), abs=0.05)


def test_a_candidate_is_drawn_by_weight():
    lexicon, dice = variant(weights={"crane": 9, "slate": 1}).rules.lexicon, Random(0)
    drawn = [draw(lexicon.answers, lexicon, dice) for _ in range(2000)]
    assert drawn.count("crane") == pytest.approx(1800, abs=50)


def test_players_are_offered_the_likeliest_words_first():
    few = Board(variant(weights={"batch": 1, "catch": 2, "watch": 9}).rules)
    assert candidate_list(few) == "Words that still fit (3, likeliest first): watch, catch, batch"
    assert second_choice(few, ()) == "watch"
    shown = candidate_list(Board(variant(weights=MANY).rules)).partition(": ")[2].split(", ")
    assert [MANY[word] for word in shown] == [500] * MOST_SHOWN


def test_the_rarer_everyday_words_are_held_out_only_where_they_are_answers():
    everyday = variant(lexicon="everyday").rules.lexicon
    assert held_out_answers(NYT) < held_out_answers(everyday)
    assert set(filter(is_held_out, everyday.answers)) <= held_out_answers(everyday)


def test_puzzles_are_refused_under_weights():
    with pytest.raises(InputError, match="drop the other rule options"):
        tasks("puzzles", variant(past=["cigar"]))
