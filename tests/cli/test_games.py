import json

import pytest

import sixtries
from sixtries import Board, Reply, ScriptedModel
from sixtries.engine import Engine
from tests.report import sample_runs
from tests.report.sample_runs import ANSWERS, SMALL

OPENER, SECRET = ANSWERS[0], ANSWERS[50]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Games 1 and 2 are on one secret. The model wins the first, after a repeat and a rejection."""
    words = [OPENER, "qzqzq", OPENER, SECRET, *[OPENER] * 3]
    model = ScriptedModel([Reply(f"ANSWER: {word}", f"Why not {word}?") for word in words])
    options = {"variant": SMALL, "concurrency": 1, "out": tmp_path_factory.mktemp("run")}
    secrets = [SECRET, ANSWERS[99]]
    return sixtries.evaluate(["workflow", "optimal"], model, secrets=secrets, **options).folder


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ("", [1, 2, 3, 4]),
        ("--entry opt", [2, 4]),
        ("--outcome lost", [3]),
        ("--fault not_a_word", [1, 3]),
        ("--worst mistake", [1, 3]),
        (f"--secret {SECRET.upper()}", [1, 2]),
        ("--sort loss --limit 2", [3, 1]),
        ("--outcome errored", []),
    ],
)
def test_games_are_filtered_and_sorted(sixtries_cli, run, options, numbers):
    listed = json.loads(sixtries_cli("games", run, *options.split(), "--json")[1])["games"]
    assert [game["game"] for game in listed] == numbers
    lines = sixtries_cli("games", run, *options.split())[1].splitlines()
    assert [int(line[0]) for line in lines[:-1] if line[:1].isdigit()] == numbers


def test_a_replay_has_each_reply_and_attempt_in_its_place(sixtries_cli, run):
    out = sixtries_cli("replay", run, 1)[1]
    parts = [f"Why not {OPENER}?", "best: ", "not_a_word", "QZQZQ was rejected", "broke: ", "Won"]
    assert [out.index(part) for part in parts] == sorted(out.index(part) for part in parts)
    assert "= score 3" in out and "This is round 2" not in out
    assert "This is round 2" in sixtries_cli("replay", run, 1, "--prompts")[1]
    assert "Why not" not in sixtries_cli("replay", run, 1, "--brief")[1]
    assert sixtries_cli("replay", run, SECRET, "--entry", "workflow")[1] == out


def test_a_move_has_the_engines_best_moves_which_agree_with_its_loss(sixtries_cli, run):
    attempts = json.loads(sixtries_cli("replay", run, 3, "--json")[1])["attempts"]
    moves = Engine(SMALL.rules).best_moves(Board(SMALL.rules), 3)
    assert attempts[0]["best"] == [[move.word, move.expected, True] for move in moves]
    for move in filter(lambda attempt: attempt["grade"], attempts):
        assert move["expected"] - move["best"][0][1] == pytest.approx(move["grade"]["loss"])
        assert len(move["words"]) in (0, move["grade"]["candidates"])


def test_a_row_that_no_event_tells_of_is_replayed_too(sixtries_cli):
    out = sixtries_cli("replay", sample_runs.from_a_page("daily"), 1)[1]
    assert "an unknown secret" in out and out.index(" C   R  (A)") < out.index(" G   L   O")


def test_what_a_model_says_stays_text(sixtries_cli):
    run = sample_runs.hostile("run").folder
    for command in (("games", run), ("replay", run, 1), ("replay", run, 2, "--prompts")):
        code, out, _ = sixtries_cli(*command)
        assert code == 0 and "red]tag[/nope]" in out and not set(out) & set("\x1b\x07\u202e")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("games --entry nobody", "choose from workflow@scripted, optimal"),
        ("games --variant Wordle-v9", "unknown variant"),
        ("games --outcome drawn", "drawn"),
        ("games --fault typo", "unknown fault 'typo'"),
        ("games --limit 0", "1 or more"),
        ("replay 5", "there is no game '5'"),
        (f"replay {SECRET}", "one of the numbers 1, 2"),
        ("replay 1 --brief --prompts", "give one"),
    ],
)
def test_bad_input_gets_one_line(sixtries_cli, run, arguments, cause):
    command, *rest = arguments.split()
    code, out, err = sixtries_cli(command, run, *rest)
    assert (code, out, err.count("\n")) == (2, "", 1) and cause in err
