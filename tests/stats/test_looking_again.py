"""Verdicts hold their error rate however often one looks, and advice keeps to what there is."""

import itertools
import math
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate

import sixtries
from sixtries.review.games import games_of, open_runs
from sixtries.review.tables import game_row
from sixtries.stats.comparison import LOOKED_AGAIN, compare_sides
from sixtries.stats.differences import greatest_gap, ratio_differences, share_differences
from sixtries.stats.entries import run_entries
from sixtries.stats.looks import PRIOR_SECRETS, Looks, lasting_p, lasting_reach
from tests.evaluation.test_stored_runs import RUNS
from tests.stats.test_statistics import sides, simulated

STUDIES = 2000


def test_the_evidence_is_the_likelihood_ratio_of_a_mixture_over_effects():
    gaps = np.array([0.3, -0.1, 0.8, 0.2, 0.0, 0.5, 0.4, 0.1, 0.6])

    def likelihood(effect):
        def at(scale):
            return math.exp(-((gaps / scale - effect) ** 2).sum() / 2) / scale ** (len(gaps) + 1)

        return integrate.quad(at, 0.02, 20, points=[0.2, 0.5, 1], epsabs=0)[0]

    def weighed(effect):
        density = math.sqrt(PRIOR_SECRETS / math.tau) * math.exp(-PRIOR_SECRETS * effect**2 / 2)
        return density * likelihood(effect)

    t = gaps.mean() / gaps.std(ddof=1) * math.sqrt(len(gaps))
    expected = likelihood(0) / integrate.quad(weighed, -3, 4)[0]
    assert lasting_p(np.array([t]), len(gaps))[0] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("secrets", [10, 80, 5000])
def test_the_interval_ends_where_p_is_five_percent(secrets):
    assert lasting_p(np.array([lasting_reach(secrets)]), secrets)[0] == pytest.approx(0.05)


def losses(dice, shape, scale=1.0):
    """Most games lose little, and a few much."""
    return scale * dice.exponential(0.25, shape) * (dice.random(shape) < 0.5)


def first_verdicts(a, b, looks_at, test, tests=1):
    """Each study's first number of games with a verdict, when one looks after every game."""
    ones = np.ones_like(a)
    pairs = np.stack([np.stack([a, ones], 1), np.stack([b, ones], 1)], 1)
    first = np.full(len(a), np.inf)
    for games in range(a.shape[1], 1, -1):
        p = np.array([each.p for each in test(pairs[..., :games], looks_at(games))])
        first[p * tests < 0.05] = games
    return first


def by_ratio(pairs, looks):
    return ratio_differences(pairs, looks, [7] * len(pairs))


@pytest.mark.parametrize("planned", [1, 30])
@pytest.mark.parametrize("of", ["losses", "wins"])
def test_equal_players_get_few_false_verdicts_with_a_look_after_every_game(of, planned):
    dice, shape = np.random.default_rng(0), (2, STUDIES, 100)
    values = losses(dice, shape) if of == "losses" else 1.0 * (dice.random(shape) < 0.6)
    test = by_ratio if of == "losses" else share_differences
    held = first_verdicts(*values, lambda games: Looks.at(games, planned), test)
    naive = first_verdicts(*values[:, :300], lambda games: Looks.ONE, test)
    assert np.isfinite(held).mean() <= 0.055 < np.isfinite(naive).mean() / 2


def test_players_a_tenth_of_a_guess_apart_are_told_apart_after_a_median_of_under_80_games():
    dice, shape = np.random.default_rng(0), (300, 120)
    a, b = losses(dice, shape, 0.3), losses(dice, shape, 1.1)
    assert b.mean() - a.mean() == pytest.approx(0.1, abs=0.003) and (b - a).std() > 0.23
    assert np.median(first_verdicts(a, b, lambda games: Looks.ANY, by_ratio, tests=4)) <= 80


def test_equal_players_get_few_false_verdicts_when_one_follows_the_advice():
    chance, false = random.Random(0), 0
    for _ in range(300):
        hardness = [chance.random() * 2 for _ in range(150)]
        whole, games = [simulated(chance, hardness, 1) for _ in range(2)], 20
        while games:
            facts = {"looks": Looks.at(games, 20), "most_secrets": 150}
            pair = tuple(replace(side, rows=side.rows[:games], **facts) for side in whole)
            (found,) = compare_sides([pair], faults=False)
            games = found.more_games and games + found.more_games
            assert not games or games <= 150
        false += found.is_known
    assert false / 300 <= 0.055


def test_a_rare_collapse_is_seldom_taken_for_equality():
    """One player throws away 3% of its games, at 3.5 guesses each, and else plays as the other."""
    dice, called = np.random.default_rng(0), 0
    for _ in range(200):
        gaps, ones = 3.5 * (dice.random(200) < 0.03), np.ones(200)
        pairs = (((gaps[:n], ones[:n]), (0 * ones[:n], ones[:n])) for n in range(8, 201, 8))
        called += any(greatest_gap(pair, 2.0) < 0.1 for pair in pairs)
    assert called / 200 <= 0.07


