"""A mechanic that is defined outside the package, as `docs/architecture.md` says."""

import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

import sixtries
from sixtries import InputError, Row, Rules, ScriptedModel
from sixtries.game.lies import LyingRules


@dataclass(frozen=True)
class Foggy(Rules):
    """The last tiles of a wrong guess are always grey."""

    hidden: int = 1

    mechanic = "foggy"
    template = Path(__file__).with_name("foggy.jinja")

    def row(self, board, word, secret, seed=0):
        marks = sixtries.score(word, secret)
        return Row(word, marks if word == secret else marks[: -self.hidden] + "a" * self.hidden)

    def fitting(self, board, words):
        return tuple(
            word
            for word in words
            if all(self.row(board, row.word, word) == row for row in board.rows)
        )


FOGGY = sixtries.variant(mechanic=partial(Foggy, hidden=2))


@pytest.fixture
def played(tmp_path):
    model = ScriptedModel(["ANSWER: aside", "ANSWER: abide"])
    run = sixtries.evaluate(
        ["workflow", "random"], model, variant=FOGGY, secrets=["abide"], out=tmp_path
    )
    return run, model


def test_it_is_played_by_its_own_rules_and_stated_in_its_own_words(played):
    run, model = played
    prompt = " ".join(message.text for message in model.requests[1].messages)
    assert "The last 2 tiles" in prompt and "ASIDE -> cacaa" in prompt
    assert run.results[0].mean_score == 2


def test_it_is_stored_by_name_and_opened_again_with_its_fields(played, tmp_path):
    games = list(sixtries.load_run(tmp_path).games())
    assert [game.rules for game in games] == [FOGGY.rules] * 2
    assert all(game.secret in game.board.candidates().words for game in games)
    assert sixtries.write_report(tmp_path).exists()


def test_it_is_refused_a_grade(played, tmp_path):
    assert [result.adjusted_score for result in played[0].results] == [None, None]
    for attempt in (
        lambda: sixtries.grade(tmp_path),
        lambda: sixtries.hint(variant=FOGGY),
        lambda: sixtries.engine_for(FOGGY.rules),
        lambda: sixtries.Engine(FOGGY.rules),
        lambda: sixtries.Episode(sixtries.task(FOGGY), reward="skill"),
        lambda: sixtries.evaluate("optimal", variant=FOGGY, limit=1, out=tmp_path / "optimal"),
    ):
        with pytest.raises(InputError, match="foggy"):
            attempt()


def test_a_program_that_lacks_it_says_so_and_never_takes_it_for_wordle(played, tmp_path):
    command = [sys.executable, "-m", "sixtries", "games", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "the mechanic 'foggy' is none of wordle, lies" in done.stderr


def test_other_values_of_its_fields_are_other_rules(played, tmp_path):
    with pytest.raises(InputError, match="hidden"):
        sixtries.evaluate(
            "random", variant=sixtries.variant(mechanic=Foggy), secrets=["abide"], out=tmp_path
        )


@pytest.mark.parametrize("rules", [{"mechanic": Foggy}, {"lies": 1}])
def test_a_run_does_not_go_on_once_the_statement_of_its_rules_is_edited(
    tmp_path, monkeypatch, rules
):
    chosen = sixtries.variant(**rules)
    options = {"variant": chosen, "grade": False, "out": tmp_path / "run"}
    sixtries.evaluate("random", limit=1, **options)
    (edited := tmp_path / "edited.jinja").write_text(chosen.rules.template.read_text("utf-8") + ".")
    monkeypatch.setattr(type(chosen.rules), "template", edited)
    with pytest.raises(InputError, match="statement of its rules"):
        sixtries.evaluate("random", limit=2, **options)


def test_a_name_that_is_taken_is_refused():
    with pytest.raises(InputError, match="has a mechanic called lies"):
        type("Mine", (LyingRules,), {"mechanic": "lies"})


class Anagrams(Rules):
    def row(self, board, word, secret, seed=0):
        return Row(
            word, "ccccc" if sorted(word) == sorted(secret) else sixtries.score(word, secret)
        )


class Unmarked(Rules):
    def row(self, board, word, secret, seed=0):
        return Row(word, "ccccc" if word == secret else "?????")


class Configured(Rules):
    def __init__(self, lexicon, max_guesses, mode, hidden=1):
        super().__init__(lexicon, max_guesses, mode)
        object.__setattr__(self, "hidden", hidden)


def least_then_slate(mechanic, out):
    model, of = (
        ScriptedModel(["ANSWER: least", "ANSWER: slate"]),
        sixtries.variant(mechanic=mechanic),
    )
    return sixtries.evaluate("workflow", model, variant=of, secrets=["slate"], grade=False, out=out)


def test_a_win_on_another_word_than_the_secret_is_still_one_when_it_is_read(tmp_path):
    (game,) = least_then_slate(Anagrams, tmp_path).games()
    assert (game.outcome, len(game.rows), game.board.won) == ("won", 1, True)


@pytest.mark.parametrize(
    ("mechanic", "cure"),
    [(Unmarked, "give each letter c, p or a"), (partial(Configured, hidden=3), "frozen dataclass")],
)
def test_what_could_not_be_read_back_is_never_stored(tmp_path, mechanic, cure):
    with pytest.raises(InputError, match=cure):
        least_then_slate(mechanic, tmp_path)
    assert not any(file.stat().st_size for file in tmp_path.glob("games.jsonl"))
