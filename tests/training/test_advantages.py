"""Which reply earns which credit, in games that scripted replies play through the real levels."""

import asyncio
import itertools
import json
import math

import pytest

import sixtries
from sixtries.environment.credit import for_forfeit, for_guess, for_rejection
from sixtries.evaluation.referee import Referee
from sixtries.game.endings import Limits
from sixtries.game.kinds import Puzzle, Theme
from sixtries.game.tasks import Task
from sixtries.hosts.local import LocalGame
from sixtries.models.protocol import Reply, ToolCall
from sixtries.training.advantages import Decision, advantages_of, decisions_of, for_each_token

WORDS = ["light", "might", "night", "sight", "plant", "lemon"]
VARIANT = sixtries.variant(answers=WORDS, guesses=WORDS, max_guesses=4)
TASK = Task("night", VARIANT, None, "night")
REJECTIONS, PENALTY = 3, 0.25


def board(*words):
    game = TASK.start()
    for word in words:
        game.guess(word)
    return game.board


def calls(*made):
    """A reply that calls tools, each given as its name and its arguments."""
    named = enumerate(made)
    return Reply("", calls=tuple(ToolCall(t, json.dumps(x), f"call{n}") for n, (t, x) in named))


def click(word):
    return "click_word", {"word": word}


READ, CLEAR = ("read_game_board", {}), ("clear_word", {})
END = "end_game", {"status": "won"}


def decisions(level, replies, task=TASK):
    """Play until the replies run out, which is the limit of steps."""

    async def ask(request):
        reply = replies[request.step]
        return Reply(reply) if isinstance(reply, str) else reply, 0.0

    referee = Referee(LocalGame(task.start()), task, ask, Limits(REJECTIONS, len(replies)), 0)
    verdict = asyncio.run(referee.run(sixtries.player(level)))
    return decisions_of(task, verdict.events, REJECTIONS, PENALTY)


def test_a_reply_that_only_looks_shares_the_next_move_and_those_after_the_end_have_none():
    replies = [calls(click("plant")), calls(READ), "Hm.", calls(click("night"))]
    assert decisions("agent", [*replies, calls(READ), calls(click("light")), calls(END)]) == [
        ((), for_guess(board(), "plant"), 1),
        (board("plant").rows, for_guess(board("plant"), "night"), 3),
    ]


def test_a_reply_with_several_guesses_earns_the_credit_of_each():
    several = calls(click("light"), click("zzzzz"), CLEAR, click("plant"))
    after = board("light")
    paid = for_guess(board(), "light") + for_rejection(after, PENALTY) + for_guess(after, "plant")
    first, _ = decisions("agent", [several, calls(click("night"), END)])
    assert first == ((), pytest.approx(paid), 1)


def test_giving_up_costs_the_forfeit_to_that_reply_and_not_to_the_guess_before_it():
    assert decisions("router", ["ANSWER: light", "SHOW CLUES", "GIVE UP", "never asked"]) == [
        ((), for_guess(board(), "light"), 1),
        (board("light").rows, for_forfeit(board("light"), PENALTY, REJECTIONS), 2),
    ]


def test_at_the_limit_of_steps_the_last_decision_pays_the_forfeit():
    forfeit = for_forfeit(board("light"), PENALTY, REJECTIONS)
    idling = decisions("agent", [calls(click("light")), calls(READ), calls(READ)])
    assert idling == [((), for_guess(board(), "light"), 1), (board("light").rows, forfeit, 2)]
    late = decisions("agent", [calls(READ), calls(click("light"))])
    assert late == [((), for_guess(board(), "light") + forfeit, 2)]


def test_the_rejection_that_forfeits_is_charged_once():
    paid = [each.reward for each in decisions("workflow", ["ANSWER: zzzzz"] * 5)]
    rejection = for_rejection(board(), PENALTY)
    assert paid == [rejection, rejection, for_forfeit(board(), PENALTY, 1)]


def test_a_puzzle_ends_with_its_move_and_pays_no_forfeit():
    start = board("light")
    puzzle = Task("puzzle", VARIANT, None, "night", given=start.rows, kind=Puzzle(Theme.PROBE))
    assert decisions("workflow", ["No idea.", "ANSWER: might", "never asked"], puzzle) == [
        (start.rows, for_rejection(start, PENALTY), 1),
        (start.rows, for_guess(start, "might"), 1),
    ]


def test_every_token_has_its_decisions_advantage_and_those_after_the_end_have_none():
    made = [Decision((), -1.0, 2), Decision((), -2.0, 1)]
    assert for_each_token(made, [0.5, -0.25], [1, 2, 1, 2]) == [0.5, 0.5, 0.5, -0.25, 0.0, 0.0]


def test_the_baseline_is_the_other_games_in_the_position_or_else_on_the_turn_or_else_anywhere():
    light, plant, deep = board("light").rows, board("plant").rows, board("light", "plant").rows
    games = [
        [Decision(light, -1.0, 1), Decision(deep, -8.0, 1)],
        [Decision(light, -2.0, 1)],
        [Decision(plant, -4.0, 1)],
    ]
    assert advantages_of(games) == [[-1 + 2, -8 + 3], [-2 + 1], [-4 + 1.5]]
    assert advantages_of(games[:1]) == [[-1.0, -8.0]]


def test_the_baseline_leaves_the_expected_gradient_as_it_is():
    """A coin chooses junk or a word, and junk is asked for again once. All outcomes are summed."""
    chance = 0.3  # of junk, whose logit the gradient is taken by
    junk, word = (-1.0, chance, 1 - chance), (-0.2, 1 - chance, -chance)  # reward, p, d log p
    games = [[word], [junk, word], [junk, junk]]
    with_baseline = without = 0.0
    for batch in itertools.product(games, repeat=3):
        moves = [move for game in batch for move in game]
        weight = math.prod(p for _, p, _ in moves)
        found = advantages_of([[Decision((), paid, 1) for paid, _, _ in game] for game in batch])
        for (paid, _, slope), advantage in zip(moves, itertools.chain(*found), strict=True):
            with_baseline += weight * advantage * slope
            without += weight * paid * slope
    assert without < 0 and with_baseline == pytest.approx(without)
