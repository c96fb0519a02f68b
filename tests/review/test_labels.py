"""A label goes by what a player can know, and the loss stays what it is."""

import json
import random
from collections import defaultdict

import pytest
from pytest import approx

import sixtries
from sixtries import ScriptedModel
from sixtries.engine import engine_for
from sixtries.engine.values import SearchStoppedError
from sixtries.game.board import Board
from sixtries.game.feedback import Row, score
from sixtries.game.kinds import SOLVED_BELOW, Theme
from sixtries.game.lexicon import LENGTHS, Lexicon, load_lexicon
from sixtries.game.lies import LyingRules
from sixtries.game.puzzles import puzzle, puzzle_line
from sixtries.game.rules import Mode, Rules
from sixtries.game.tasks import tasks_for
from sixtries.review.alternatives import alternatives
from sixtries.review.grades import (
    WEIGHED_TWICE_UP_TO,
    Cause,
    Label,
    grade_game,
    label_for,
    weigh,
    weigh_fairly,
)
from sixtries.review.knowable import knowable, knowable_rules

NYT, EVERYDAY = Rules(), Rules(load_lexicon("everyday"))
TO_WRIST = "crane moist"  # WRIST is then the one answer that fits, and GRIST an everyday word
PARTS = ("logic_loss", "off_list_loss", "weak_loss")


def graded(secret, guesses, rules=NYT):
    rows = [Row(guess, score(guess, secret)) for guess in guesses.split()]
    return grade_game(engine_for(rules), rows, forfeited=True)


def test_an_everyday_word_off_the_list_keeps_its_loss_and_is_no_blunder():
    game = graded("wrist", f"{TO_WRIST} grist wrist")
    move = game.moves[2]
    wrist, grist = EVERYDAY.lexicon.weights_of(["wrist", "grist"])
    fair = (wrist - grist) / (wrist + grist)
    assert (move.loss, move.fair_loss, move.label) == (1, approx(fair), label_for(fair))
    assert move.label is not Label.BLUNDER
    assert (move.fair_best, move.fair_candidates, move.rare) == ("wrist", 2, True)
    assert list(move.parts()) == [(Cause.OFF_LIST, approx(1 - fair)), (Cause.WEAK, approx(fair))]
    assert game.adjusted_score == approx(game.par + sum(move.loss for move in game.moves))


def test_a_fitting_word_that_is_no_everyday_word_loses_it_all_to_the_list():
    move = graded("wrist", f"{TO_WRIST} frist").moves[2]
    assert (move.label, move.cause, move.rare) == (Label.BLUNDER, Cause.OFF_LIST, False)


def test_a_sure_win_is_missed_only_if_a_player_can_know_that_it_is_one():
    assert "missed_sure_win" not in graded("wrist", f"{TO_WRIST} moist").moves[2].faults
    assert "missed_sure_win" in graded("abbey", "crane kebab babel abbot").moves[3].faults


@pytest.mark.parametrize("mode", Mode)
def test_the_fair_loss_is_the_lesser_of_the_two_and_no_part_is_negative(mode):
    rules, dice, excused = Rules(mode=mode), random.Random(mode), 0
    own, everyday = engine_for(rules), engine_for(Rules(EVERYDAY.lexicon, mode=mode))
    for secret in dice.sample(NYT.lexicon.answers, 8):
        boards = [Board(rules), Board(rules, (Row("salet", score("salet", secret)),))]
        while not boards[-1].over:
            word = dice.choice(knowable(boards[-1]).candidates().words)
            boards.append(boards[-1].after(Row(word, score(word, secret))))
        game = grade_game(own, boards[-1].rows)
        for board, move in zip(boards[1:], game.moves[1:], strict=False):
            losses = (
                weigh(own, board, move.guess).loss,
                weigh(everyday, knowable(board), move.guess).loss,
            )
            assert (move.loss, move.fair_loss) == (losses[0], approx(min(losses)))
            assert move.label is label_for(move.fair_loss)
            assert (move.fair_best == move.guess) == (move.label is Label.BEST)
            excused += move.fair_loss < move.loss
        assert min(game.causes().values()) >= 0
    assert excused > 3


def test_an_opener_and_a_move_among_hundreds_of_words_are_labelled_by_their_own_loss():
    moves = graded("wrist", "pooch blend").moves
    assert moves[1].candidates > WEIGHED_TWICE_UP_TO
    for move in moves:
        assert (move.fair_loss, move.fair_best, move.cause) == (move.loss, move.best, Cause.WEAK)


@pytest.mark.parametrize("length", LENGTHS)
def test_each_default_list_is_known_as_everyday(length):
    assert knowable_rules(Rules(load_lexicon(None, length))).lexicon == load_lexicon(
        "everyday", length
    )


@pytest.mark.parametrize("name", ["original", "english"])
def test_another_shipped_list_keeps_its_answers_and_its_accepted_words(name):
    own = load_lexicon(name)
    rules = LyingRules(own, 9, lies=2)
    known = knowable_rules(rules)
    assert (known.max_guesses, known.lies, known.lexicon.guesses) == (9, 2, own.guesses)
    assert set(known.lexicon.weights_of(own.answers)) == {max(known.lexicon.weights)}
    assert known.lexicon.is_answer("grist")