@pytest.mark.parametrize(
    ("most", "more", "said"),
    [
        (10_000, 200, "about 200 more games each"),
        (150, 110, "the 110 secrets left may show it"),
        (110, 40, "small but unsure, and 40 more games each"),
        (40, None, "they have played every secret"),
    ],
)
def test_advice_never_asks_for_more_secrets_than_there_are(most, more, said):
    ((a, b),) = sides([3] * 20 + [4] * 20, [4] * 12 + [3] * 12 + [4] * 16)
    (found,) = compare_sides([(replace(a, most_secrets=most), b)])
    assert (found.verdict, found.more_games) == ("cannot_tell", more) and said in found.sentence


def test_nobody_is_told_to_stop_while_the_true_gap_may_be_large_enough_to_show():
    def advice(games):
        ((a, b),) = sides([3, 4] * games + [3], [4, 3] * games + [4])
        return compare_sides([(replace(a, most_secrets=2 * games + 100), b)])[0]

    assert advice(8).more_games == 17 and "unsure" in advice(8).sentence
    assert advice(500).more_games is None
    assert "any gap is too small to show on the 99 secrets left" in advice(500).sentence


@pytest.mark.parametrize("looks", Looks)
def test_an_interval_leaves_out_zero_just_if_its_own_p_is_under_five_percent(looks):
    dice = np.random.default_rng(0)
    a, b, ones = dice.normal(0.5, 1, (300, 40)), np.zeros(40), np.ones(40)
    found = by_ratio([((each, ones), (b, ones)) for each in a], looks)
    assert {(each.p < 0.05, each.ci[0] > 0) for each in found} == {(True, True), (False, False)}


def test_a_run_with_errored_games_gets_its_one_look_only_when_they_are_played(tmp_path):
    def looks(failing):
        calls = itertools.count()

        def reply(request):
            if next(calls) in failing:
                raise sixtries.ModelError("down")
            return "ANSWER: crane"

        model = sixtries.ScriptedModel(reply)
        sixtries.evaluate(["workflow", "random"], model, split="riddles", limit=8, out=tmp_path)
        return sixtries.compare(tmp_path)[0].looks

    assert [looks({0, 1}), looks({0}), looks(())] == [Looks.OTHER, Looks.OTHER, Looks.ONE]


def test_no_puzzle_is_advised_that_the_run_cannot_get(tmp_path):
    def most(folder):
        runs = open_runs([folder])
        return run_entries(runs, map(game_row, games_of(runs)))[0].side().most_secrets

    traps = {"split": "puzzles", "variant": "Wordle-v0-hardcore", "limit": 2, "grade": False}
    assert most(sixtries.evaluate("random", out=tmp_path / "traps", **traps).folder) == 30
    retired = shutil.copytree(RUNS / "format_2_puzzles", tmp_path / "retired")
    assert most(retired) == sixtries.load_run(retired).results[0].planned
    assert [each.options for each in sixtries.compare(retired)] == [None] * 3


def test_a_run_is_tested_by_how_it_came_to_its_size(tmp_path):
    def looks(out, player=("random", "entropy"), **options):
        usual = {"variant": "Wordle-v0", "grade": False, "out": tmp_path / out}
        sixtries.evaluate(player, **usual | options)
        return {(each.a, each.b): each.looks for each in sixtries.compare(tmp_path / out)}

    pair = ("random", "entropy")
    assert looks("a", limit=8) == looks("a", limit=8) == {pair: Looks.ONE}
    assert set(looks("a", "optimal", limit=6).values()) == {Looks.ONE}  # a newcomer is no look
    assert looks("a", limit=9)[pair] is Looks.OTHER
    assert LOOKED_AGAIN in sixtries.compare(tmp_path / "a")[0].notes
    looks("b", limit=6)
    assert looks("b", limit=6, repeats=2) == {pair: Looks.OTHER}
    looks("c", limit=2)
    assert looks("c", limit=9) == {pair: Looks.ANY}  # two games could give no verdict


def test_a_run_that_was_cut_short_gets_its_one_look_when_it_is_finished(tmp_path):
    def interrupt(game):
        if game.task.id.endswith("07"):
            raise sixtries.FatalModelError("stop")

    usual = {"variant": "Wordle-v0", "grade": False, "out": tmp_path, "limit": 12, "concurrency": 1}
    sixtries.evaluate(["random", "entropy"], on_game=interrupt, **usual)
    assert sixtries.compare(tmp_path)[0].looks is Looks.OTHER
    sixtries.evaluate(["random", "entropy"], **usual)
    assert sixtries.compare(tmp_path)[0].looks is Looks.ONE


def test_an_import_that_adds_games_is_a_further_look(tmp_path):
    secrets = [task.secret for task in sixtries.tasks("test", "Wordle-v0")]
    log, out = tmp_path / "games.csv", tmp_path / "run"
    for count, expected in [(8, Looks.ONE), (8, Looks.ONE), (9, Looks.OTHER)]:
        lines = [f"{name},{word},{word}" for word in secrets[:count] for name in "ab"]
        log.write_text("\n".join(["model,secret,guesses", *lines]))
        sixtries.import_games(log, out, grade=False)
        assert sixtries.compare(out)[0].looks is expected


def test_baselines_take_no_verdict_from_a_pair_of_models():
    ((a, b),) = sides([3] * 30, [4] * 8 + [3] * 22)
    baselines = [replace(b, name=f"baseline {n}", baseline=True) for n in range(3)]
    (alone,) = compare_sides([(a, b)])
    beside = compare_sides([(a, b), *((a, each) for each in baselines)])
    assert alone.verdict == "better" and beside[0].measures == alone.measures
    assert beside[1].verdict == "cannot_tell"
