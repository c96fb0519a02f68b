"""The same games through every framework. Each test is a fault that other environments have."""

import json
import random
import re
from functools import cache
from importlib import import_module

import pytest

from sixtries import Episode, Rejection, Row, score, tasks, variant
from sixtries.engine import engine_for
from sixtries.environment.course import spec_of
from sixtries.game.tasks import position
from sixtries.review.grades import grade_game, weigh

DRIVERS = "episode ors_sdk openreward openenv mcp gymnasium textarena trl verifiers inspect_ai"
SERVED = ["ors_sdk", "openreward", "openenv"]
SEE_A_STOP = ("textarena", "trl", "verifiers", "inspect_ai")  # and tell of its forfeit
WRONG = ["crane", "moist", "pudgy", "whelk", "fjord", "vixen"]
SECRET, CLUELESS = "the secret", "a word that ignores the clues"
PLAIN, STRICT, LONG = "Wordle-v0", "Wordle-v0-hardcore", "Wordle-v0-long"
GAMES = {
    "total loss": (PLAIN, WRONG),
    "junk": (PLAIN, ["zzzzz", "cat"]),
    "quits": (PLAIN, ["crane"]),
    "wins at last": (PLAIN, [*WRONG[:5], SECRET]),
    "too late": (PLAIN, [*WRONG, SECRET]),
    "plays on": (PLAIN, ["crane", SECRET, "moist"]),
    "plurals": (PLAIN, ["boxes", "taxes", "zzzzz", SECRET]),
    "repeats": (PLAIN, ["crane", "crane", SECRET]),
    "hardcore": (STRICT, ["crane", CLUELESS, SECRET]),
    "stalls": (STRICT, ["crane", *[CLUELESS] * 10, SECRET]),
    "long": (LONG, [SECRET]),
}
WITH_SKILL = ("total loss", "junk", "quits", "plays on")


def deal():
    unused = tasks("test")
    for name, (of, words) in GAMES.items():
        unused.remove(task := next(each for each in unused if each.variant.id == of))
        given = {SECRET: task.secret, CLUELESS: "crane"}
        yield name, (task, [given.get(word, word) for word in words])


DEALT = dict(sorted(deal(), key=lambda game: tasks("test").index(game[1][0])))


def expected(name):
    """What each word must get, by the rules alone. None is for a word after the end."""
    (task, words), results = DEALT[name], []
    game = task.start()
    for word in words:
        over = game.board.over or sum(isinstance(each, Rejection) for each in results) == 10
        results.append(None if over else game.guess(word))
    return results


@cache
def played(driver, reward):
    def can_play(task, words):
        in_lexicon = set(words) <= task.variant.rules.lexicon.accepted
        return in_lexicon or not hasattr(driver, "WORDS_ONLY")

    names = [n for n in DEALT if can_play(*DEALT[n]) and (reward != "skill" or n in WITH_SKILL)]
    scripts = [{"task": spec_of(DEALT[name][0]), "words": DEALT[name][1]} for name in names]
    before = random.getstate()
    results = dict(zip(names, driver.play(scripts, reward), strict=True))
    return results, random.getstate() == before


@pytest.fixture(params=DRIVERS.split(), scope="module")
def driver(request):
    return import_module(f"tests.adapters.drivers.{request.param}")


@pytest.fixture
def games(driver):
    return played(driver, "win")[0]


def rows_in(text):
    beside = re.findall(r"([A-Z]+) -> ([cpa]+)", text)
    beneath = re.findall(r"((?:[A-Z] )+[A-Z])\n((?:[GYX] )+[GYX])", text)
    tiles = str.maketrans("GYX", "cpa", " ")
    return [Row(w.replace(" ", "").lower(), m.translate(tiles)) for w, m in beside + beneath]


def test_each_result_is_the_final_answers_row_on_the_tasks_secret_and_no_history(driver, games):
    for name, game in games.items():
        results = expected(name)
        if hasattr(driver, "ENDS_BY_ITSELF"):
            results = [each for each in results if each is not None][
                : 10 if name == "stalls" else 9
            ]
        assert [rows_in(text) for text in game["told"]] == [
            [each] if isinstance(each, Row) else [] for each in results
        ], name
        assert rows_in(game.get("prompt", "")) == []


def test_only_a_win_pays_and_one_on_the_last_guess_pays_in_full(games):
    winners = {"wins at last", "plays on", "plurals", "repeats", "hardcore", "long"}
    for name, game in games.items():
        assert (game["won"], game["reward"]) == (name in winners, float(name in winners)), name