def test_a_list_of_ones_own_and_one_with_weights_are_weighed_once():
    for lexicon in (
        Lexicon.of(NYT.lexicon.answers[::9]),
        EVERYDAY.lexicon,
        NYT.lexicon.after(["crane"]),
    ):
        assert knowable_rules(Rules(lexicon)).lexicon is lexicon


def test_stopping_an_engine_stops_its_second_weighing():
    engine = engine_for(NYT)
    second = engine.under(knowable_rules(NYT))
    engine.stop()
    with pytest.raises(SearchStoppedError):
        second.best_move(Board(EVERYDAY, (Row("crane", "aaaaa"),)))


def play(guesses, **options):
    model = ScriptedModel([f"ANSWER: {word}" for word in guesses.split()] + ["GIVE UP"])
    return sixtries.evaluate("router", model, secrets=["wrist"], out="run", **options)


def test_the_worst_move_and_the_replay_agree_with_the_label(sixtries_cli):
    (game,) = play(f"{TO_WRIST} grist wrist").games_table()
    move = sixtries.load_run("run").moves_table()[2]
    assert (game["worst_turn"], game["worst_loss"]) == (3, move["fair_loss"])
    assert game["worst_label"] == move["label"]
    assert "0 games" in sixtries_cli("games", "run", "--worst", "blunder")[1]
    replay = " ".join(sixtries_cli("replay", "run", "1")[1].split())
    assert "fits, but is a rarer word" in replay
    assert f"loses {move['fair_loss']:.2f} to WRIST among the 2 everyday words left" in replay


@pytest.mark.parametrize("lies", [0, 1])
def test_the_causes_add_up_to_the_loss_wherever_they_are_given(sixtries_cli, lies):
    variant = sixtries.variant(lies=lies, max_guesses=8 if lies else 6)
    run = play(f"{TO_WRIST} grist crane", variant=variant)
    (game,) = run.games_table()
    assert (abs(game["correction"]) > 0.01) == bool(lies) and game["forfeit_loss"] > 0
    assert sum(game[part] for part in (*PARTS, "forfeit_loss")) == approx(game["loss"])

    by_cause = defaultdict(float)
    for move in run.moves_table():
        by_cause["off_list_loss"] += move["loss"] - move["fair_loss"]
        cause = move["cause"] if move["fair_loss"] else "weak"
        by_cause[f"{cause}_loss"] += move["fair_loss"] + move["correction"]
    assert [by_cause[part] for part in PARTS] == approx([game[part] for part in PARTS])

    report = json.loads(sixtries_cli("report", "run", "--json")[1])
    (result,), (standing,) = report["results"], report["leaderboards"][0]["standings"]
    for figures in (result, standing, *result["variants"].values()):
        assert sum(figures[part] for part in (*PARTS, "stopping_loss")) == approx(game["loss"])
    told = [word for word in run.results[0].figures.causes().split() if word[-1].isdigit()]
    assert sum(map(float, told)) == approx(game["loss"], abs=0.02)

    record = next(run.games())
    totals = grade_game(engine_for(record.rules), record.rows, forfeited=True).totals()
    assert sum(totals[f"{cause}_loss"] for cause in Cause) == approx(totals["loss"])


def test_a_critique_tells_what_the_label_goes_by():
    episode = sixtries.Episode(tasks_for(["wrist"])[0], "skill")
    for word in f"{TO_WRIST} grist wrist".split():
        episode.guess(word)
    assert episode.move_rewards[2] == -1
    line = episode.critique.splitlines()[3]
    assert "GRIST, was a mistake, and cost 0.74" in line and "so does a commoner word" in line
    assert line.endswith("Not knowing the answer list cost 0.26 guesses more.")


def test_a_puzzle_is_solved_by_its_label_in_a_run_and_in_an_episode_alike(tmp_path):
    # No shipped puzzle has a move that only the list fails, but a user's file can.
    task, word = puzzle(Theme.WIDE, "guise", ["teary", "alive"], "own"), "snipe"
    (weighing,) = weigh_fairly(engine_for(NYT), [(task.board, word)])
    assert weighing.fair.loss < SOLVED_BELOW <= weighing.own.loss
    episode = sixtries.Episode(task, "win")
    episode.guess(word)
    (tmp_path / "one.txt").write_text(puzzle_line(task))
    model = ScriptedModel([f"ANSWER: {word}"])
    (game,) = sixtries.evaluate(
        "router", model, puzzles=tmp_path / "one.txt", out=tmp_path / "run"
    ).games_table()
    assert game["loss"] >= SOLVED_BELOW and game["solved"] and episode.won


def test_of_two_words_left_only_the_likelier_is_listed_as_a_best_move():
    rows = [Row("frisk", score("frisk", "wrist")), Row("grist", score("grist", "wrist"))]
    for weights, best in [((1, 4), {"wrist": 1.2}), ((1, 1), {"grist": 1.5, "wrist": 1.5})]:
        odds = dict(zip(("grist", "wrist"), weights, strict=True))
        engine = engine_for(sixtries.variant(weights=odds, guesses=["frisk"]).rules)
        assert {each.word: each.expected for each in alternatives(engine, rows)[1].best} == best
