"""What a model reads and writes in an episode. No text depends on the secret before the end."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import jinja2

from sixtries.environment.episode import Episode
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row
from sixtries.game.letters import capitals, is_letters
from sixtries.game.rules import REJECTION_LIMIT, Rejection, RejectionKind, Rules
from sixtries.models.protocol import Reply
from sixtries.models.thinking import split_thinking
from sixtries.players.parsing import final_answer
from sixtries.players.prompting import FOLDER, example_word

OVER = "Error: The game is over."
GUESS_WORD = "Play one guess and get its feedback."
THE_WORD = "The word to guess."

_BRACKETED = re.compile(r"\[ ?([^\[\]\s]{2,40}) ?\]")


@dataclass(frozen=True)
class Wording:
    marks: str  # for correct, present and absent
    show: Callable[[Row], str]
    how_to_guess: str  # may name an {example}, which is never an answer

    def prompt(self, rules: Rules, max_rejections: int = REJECTION_LIMIT) -> str:
        """The same for every task of a variant."""
        return _prompt(self, rules, max_rejections)

    def tell(self, episode: Episode, result: Row | Rejection) -> str:
        """What is new after a step, and nothing else."""
        told = self.show(result) if isinstance(result, Row) else f"Error: {result}."
        board, secret = episode.board, episode.secret
        if secret is None and isinstance(result, Row):
            return f"{told}\nGuesses left: {board.guesses_left}"
        if secret is None:
            return f"{told} It cost no guess."
        if board.won:
            return f"{told}\nYou won."
        ending = "You lost" if board.over else "Too many rejections, so you forfeit"
        return f"{told}\n{ending}. The word was {capitals(secret)}."


@lru_cache(maxsize=64)
def _prompt(wording: Wording, rules: Rules, max_rejections: int) -> str:
    template = jinja2.Template((FOLDER / "rules.jinja").read_text("utf-8"), trim_blocks=True)
    stated = template.render(
        dict(zip(("correct", "present", "absent"), wording.marks, strict=True)),
        length=rules.length,
        max_guesses=rules.max_guesses,
        mode=rules.mode,
        english=rules.lexicon.shipped,
    )
    how = wording.how_to_guess.format(example=example_word(rules.lexicon))
    limit = f"A rejected word costs no guess, but rejection number {max_rejections} ends the game."
    return f"{stated.strip()}\n\n{how} {limit}"


def read_answer(text: str) -> str | Rejection:
    """The word after the last `ANSWER:`, as the workflow player reads it."""
    return final_answer(Reply(text))


def read_brackets(text: str) -> str | Rejection:
    """The last word in square brackets, outside the model's thinking."""
    words = [word for word in _BRACKETED.findall(split_thinking(text)[1]) if is_letters(word)]
    reason = "The reply must end with one word in square brackets"
    return words[-1] if words else Rejection(RejectionKind.UNPARSABLE, "", reason)


_GYX = str.maketrans({CORRECT: "G", PRESENT: "Y", ABSENT: "X"})


def _beside(row: Row) -> str:
    return f"{capitals(row.word)} -> {row.feedback}"


def _beneath(row: Row) -> str:
    return f"Feedback:\n{' '.join(capitals(row.word))}\n{' '.join(row.feedback.translate(_GYX))}"


TOOL = Wording("cpa", _beside, "You play by calling tools. Call guess_word to make a guess.")
ANSWER = Wording("cpa", _beside, 'End each reply with your guess, as in "ANSWER: {example}".')
BRACKETS = Wording(
    "GYX", _beneath, "End each reply with your guess in square brackets, as in [{example}]."
)
