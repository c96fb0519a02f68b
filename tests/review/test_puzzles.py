import hashlib
import json
import random
from collections import Counter

import pytest

import sixtries
from sixtries import Board, Engine, InputError, ScriptedModel, tasks, variant
from sixtries.game.kinds import Theme
from sixtries.game.puzzles import puzzle_line, read_puzzles, variant_of
from sixtries.game.tasks import is_held_out
from sixtries.review.grades import weigh
from tests.support.scripts import click, guess

# BATCH, CATCH, HATCH, MATCH and PATCH are left, with two guesses to go.
FAMILY = "probe catch sowed lying fjord quart"


@pytest.fixture
def family(tmp_path):
    (path := tmp_path / "family.txt").write_text(FAMILY)
    return path


def test_the_splits_are_large_legal_and_apart():
    test, train = tasks("puzzles"), tasks("puzzles-train")
    assert len(test) >= 300 and len(train) >= 3 * len(test)
    assert {each.kind.theme for each in test[:5]} == set(Theme)
    assert all(is_held_out(each.secret) for each in test)
    assert not any(is_held_out(w) for t in train for w in (t.secret, *(r.word for r in t.given)))
    sets = [{each.start().board.candidates().words for each in split} for split in (test, train)]
    assert sets[0].isdisjoint(sets[1])


def test_the_splits_are_pinned_since_runs_name_their_puzzles_by_place():
    texts = ("\n".join(map(puzzle_line, tasks(split))) for split in ("puzzles", "puzzles-train"))
    found = [hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts]
    assert found == ["75d401f2790f", "b47277c7d0c3"]


@pytest.mark.parametrize("theme", Theme)
def test_no_verdict_hangs_on_the_answer_list(theme):
    """The same rules, with every common word as a possible secret, give the same verdicts."""
    ours = variant_of(theme).rules
    wider = variant(answers=ours.lexicon.common, mode=ours.mode).rules
    shipped = [each for each in tasks("puzzles") if each.kind.theme == theme]
    for each in random.Random(0).sample(shipped, 4):
        boards = each.board, Board(wider, each.given)
        best = [Engine(board.rules).best_guess(board) for board in boards]
        for word in (*best, *boards[1].candidates().words):
            assert len({weigh(Engine(b.rules), b, word).loss < 0.15 for b in boards}) == 1


def test_optimal_solves_all_and_a_fitting_word_fails_the_probes(tmp_path):
    run = sixtries.evaluate(["optimal", "random"], split="puzzles", out=tmp_path)
    optimal, fitting = run.results
    assert all((s.solved_rate, s.mean_loss) == (1, 0) for s in optimal.puzzles.values())
    assert optimal.puzzles["all"].puzzles == optimal.answered == len(tasks("puzzles"))
    assert fitting.puzzles["probe"].solved == 0 and fitting.puzzles["one_word"].solved_rate == 1
    assert max(fitting.puzzles[theme].solved_rate for theme in ("trap", "wide")) < 0.5
    whole_games = (fitting.win_rate, fitting.mean_score, fitting.adjusted_score, fitting.par)
    assert whole_games == (None,) * 4 and (fitting.won, fitting.lost) == (0, 0)
    (found,) = sixtries.compare(tmp_path)
    assert list(found.measures) == ["solved_rate", "mean_loss", "legal_rate"]
    assert found.verdict == "better"


@pytest.mark.parametrize(
    ("player", "reply"),
    [
        ("chat", "chomp"),
        ("workflow", "ANSWER: chomp"),
        ("router", "ANSWER: chomp"),
        ("tools", guess("chomp")),
        ("agent", click("chomp")),
    ],
)
def test_every_level_sees_the_position_and_gets_one_call(player, reply, family, tmp_path):
    model = ScriptedModel([reply])
    run = sixtries.evaluate(player, model, puzzles=family, out=tmp_path / "run")
    (request,), (game,) = model.requests, run.games_table()
    assert "QUART" in " ".join(message.text for message in request.messages)
    assert (game["outcome"], game["solved"], game["faults"]) == ("answered", True, [])


def test_hitting_the_secret_is_no_better_than_any_other_fitting_word(family, tmp_path):
    def played(reply):
        out = tmp_path / reply[-5:]
        run = sixtries.evaluate("router", ScriptedModel([reply]), puzzles=family, out=out)
        return {name: run.games_table()[0][name] for name in ("outcome", "solved", "loss", "luck")}

    hit, miss = played("ANSWER: catch"), played("ANSWER: patch")
    assert hit == miss == {"outcome": "answered", "solved": False, "loss": 0.2, "luck": None}
    assert played("GIVE UP") == {
        "outcome": "forfeited",
        "solved": False,
        "loss": pytest.approx(0.8),
        "luck": None,
    }


def test_a_run_of_puzzles_grows_and_takes_no_other_split_of_puzzles(sixtries_cli):
    command = ("eval", "--player", "random", "--out", "run")
    assert (
        "run sixtries grade"
        in sixtries_cli(*command, "--split", "puzzles", "--limit", 5, "--no-grade")[1]
    )
    code, out, error = sixtries_cli(*command, "--split", "puzzles", "--limit", 10)
    assert code == 0 and "adding 5 tasks" in error and "win rate" not in out
    assert all(word in out for word in ("solved", *Theme))
    assert "A puzzle of the theme" in sixtries_cli("replay", "run", 1)[1]
    assert (
        "split (was puzzles, now puzzles-train)"
        in sixtries_cli(*command, "--split", "puzzles-train")[2]
    )
    assert "puzzles are positions of" in sixtries_cli("eval", "--split", "puzzles", "--lies", 1)[2]


def test_tasks_lists_the_rows_and_the_theme_but_no_secret(sixtries_cli):
    listed = json.loads(sixtries_cli("tasks", "--split", "puzzles", "--json")[1])["tasks"]
    assert min(Counter(each["theme"] for each in listed).values()) >= 50
    assert all(each["rows"] and "secret" not in each for each in listed)


def test_mining_finds_the_shipped_puzzles_again(sixtries_cli):
    assert sixtries_cli("puzzles", "--count", 1, "--out", "mined.txt")[0] == 0
    assert list(map(puzzle_line, read_puzzles("mined.txt"))) == list(
        map(puzzle_line, tasks("puzzles")[:5])
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no puzzles"),
        ("easy catch crane", "line 1: unknown theme"),
        ("\nprobe catch", "line 2: write a theme"),
        ("probe catch zzzzz", "line 1: no game under way"),
        ("probe catch cat", "line 1: the guess has 3 letters"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, message, family):
    family.write_text(text)
    with pytest.raises(InputError, match=message):
        read_puzzles(family)


def test_a_file_reads_as_a_spreadsheet_saves_it(family):
    clean = read_puzzles(family)
    family.write_text(f"# mine\r\n{FAMILY.upper().replace(' ', ';')};;\r\n\r\n", "utf-8-sig")
    assert read_puzzles(family) == clean
