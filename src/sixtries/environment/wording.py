"""What a model reads and writes in an episode. No text depends on the secret before the end."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from sixtries.environment.episode import Episode
from sixtries.errors import InputError
from sixtries.files import read_text
from sixtries.game.board import Board
from sixtries.game.endings import Ending
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, FalseGreens, Row
from sixtries.game.kinds import WHOLE_GAME, TaskKind
from sixtries.game.letters import PLAIN, Alphabet
from sixtries.game.notation import NOT_THE_SECRET
from sixtries.game.rules import REJECTION_LIMIT, Rejection, RejectionKind, Rules
from sixtries.models.protocol import Reply
from sixtries.players.facts import example_word
from sixtries.players.parsing import final_answer
from sixtries.players.settings import PROMPT_VERSION
from sixtries.players.wording import Framing, facts_of_kind, wording_of

OVER = "Error: The game is over."
GUESS_WORD = "Play one guess and get its feedback."
THE_WORD = "The word to guess."
TEMPLATE = (
    "{{ rules }}\n\n{{ how_to_guess }} A rejected word costs no guess, "
    "but rejection number {{ max_rejections }} ends the game."
)

_ENDINGS: dict[Ending | None, str] = {
    Ending.REJECTION_LIMIT: "Too many rejections, so you forfeit",
    Ending.MOVES_MADE: "This game ends here",
    Ending.GAVE_UP: "You forfeit",
}
_FILE = re.compile(r".*\.(jinja2?|j2|txt|md)")


@dataclass(frozen=True)
class Dialect:
    """A dialect is how an adapter shows rows and asks for a guess."""

    marks: str  # for correct, present and absent
    show: Callable[[Row, Alphabet], str]
    how_to_guess: str  # may name an {example}, which is never an answer

    def prompt(
        self,
        rules: Rules,
        max_rejections: int = REJECTION_LIMIT,
        version: int = PROMPT_VERSION,
        template: str = TEMPLATE,
        kind: TaskKind = WHOLE_GAME,
    ) -> str:
        """Return the instructions, which are the same for every task of a variant and a kind."""
        if template == TEMPLATE:
            template = _framing(kind).instructions or TEMPLATE
        return _prompt(self, rules, kind.rejections(max_rejections), version, template, kind)

    def position(self, board: Board, kind: TaskKind = WHOLE_GAME) -> str:
        """Return what follows the instructions: nothing, or the rows that a task begins with."""
        if not board.rows:
            return ""
        rows = "\n".join(self.show(row, board.rules.alphabet) for row in board.rows)
        return "\n\n" + _framing(kind).given_rows.format(rows=rows, guesses_left=board.guesses_left)

    def tell(self, episode: Episode, result: Row | Rejection) -> str:
        """Say what is new after a step, and nothing else."""
        board, kind = episode.judge.board, episode.task.kind
        if not episode.judge.finished:
            return self.go_on(board, result)
        alphabet, verdicts = board.rules.alphabet, _framing(kind).verdicts
        secret = alphabet.capitals(episode.task.secret)
        if verdicts and isinstance(result, Row):
            right, wrong = verdicts
            verdict = right if board.won else wrong
            return verdict.format(word=alphabet.capitals(result.word), secret=secret)
        told = self.show(result, alphabet) if isinstance(result, Row) else f"Error: {result}."
        if board.won:
            return f"{told}\nYou won."
        if verdicts:
            return f"{told}\nThe word was {secret}."
        ending = "You lost" if board.over else _ENDINGS[episode.judge.ending]
        return f"{told}\n{ending}. The word was {secret}."

    def go_on(self, board: Board, result: Row | Rejection) -> str:
        """Say what is new after a step that led to this board and did not end the game."""
        if isinstance(result, Row):
            return f"{self.show(result, board.rules.alphabet)}\nGuesses left: {board.guesses_left}"
        return f"Error: {result}. It cost no guess."


def _framing(kind: TaskKind) -> Framing:
    """Return how such a task is put. No version differs from another in what an adapter uses."""
    return wording_of(PROMPT_VERSION).framing(kind)


@lru_cache(maxsize=128)
def _prompt(
    dialect: Dialect, rules: Rules, max_rejections: int, version: int, source: str, kind: TaskKind
) -> str:
    marks = zip(("correct", "present", "absent"), dialect.marks, strict=True)
    known, example = rules.facts() | facts_of_kind(kind) | dict(marks), example_word(rules.lexicon)
    statement = wording_of(version).rules_template(rules, kind).read_text("utf-8")
    stated = jinja2.Template(statement, trim_blocks=True)
    known |= {
        "rules": stated.render(known).strip(),
        "how_to_guess": dialect.how_to_guess.format(example=example),
        "example": example,
        "max_rejections": max_rejections,
    }
    sandbox = SandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True)
    try:
        return sandbox.from_string(source).render(known).strip()
    except Exception as error:  # a template is a program, and can raise anything
        names = ", ".join(sorted(known))
        raise InputError(f"the prompt cannot be filled in: {error}; it can use {names}") from error


def read_template(prompt: str | Path | None) -> str:
    """Return the template that the option `prompt` gives, as a file's name or as the text."""
    if prompt is None:
        return TEMPLATE
    if isinstance(prompt, str) and re.search(r"\s", prompt) and not _FILE.fullmatch(prompt):
        return prompt
    source = read_text(prompt)
    if not source.strip():
        raise InputError(f"the prompt {prompt} is empty: write the instructions in it")
    if re.search(r"{%-?\s*block ", source):
        cure = "an environment's prompt is one message, so write it without blocks"
        raise InputError(f"{prompt} is a prompt for a level of eval: {cure}")
    return source


def read_answer(text: str, alphabet: Alphabet = PLAIN, cut_off: bool = False) -> str | Rejection:
    """Return the word after the last `ANSWER:`. A reply that was cut off has no last one."""
    if cut_off:
        reason = "The reply was cut off at the token limit, so reason more briefly"
        return Rejection(RejectionKind.UNPARSABLE, "", reason)
    return final_answer(Reply(text), alphabet)


_GYX = str.maketrans({CORRECT: "G", PRESENT: "Y", ABSENT: "X"})
_LIED = f" ({NOT_THE_SECRET})"


def _beside(row: Row, alphabet: Alphabet) -> str:
    lied = _LIED if type(row) is FalseGreens else ""
    return f"{alphabet.capitals(row.word)} -> {row.feedback}{lied}"


def _beneath(row: Row, alphabet: Alphabet) -> str:
    letters, marks = alphabet.capitals(row.word), row.feedback.translate(_GYX)
    lied = _LIED if type(row) is FalseGreens else ""
    return f"Feedback:\n{' '.join(letters)}\n{' '.join(marks)}{lied}"


TOOL = Dialect("cpa", _beside, "You play by calling tools. Call guess_word to make a guess.")
ANSWER = Dialect("cpa", _beside, 'End each reply with your guess, as in "ANSWER: {example}".')
BRACKETS = Dialect(
    "GYX", _beneath, "End each reply with your guess in square brackets, as in [{example}]."
)
