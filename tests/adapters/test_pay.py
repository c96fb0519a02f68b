"""A server pays alike a client that adds up the calls and one that keeps the last."""

from itertools import starmap

import pytest

from sixtries import Episode, tasks
from sixtries.environment.course import spec_of
from tests.adapters.drivers import flags, openenv, openreward, ors_sdk
from tests.adapters.test_server import through_trls_spec
from tests.support.servers import serving

LIMIT, PENALTY = 4, 0.125
TASKS = tasks("train", "Wordle-v0")[:7]
SCRIPTS = [
    ["crane"] * 6,
    ["crane", TASKS[1].secret],
    ["zzzzz", "crane", TASKS[2].secret, "moist"],
    ["crane", *["zzzzz"] * LIMIT],
    ["zzzzz"] * 3 + ["crane"] * 6,
    ["crane"],
    ["zzzzz"],
]
PAYS = [("win", PENALTY), ("efficiency", PENALTY), ("skill", 0.0), ("skill", PENALTY)]


def due(reward, penalty):
    """Each game's total beyond that of quitting at once, or nothing if it just stops."""

    def for_game(task, words):
        episode = Episode(task, reward, LIMIT, penalty)
        quitting = episode.total
        for word in words:
            if not episode.finished:
                episode.guess(word)
        return episode.total - quitting if episode.finished else 0

    return list(starmap(for_game, zip(TASKS, SCRIPTS, strict=True)))


def test_what_is_due():
    assert due("win", PENALTY) == [0.5, 1.5, 1.375, 0, 0.125, 0, 0]
    lost, won, *_ = due("skill", 0)
    assert lost < 1 < 3 < won


@pytest.mark.parametrize(("reward", "penalty"), PAYS)
@pytest.mark.parametrize("driver", [ors_sdk, openreward, openenv], ids=lambda d: d.__name__)
def test_the_sum_of_the_calls_and_the_last_are_both_what_is_due(driver, reward, penalty):
    scripts = [{"task": spec_of(t), "words": w} for t, w in zip(TASKS, SCRIPTS, strict=True)]
    games = driver.play(scripts, reward, "train", rejection_penalty=penalty, max_rejections=LIMIT)
    paid = [[each for each, _ in game["steps"] if each is not None] for game in games]
    assert [sum(calls) for calls in paid] == pytest.approx(due(reward, penalty))
    assert [calls[-1] for calls in paid] == pytest.approx(due(reward, penalty))


def test_trls_spec_is_paid_what_is_due():
    options = {"reward": "skill", "rejection_penalty": PENALTY, "max_rejections": LIMIT}
    with serving("--variant=Wordle-v0", *flags(options)) as url:
        _, kept, added = zip(*through_trls_spec(url, SCRIPTS), strict=True)
    assert list(kept) == list(added) == pytest.approx(due("skill", PENALTY))
