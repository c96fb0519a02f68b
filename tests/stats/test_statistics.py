import random
from dataclasses import replace
from statistics import fmean

import pytest
from msgspec import structs
from scipy import stats

from sixtries import InputError
from sixtries.formatting import number_range, percent_range
from sixtries.game.board import Outcome
from sixtries.game.kinds import WholeGame
from sixtries.review.tables import GameRow
from sixtries.stats.comparison import compare_sides
from sixtries.stats.differences import Difference
from sixtries.stats.intervals import mean_interval, t_quantile, wilson
from sixtries.stats.looks import Looks
from sixtries.stats.measures import ADJUSTED_SCORE, PASS_K, PUZZLE_LOSS, SCORE, WIN_RATE, Unit
from sixtries.stats.sides import Side


@pytest.mark.parametrize(("won", "games"), [(0, 10), (1, 10), (194, 200), (30, 30)])
def test_the_wilson_interval_agrees_with_scipy(won, games):
    expected = stats.binomtest(won, games).proportion_ci(method="wilson")
    assert wilson([[i < won] for i in range(games)]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("units", [2, 3, 4, 5, 30, 201, 14_855])
def test_students_quantile_agrees_with_scipy(units):
    assert t_quantile(units) == pytest.approx(stats.t.ppf(0.975, units - 1), rel=1e-9)


def test_repeats_do_not_pass_for_more_secrets():
    once = [[i < 7] for i in range(10)]
    assert wilson([each * 50 for each in once]) == pytest.approx(wilson(once))
    assert mean_interval([each * 50 for each in once]) == pytest.approx(mean_interval(once))


def test_without_skew_the_interval_of_a_mean_is_students():
    values = [1, 2, 3, 4, 5]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval([[value] for value in values]) == pytest.approx(tuple(expected))
    assert mean_interval([[1, 2]]) is None


def card(secret, score, repeat=0, failed=0, loss=None):
    graded = {} if loss is None else {"par": 3.4, "loss": loss, "adjusted_score": 3.4 + loss}
    return GameRow(
        **dict.fromkeys(["run", "entry", "player", "variant", "ending"], "simulated"),
        **dict.fromkeys(["game", "calls", "seconds", "given", "wrong_feedback"], 0),
        **dict.fromkeys(["input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens"], 0),
        **dict.fromkeys(["model", "error", "cost", "tokens", "imported_from", "date"]),
        **dict.fromkeys(["theme", "seeing"]),
        **dict.fromkeys(["rows", "dropped", "served_models"], ()),
        **graded,
        kind=WholeGame.name,
        task=f"task {secret}",
        repeat=repeat,
        secret=f"secret {secret}",
        problem=f"problem {secret}",
        outcome=Outcome.WON if score < 7 else Outcome.LOST,
        score=score,
        allowed=6,
        guesses_left=6,
        accepted=min(score, 6),
        rejected=failed,
        faults=("not_a_word",) * failed,
    )


@pytest.mark.parametrize("values", [[7, 7, 7], [0.3, 0.1 + 0.2, 0.3], [3, 3 + 1e-11, 3 - 1e-11]])
def test_values_that_agree_but_for_rounding_have_no_interval(values):
    assert mean_interval([[value] for value in values]) is None


def test_games_that_went_alike_give_their_means_no_interval():
    lost = [card(secret, 7, loss=3.37) for secret in range(3)]
    assert SCORE.figure(lost) == (7, None)
    assert ADJUSTED_SCORE.figure(lost) == (pytest.approx(6.77), None)


def test_a_player_who_never_loses_has_no_interval_of_no_width():
    flawless = [card(secret, 3, loss=0.0) for secret in range(3)]
    optimal = [structs.replace(row, player="optimal", exact=True) for row in flawless]
    assert [each.figure(optimal).interval for each in (ADJUSTED_SCORE, PUZZLE_LOSS)] == [None] * 2


@pytest.mark.parametrize("looks", Looks)
def test_no_interval_lacks_width_or_leaves_what_is_possible(looks):
    chance, seen = random.Random(0), 0
    figures = {SCORE: (1, 7), ADJUSTED_SCORE: (3.4, 7), PUZZLE_LOSS: (0, 6), WIN_RATE: (0, 1)}
    widest = {"mean_score": 6, "adjusted_score": 6, "win_rate": 1, "legal_rate": 1}

    def games(count):
        drawn = ((chance.choice([1, 7, 7]), chance.choice([0, 3.6, 4.2])) for _ in range(count))
        return [card(n, s, 0, chance.choice([0, 9]), loss) for n, (s, loss) in enumerate(drawn)]

    for _ in range(200):
        count = chance.randint(1, 5)
        a, b = (Side(name, WholeGame, games(count), looks=looks) for name in "ab")
        (found,) = compare_sides([(a, b)], faults=False)
        intervals = [(each.figure(a.rows).interval, ends) for each, ends in figures.items()]
        intervals += [(found.measures[name].ci, (-most, most)) for name, most in widest.items()]
        for interval, (least, most) in intervals:
            if interval:
                seen += 1
                assert least - 1e-9 <= interval[0] < interval[1] - 1e-6 < most
    assert seen > 1000


def test_a_narrow_interval_is_never_written_as_one_of_no_width():
    assert number_range((6.779, 6.783)) == "6.77-6.79"
    assert number_range((3.414, 3.414)) == "3.41-3.41"
    assert number_range((6.774, 6.783)) == "6.77-6.78"
    assert percent_range((0.498, 0.502)) == "49-51%"
    assert percent_range((0.996, 1.0)) == "99.6-100%"
    gap = Difference(4.0, 3.0, 1.0, (0.998, 1.002), 0.5)
    assert gap.cells(Unit.GUESSES)[3] == "+0.99 to +1.01"


def in_hard_mode(row):
    return structs.replace(row, problem=f"hard {row.problem}")


def simulated(chance, hardness, repeats, handicap=0.0):
    """Secrets differ in how hard they are, so games on one secret go together."""
    cards = []
    for secret, hard in enumerate(hardness):
        for repeat in range(repeats):
            loss = chance.expovariate(1) + hard + handicap
            score = min(7, max(2, round(3.4 + loss + chance.gauss(0, 0.7))))
            cards.append(card(secret, score, repeat, int(chance.expovariate(1.5)), loss))
    return Side("simulated", WholeGame, cards, repeats)


def duel(chance, secrets, repeats=1, handicap=0.0):
    hardness = [chance.random() * 2 for _ in range(secrets)]
    sides = simulated(chance, hardness, repeats), simulated(chance, hardness, repeats, handicap)
    return compare_sides([sides])[0]


@pytest.mark.parametrize(
    ("secrets", "repeats", "trials"), [(30, 1, 600), (200, 1, 300), (15, 4, 400)]
)
def test_equal_players_are_told_apart_in_about_5_percent_of_trials_or_fewer(
    secrets, repeats, trials
):
    chance = random.Random(secrets)
    found = [duel(chance, secrets, repeats) for _ in range(trials)]
    called = fmean(any(d.significant for d in each.measures.values()) for each in found)
    covered = [
        fmean(each.measures[name].ci[0] <= 0 <= each.measures[name].ci[1] for each in found)
        for name in found[0].measures
    ]
    print(f"called different: {called:.1%}; intervals cover: {covered}")
    assert called <= 0.06 and min(covered) >= 0.92


def test_a_real_difference_is_found_and_the_advice_on_games_is_about_right():
    chance = random.Random(0)
    assert fmean(duel(chance, 100, handicap=0.6).verdict == "better" for _ in range(50)) > 0.85
    unsure = [duel(chance, 40, handicap=0.3) for _ in range(100)]
    advised = sorted(each.more_games for each in unsure if each.more_games)
    enough = 40 + advised[len(advised) // 2]
    assert fmean(duel(chance, enough, handicap=0.3).verdict == "better" for _ in range(40)) > 0.7


def sides(a, b):
    return [
        tuple(
            Side(n, WholeGame, [card(i, s) for i, s in enumerate(each)])
            for n, each in (("A", a), ("B", b))
        )
    ]


def test_the_win_rate_test_is_the_exact_mcnemar_and_holm_corrects_it():
    (found,) = compare_sides(sides([6] * 12 + [7] * 2 + [4] * 20, [7] * 12 + [6] * 2 + [4] * 20))
    wins = found.measures["win_rate"]
    assert wins.p == pytest.approx(stats.binomtest(2, 14).pvalue)
    assert wins.p < wins.p_corrected <= 3 * wins.p
    assert found.sentence == "A is better than B in win rate and score."


def test_the_score_test_is_the_paired_t_test():
    chance = random.Random(1)
    a, b = ([chance.randint(2, 7) for _ in range(50)] for _ in range(2))
    score, expected = compare_sides(sides(a, b))[0].measures["mean_score"], stats.ttest_rel(a, b)
    assert (score.p, *score.ci) == pytest.approx((expected.pvalue, *expected.confidence_interval()))


def test_three_games_prove_nothing_however_alike():
    (found,) = compare_sides(sides([3, 3, 3], [4, 4, 4]))
    assert found.verdict == "cannot_tell" and found.more_games >= 3


def test_a_gap_that_never_varies_has_no_interval_and_the_sign_tests_p():
    (found,) = compare_sides(sides([3, 4, 5] * 4, [4, 5, 6] * 4))
    score = found.measures["mean_score"]
    assert (score.difference, score.ci, found.measures["legal_rate"].ci) == (-1, None, None)
    assert score.p == pytest.approx(stats.binomtest(0, 12).pvalue) and found.verdict == "better"


def test_identical_results_are_no_difference():
    (found,) = compare_sides(sides([3, 4, 7], [3, 4, 7]))
    assert (found.verdict, found.more_games) == ("cannot_tell", None)


def test_sides_with_no_common_task_are_refused():
    with pytest.raises(InputError, match="no task in common"):
        compare_sides([(Side("A", WholeGame, [card(1, 3)]), Side("B", WholeGame, [card(2, 3)]))])


def test_a_secret_under_other_rules_is_no_new_secret():
    def twice(side):
        return replace(side, rows=[*side.rows, *map(in_hard_mode, side.rows)])

    ((a, b),) = sides([6] * 12 + [7] * 2 + [4] * 20, [7] * 12 + [6] * 2 + [4] * 20)
    once, again = (compare_sides([pair])[0] for pair in ((a, b), (twice(a), twice(b))))
    assert (again.secrets, again.games) == (34, 68)
    for name, each in once.measures.items():
        assert each.p == pytest.approx(again.measures[name].p)
        assert each.ci == pytest.approx(again.measures[name].ci)
    intervals = [WIN_RATE.figure(side.rows).interval for side in (b, twice(b))]
    assert intervals[0] == pytest.approx(intervals[1])


def test_pass_k_counts_each_variant_of_a_secret_apart():
    cards = [card(0, 3, repeat) for repeat in range(2)]
    cards += [in_hard_mode(card(0, score, n)) for n, score in enumerate((3, 7))]
    side = Side("A", WholeGame, cards, 2)
    assert PASS_K.figure(cards, 2).value == compare_sides([(side, side)])[0].pass_k[0] == 0.5


def test_a_comparison_pools_its_games_and_says_what_it_left_out():
    cards = [card(0, 3, repeat) for repeat in range(3)] + [card(1, 7)]
    errored = structs.replace(card(2, 7), outcome=Outcome.ERRORED)
    a = Side("A", WholeGame, [*cards, errored], 3, limits=(10, None))
    b = Side("B", WholeGame, [*cards, card(2, 4), card(3, 4)], 3, limits=(1, None))
    (found,) = compare_sides([(a, b)])
    assert found.measures["win_rate"].a == WIN_RATE.figure(cards, 3).value == 0.75
    assert found.notes == [
        "Left out of A: 1 game that errored.",
        "Left out of B: 2 games that had no partner.",
        "The two were run with different --max-rejections or --max-steps.",
    ]


def test_pairs_that_are_tested_together_get_what_each_gets_alone():
    chance = random.Random(2)
    hardness = [chance.random() for _ in range(12)]
    players = [simulated(chance, hardness[:secrets], 2) for secrets in (12, 12, 12, 7)]
    pairs = [(a, b) for n, a in enumerate(players) for b in players[:n]]
    for together, pair in zip(compare_sides(pairs), pairs, strict=True):
        (alone,) = compare_sides([pair])
        for name, each in (alone.measures | alone.faults).items():
            found = (together.measures | together.faults)[name]
            assert (found.a, found.b, found.p, *found.ci) == pytest.approx(
                (each.a, each.b, each.p, *each.ci)
            )