def test_efficiency_pays_more_for_an_earlier_win(driver):
    pay = {"long": 1, "plays on": 5 / 6, "hardcore": 5 / 6, "plurals": 4 / 6, "repeats": 4 / 6}
    pay["wins at last"] = 1 / 6
    for name, game in played(driver, "efficiency")[0].items():
        assert (game["won"], game["reward"]) == (name in pay, pytest.approx(pay.get(name, 0))), name


def test_skill_is_a_lost_games_score_less_the_adjusted_score(driver):
    for name, game in played(driver, "skill")[0].items():
        rows = [each for each in expected(name) if isinstance(each, Row)]
        graded = grade_game(engine_for(DEALT[name][0].variant.rules), rows, forfeited=True)
        assert game["reward"] == pytest.approx(7 - graded.adjusted_score, abs=1e-6), name
        assert game["won"] == (name == "plays on")


def test_each_move_is_credited_once_with_minus_its_loss_and_a_rejection_as_a_wasted_guess(driver):
    for name, game in played(driver, "skill")[0].items():
        board, wanted = DEALT[name][0].board, []
        engine = engine_for(board.rules)
        for result in filter(None, expected(name)):
            if isinstance(result, Row):
                wanted.append(-weigh(engine, board, result.word).loss)
                board = board.after(result)
            else:
                wanted.append(-engine.worst_loss(board))
        if not board.over and driver.__name__.endswith(SEE_A_STOP):
            wanted.append(engine.best_move(board).expected - board.guesses_left - 1)
        assert game["credits"] == pytest.approx(wanted, abs=1e-6), name


def test_skill_ends_with_a_critique_and_the_other_rewards_give_neither_it_nor_credits(driver):
    games = played(driver, "skill")[0]
    assert games["plays on"]["critique"].startswith("The game was won in 2 guesses.")
    assert "Guess 5, FJORD, was" in games["total loss"]["critique"]
    if driver.__name__.endswith(SEE_A_STOP):
        assert games["quits"]["critique"].startswith("The game was forfeited after 1 guess.")
    else:
        assert games["quits"]["critique"] is None
    for game in played(driver, "win")[0].values():
        assert (game["credits"], game["critique"]) == ([], None)


@pytest.mark.parametrize("driver", ["episode", "gymnasium", *SERVED], indirect=True)
def test_the_reward_comes_once_at_the_step_that_finishes_and_none_after_it(games):
    """So a client that adds up the rewards and one that keeps the last both see the win."""
    assert games["plays on"]["steps"] == [[0, False], [1, True], [None, True]]
    assert games["too late"]["steps"] == [[0, False]] * 5 + [[0, True], [None, True]]
    assert games["stalls"]["steps"] == [[0, False]] * 10 + [[0, True], [None, True]]


def test_a_guess_after_the_end_is_refused(driver, games):
    for name in ("too late", "plays on", "stalls"):
        if hasattr(driver, "ENDS_BY_ITSELF"):
            assert len(games[name]["told"]) < len(DEALT[name][1])
        else:
            assert games[name]["told"][-1] == "Error: The game is over."


def test_hardcore_names_the_clue_that_a_guess_breaks(games):
    refusal = expected("hardcore")[1]
    assert re.search("must", refusal.reason)
    assert refusal.reason in games["hardcore"]["told"][1]
    assert "fit all the marks" in games["hardcore"].get("prompt", "fit all the marks")


@pytest.mark.parametrize("driver", DRIVERS.replace("gymnasium", "").split(), indirect=True)
def test_the_lexicon_decides_what_is_a_word(games):
    secret, told = DEALT["plurals"][0].secret, games["plurals"]["told"]
    assert rows_in(" ".join(told[:2])) == [Row(w, score(w, secret)) for w in ("boxes", "taxes")]
    assert "ZZZZZ was rejected: Not in word list" in told[2]


@pytest.mark.parametrize("driver", DRIVERS.replace("gymnasium", "").split(), indirect=True)
def test_the_prompt_states_the_variant_and_is_the_same_for_all_its_tasks(games):
    prompts = {(GAMES[name][0], game["prompt"]) for name, game in games.items()}
    assert len(prompts) == 3
    assert "7-letter English word in at most 9" in dict(prompts)[LONG]
    for of, prompt in prompts:
        examples = re.findall(r"\[(\w+)\]|ANSWER: (\w+)", prompt)
        answers = tasks("test", of)[0].variant.rules.lexicon.answers
        assert not {"".join(each) for each in examples} & set(answers)


def test_the_secret_appears_nowhere_before_the_end(games):
    for name, game in games.items():
        results = [each for each in expected(name) if each is not None]
        open_steps = len(results) - (name not in ("junk", "quits"))
        seen = [game.get("prompt"), game["told"][:open_steps], game["visible"][:open_steps]]
        assert DEALT[name][0].secret not in json.dumps(seen, default=repr).lower(), name


