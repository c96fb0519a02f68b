"""Measure how often a verdict is false when one looks again, and how soon a true one comes.

    python benchmarks/verdicts.py [FOLDER]

Three scripted players play 1,000 secrets twice, into FOLDER, which a later call uses again. Each
study draws its secrets from those. Two equal players are one player's two games, in either order.
"""

import random
import sys
import tempfile
from collections import Counter, defaultdict
from statistics import fmean, median

import numpy as np
from harder import Careless
from msgspec.structs import replace

import sixtries
from sixtries.evaluation.until_known import DEFAULT_MARGIN, round_ends
from sixtries.game.kinds import WholeGame
from sixtries.review.games import games_of, open_runs
from sixtries.review.tables import game_row
from sixtries.stats.comparison import compare_sides
from sixtries.stats.differences import correct_by_holm, ratio_differences, share_differences
from sixtries.stats.forms import Share
from sixtries.stats.looks import Looks
from sixtries.stats.measures import Tested, measures_of
from sixtries.stats.sides import Side

STUDIES, SECRETS = 1000, 500
TOLD_APART = ("better", "worse", "mixed")
TESTED = [each for each in measures_of(WholeGame) if each.tested is not Tested.NO]


def played(folder):
    """Give each player's two games on each secret."""
    players = [Careless(0.1), Careless(0.35), "random"]
    sixtries.evaluate(players, variant="Wordle-v0", split="all", limit=1000, repeats=2, out=folder)
    games = defaultdict(lambda: defaultdict(list))
    for row in map(game_row, games_of(open_runs([folder]))):
        games[row.entry][row.secret].append(row)
    return games


def study(dice, one, other):
    """Draw both sides' games."""
    sides = [], []
    for number, secret in enumerate(dice.choices(sorted(one), k=SECRETS)):
        first = dice.randrange(2)
        for side, row in zip(sides, (one[secret][first], other[secret][1 - first]), strict=True):
            side.append(replace(row, secret=str(number), problem=str(number)))
    return sides


def compared(sides, games, first_size, margin=None):
    facts = {"looks": Looks.at(games, first_size), "margin": margin, "most_secrets": SECRETS}
    pair = tuple(Side(str(n), WholeGame, rows[:games], **facts) for n, rows in enumerate(sides))
    return compare_sides([pair], faults=False)[0]


def until_known(sides):
    for games in round_ends(SECRETS):
        found = compared(sides, games, 0, DEFAULT_MARGIN)
        if found.is_known:
            break
    return found


def by_advice(sides, first_size):
    found = compared(sides, first_size, first_size)
    while found.more_games:
        found = compared(sides, found.games + found.more_games, first_size)
    return found


def after_every_game(studies, first_size):
    """Give the game at which each study first has a verdict. All are tested at once, for speed."""
    sums = {}
    for measure in TESTED:
        form = measure.form
        values = [[(form.parts(s), list(map(form.whole, s))) for s in each] for each in studies]
        sums[measure] = np.array(values, float)
    firsts = [None] * len(studies)
    for games in range(2, SECRETS + 1):
        looks, tests = Looks.at(games, first_size), []
        for measure, values in sums.items():
            if isinstance(measure.form, Share):
                tests.append(share_differences(values[..., :games], looks))
            else:
                tests.append(ratio_differences(values[..., :games], looks, [7] * len(studies)))
        for number, family in enumerate(zip(*tests, strict=True)):
            correct_by_holm(family)
            decisive = (
                f for m, f in zip(TESTED, family, strict=True) if m.tested is Tested.FOR_VERDICT
            )
            if firsts[number] is None and any(each.significant for each in decisive):
                firsts[number] = games
    return firsts


def report(label, ends):
    """`ends` has the game at which each study had a verdict of a gap, or None."""
    share = fmean(each is not None for each in ends)
    middle = median(SECRETS + 1 if each is None else each for each in ends)
    after = f", after a median of {middle:g} games" if share > 0.5 else ""
    print(f"  {label}: told apart in {share:.1%}{after}", flush=True)


def measure_pair(one, other):
    dice = random.Random(0)
    studies = [study(dice, one, other) for _ in range(STUDIES)]
    means = [fmean(r.adjusted_score for rows in p.values() for r in rows) for p in (one, other)]
    print(f"  {means[1] - means[0]:.3f} guesses apart")

    def ends(found):
        return [each.games if each.verdict in TOLD_APART else None for each in found]

    report("one look, at 50 games", ends(compared(each, 50, 50) for each in studies))
    report("a look after every game", after_every_game(studies, 1))
    report("the same, with 50 planned", after_every_game(studies, 50))
    report("20 games, then the advice", ends(by_advice(each, 20) for each in studies))
    found = list(map(until_known, studies))
    report("--until-known", ends(found))
    equal = [each.games for each in found if each.verdict == "equal"] or [0]
    print(f"    {dict(Counter(each.verdict for each in found))}; equal after {median(equal):g}")


def main(folder):
    games = played(folder)
    for one, other in [("careless-0.1", "careless-0.35"), ("careless-0.35",) * 2, ("random",) * 2]:
        print(f"{one} and {other}, in {STUDIES:,} studies of at most {SECRETS} games")
        measure_pair(games[one], games[other])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if len(sys.argv) > 1 else scratch)
