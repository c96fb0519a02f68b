from dataclasses import replace

import pytest

from sixtries import Board, Episode, GameOverError, InputError, Row, Rules, Wordle, task
from sixtries.environment.wording import TOOL
from sixtries.game.endings import Ending
from sixtries.game.kinds import WHOLE_GAME, Puzzle, Theme
from sixtries.records.events import Guessed
from sixtries.records.judge import Judge

ABIDE = replace(task(), secret="abide")


def test_the_first_ending_stands():
    judge = Judge(Board(Rules()), WHOLE_GAME, max_rejections=1, max_steps=1)
    assert (judge.take_step(), judge.take_step()) == (True, False)
    judge.reject(judge.board.refusal("zzzzz"))
    judge.give_up()
    judge.stop(Ending.ERROR, "too late")
    assert (judge.ending, judge.error, judge.outcome) == (Ending.STEP_LIMIT, None, "forfeited")


def test_a_task_can_give_rows_and_ask_for_one_move():
    episode = Episode(replace(ABIDE, given=(Row("crane", "aapac"),), kind=Puzzle(Theme.WIDE)))
    assert not episode.guess("zzzzz").finished
    assert episode.guess("slate").finished
    assert (episode.judge.ending, len(episode.board.rows)) == (Ending.MOVES_MADE, 2)
    assert [each.row.word for each in episode.judge.events if isinstance(each, Guessed)] == [
        "slate"
    ]
    with pytest.raises(GameOverError):
        episode.guess("abide")


@pytest.mark.parametrize("row", [Row("crane", "aaaaa"), Row("abide", "ccccc")])
def test_a_given_row_must_fit_the_secret_and_leave_a_game(row):
    with pytest.raises(InputError, match="no game under way"):
        replace(ABIDE, given=(row,)).start()


def test_another_mechanic_overrides_the_rules_alone(tmp_path):
    class GreensOnly(Rules):
        template = tmp_path / "rules.jinja"

        def row(self, board, word, secret, seed=0):
            return Row(word, super().row(board, word, secret).feedback.replace("p", "a"))

        def fitting(self, board, words):
            rows = board.rows
            return tuple(w for w in words if all(self.row(board, r.word, w) == r for r in rows))

    GreensOnly.template.write_text("Only {{ correct }} is ever shown.")
    game = Wordle("abide", GreensOnly())
    assert game.guess("crane") == Row("crane", "aaaac")
    assert {"abide", "voice"} <= set(game.board.candidates().words)
    assert TOOL.prompt(game.rules).startswith("Only c is ever shown.")