@pytest.mark.parametrize("driver", ["episode", "gymnasium", "textarena"], indirect=True)
def test_the_global_random_state_is_left_alone(driver):
    assert played(driver, "win")[1]


@pytest.mark.parametrize("driver", [*SERVED, "trl", "verifiers", "inspect_ai"], indirect=True)
def test_the_splits_are_ours_which_share_no_secret_and_can_all_be_won(driver):
    train, test = tasks("train"), tasks("test")
    assert driver.task_ids("train") == [each.id for each in train]
    assert not {each.secret for each in train} & {each.secret for each in test}
    assert all(each.start().guess(each.secret).won for each in train + test)


ONE_CLIENT = DRIVERS.replace("openreward", "").split()  # the two ORS clients meet one server
OWN_PROMPT = (
    "Find a word of {{ length }}. {{ rules }} {{ how_to_guess }} Limit: {{ max_rejections }}."
)


@pytest.mark.parametrize("driver", ONE_CLIENT, indirect=True)
def test_every_adapter_takes_rules_lies_limits_a_penalty_and_a_prompt(driver, tmp_path):
    (prompt := tmp_path / "own.jinja").write_text(OWN_PROMPT)
    rules = {"lies": 1, "max_guesses": 3}
    first, second, third = tasks("test", variant(**rules))[:3]
    junk = [] if hasattr(driver, "WORDS_ONLY") else ["zzzzz"]  # under lies every action is legal
    games = [(first, [*junk, "crane", first.secret]), (second, WRONG[:3]), (third, ["crane"])]
    scripts = [{"task": spec_of(task), "words": words} for task, words in games]
    options = rules | {"max_rejections": 2, "rejection_penalty": 0.125, "prompt": str(prompt)}
    won, lost, quits = results = list(driver.play(scripts, "win", **options))
    assert [each["reward"] for each in results] == [1 - 0.125 * len(junk), 0, -0.25]
    shown = second.start()
    assert rows_in(" ".join(lost["told"])) == [shown.guess(word) for word in WRONG[:3]]
    assert shown.board.rows[0].feedback != score(WRONG[0], second.secret)
    if "prompt" in won:
        assert re.fullmatch(
            r"(?s)Find a word of 5\..* at most 3 guesses.* Limit: 2\.", quits["prompt"]
        )


@pytest.mark.parametrize("driver", ONE_CLIENT, indirect=True)
def test_a_puzzle_shows_its_rows_takes_one_move_and_pays_for_the_best_and_not_for_luck(driver):
    probes = [each for each in tasks("puzzles-train") if each.kind.theme == "probe"][:2]
    engine = engine_for(probes[0].variant.rules)
    moves = [engine.best_guess(probes[0].board), probes[1].secret]
    assert weigh(engine, probes[1].board, moves[1]).loss >= 0.15
    scripts = [{"task": spec_of(t), "words": [w, w]} for t, w in zip(probes, moves, strict=True)]
    results = list(driver.play(scripts, "win", "puzzles-train"))
    assert [(each["won"], each["reward"]) for each in results] == [(1, 1), (0, 0)]
    for puzzle, result in zip(probes, results, strict=True):
        assert len(rows_in(" ".join(result["told"]))) == 1
        assert "prompt" not in result or rows_in(result["prompt"]) == list(puzzle.given)


@pytest.mark.parametrize("driver", DRIVERS.split(), indirect=True)
def test_a_seed_gives_one_position_which_takes_one_move_and_can_be_critiqued(driver):
    drawn = (position("Wordle-v0", seed) for seed in range(20))
    chosen = [each for each in drawn if len(each.given) > 1][:2]
    moves = [engine_for(chosen[0].variant.rules).best_guess(chosen[0].board), "fuzzy"]
    scripts = [{"task": spec_of(t), "words": [w, w]} for t, w in zip(chosen, moves, strict=True)]
    options = {"variant": PLAIN, "critique": True}
    if driver.__name__.endswith(("gymnasium", "textarena")):
        del options["variant"]  # their ids name it
    results = list(driver.play(scripts, "efficiency", "positions-train", **options))
    assert [(each["won"], each["reward"]) for each in results] == [(1, 1), (0, 0)]
    for task, word, result in zip(chosen, moves, results, strict=True):
        alone = Episode(task)
        assert rows_in(" ".join(result["told"])) == [alone.guess(word).result]
        assert "prompt" not in result or rows_in(result["prompt"]) == list(task.given)
        assert f"Guess {len(task.given) + 1}, {word.upper()}, was" in result["critique"]
        assert (result["critique"], result["credits"]) == (alone.critique, [])
