"""Prompts from template files, and the facts that a template can use."""

import copy
import hashlib
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.sandbox import SandboxedEnvironment

from sixtries.errors import InputError
from sixtries.files import read_text
from sixtries.game.board import Board, WordList
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row
from sixtries.game.letters import capitals
from sixtries.game.lexicon import Lexicon
from sixtries.game.notation import clue_summary
from sixtries.game.rules import Rejection, RejectionKind, Rules
from sixtries.models.protocol import Message
from sixtries.players.demonstration import in_text, reasoning
from sixtries.players.settings import Assist, Settings
from sixtries.players.shots import Game, Shots
from sixtries.sampling import spread

FOLDER = Path(__file__).parent / "prompts"
BLOCKS = ("system", "example_turn", "example_reply", "turn", "reply")
MOST_SHOWN = 100  # candidates in one prompt
_ASKED_AFRESH = ("workflow", "router")  # in every round
_NO_EXAMPLE = "{% endblock %}{% block example_reply %}{% endblock %}"
# Plurals, which no shipped list has as answers.
EXAMPLES = "cats notes planes parents pictures questions characters instruments"
SHOTS_AS_TURNS = (
    "The first games in this conversation are examples, with other secrets, and each ends with "
    "the winning guess. A program generated their replies from the clues."
)
SHOTS_AS_TEXT = (
    "Example games, with other secrets. A program generated their reasoning from the clues."
)


@cache
def _environment() -> jinja2.Environment:
    # Sandboxed, because people pass prompt files around.
    return SandboxedEnvironment(
        loader=jinja2.FileSystemLoader(FOLDER),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


class Prompt:
    """A level's template, in blocks: the instructions, an example exchange, and each turn.

    A user's file replaces the blocks that it defines. A file with no blocks is the instructions,
    and our example, which might contradict them, is left out. Its `reply` block, if it has one,
    writes the replies of example games and of training data.
    """

    def __init__(self, level: str, settings: Settings, file: str | Path | None = None) -> None:
        self._level, self._settings, self._file = level, settings, file
        self._shots = Shots()
        # Spaces at a line's end cannot be seen, but would change what the model reads.
        lines = [] if file is None else read_text(file).split("\n")
        self._source = "\n".join(line.rstrip(" \t") for line in lines) if lines else None
        sources = [(FOLDER / f"{name}.jinja").read_text("utf-8") for name in ("rules", level)]
        if self._source is not None:
            sources.append(self._source)
            self._try_out()
        self.checksum = hashlib.sha256("".join(sources).strip().encode()).hexdigest()[:16]

    @cached_property
    def _templates(self) -> list[jinja2.Template]:
        own = [] if self._source is None else [self._compile(self._source)]
        return [*own, _environment().get_template(f"{self._level}.jinja")]

    def __getstate__(self) -> dict[str, Any]:
        """Templates do not pickle. They are compiled again, with no need of the file."""
        return {name: value for name, value in vars(self).items() if name != "_templates"}

    def with_shots(self, shots: Shots) -> "Prompt":
        changed = copy.copy(self)
        changed._shots = shots
        return changed

    def opening(self, board: Board, registry: str = "") -> tuple[Message, ...]:
        """The instructions, then the example as a turn: small models keep no format without one."""
        known = facts(board, self._settings, registry=registry)
        system, turns = [self._render("system", known)], []
        if example := self._render("example_reply", known):
            asked = Message("user", self._render("example_turn", known))
            turns = [asked, Message("assistant", example)]
        games = self._shots.games(board.rules)
        if games and self._level == "tools":  # providers refuse calls that their model never made
            system += [SHOTS_AS_TEXT, *map(self._told, games)]
        elif games:
            system.append(SHOTS_AS_TURNS)
            for shot in (turn for game in games for turn in game):
                said = self.reply(shot.board, shot.row.word, reasoning(shot.board, shot.row.word))
                turns += [self.turn(shot.board), Message("assistant", said)]
        return Message("system", "\n\n".join(system)), *turns

    def turn(
        self, board: Board, rejections: Sequence[Rejection] = (), address: str = ""
    ) -> Message:
        known = facts(board, self._settings, rejections) | {"address": address}
        return Message("user", self._render("turn", known))

    def reply(self, board: Board, word: str, why: str) -> str:
        """What a model should write to play the word, at a level that reads text."""
        if "reply" in self._templates[0].blocks:
            known = facts(board, self._settings) | {"word": word, "reasoning": why}
            return self._render("reply", known)
        return word if self._settings.assist is Assist.CHOICES else in_text(self._level, word, why)

    def _told(self, game: Game) -> str:
        steps = (
            f"{reasoning(turn.board, turn.row.word)}\n"
            f"Guess: {capitals(turn.row.word)} -> {self._settings.feedback.show(turn.row)}"
            for turn in game
        )
        return "\n".join(["Example game:", *steps, "Won."])

    def _render(self, block: str, known: dict[str, Any]) -> str:
        template = next(each for each in self._templates if block in each.blocks)
        context = template.new_context(known)
        try:
            return "".join(template.blocks[block](context)).strip()
        except Exception as error:  # a template is a program, and can raise anything
            raise InputError(f"the prompt {self._file} cannot be filled in: {error}") from error

    def _compile(self, source: str) -> jinja2.Template:
        if not source.strip():
            raise InputError(f"the prompt {self._file} is empty: write the instructions in it")
        try:
            blocks = set(_environment().from_string(source).blocks)
            whole = source if blocks else f"{{% block system %}}{source}{_NO_EXAMPLE}"
            template = _environment().from_string(whole)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{self._file}, line {error.lineno}: {error.message}") from error
        if blocks and (line := _first_text_outside_blocks(source)):
            cure = "move it into one, or make it a {# comment #}"
            raise InputError(f"{self._file}, line {line} is in no block, so is never sent: {cure}")
        if strange := blocks.difference(BLOCKS):
            raise InputError(f"{self._file} has a block {min(strange)}: use {', '.join(BLOCKS)}")
        return template

    def _try_out(self) -> None:
        """Meet a misspelt name now, and not in the middle of a paid run."""
        start, refused = Board(Rules()), Rejection(RejectionKind.NOT_A_WORD, "zzzzz", "No")
        openings = set()
        for board in (start, start.after(Row("crane", "aapap"))):
            openings.add(self.opening(board))
            self.turn(board)
            self.turn(board, [refused])
            self.reply(board, "notes", reasoning(board, "notes"))
        if len(openings) > 1 and self._level not in _ASKED_AFRESH:
            raise InputError(
                f"the instructions in {self._file} change with the board, but this player is sent "
                "them only once: show the board in a turn block"
            )


def _first_text_outside_blocks(source: str) -> int | None:
    """Its line."""
    written = (node for node in _environment().parse(source).body if isinstance(node, nodes.Output))
    for part in (part for node in written for part in node.nodes):
        if not isinstance(part, nodes.TemplateData):
            return part.lineno
        if text := part.data.lstrip():
            return part.lineno + part.data.removesuffix(text).count("\n")
    return None


def facts(
    board: Board, settings: Settings, rejections: Sequence[Rejection] = (), registry: str = ""
) -> dict[str, Any]:
    """The names that a template can use. None of them depends on the secret but through a row."""
    rules, written = board.rules, settings.feedback
    return {
        "length": rules.length,
        "max_guesses": rules.max_guesses,
        "mode": rules.mode,
        "english": rules.lexicon.shipped,
        "correct": written.mark(CORRECT),
        "present": written.mark(PRESENT),
        "absent": written.mark(ABSENT),
        "example": example_word(rules.lexicon),
        "round": len(board.rows) + 1,
        "guesses_left": board.guesses_left,
        "rows": board.rows,
        "history": "\n".join(
            f"Round {number}: {capitals(row.word)} -> {written.show(row)}"
            for number, row in enumerate(board.rows, 1)
        ),
        "feedback": written.show(board.rows[-1]) if board.rows else "",
        "rejections": [str(rejection) for rejection in rejections],
        "assist": assistance(board, settings.assist),
        "held": settings.assist is Assist.CHOICES,
        "registry": registry,
        "settings": settings,
    }


def assistance(board: Board, assist: Assist) -> str:
    if assist is Assist.CLUES and board.rows:
        return f"What is known:\n{clue_summary(board)}"
    return candidate_list(board) if assist is Assist.CANDIDATES else ""


def candidate_list(board: Board) -> str:
    words, source = board.candidates()
    shown = spread(words, MOST_SHOWN)
    count = f"{len(shown)} of {len(words)}" if len(shown) < len(words) else len(words)
    widened = "" if source is WordList.ANSWERS else f", from all {source} words"
    return f"Words that still fit ({count}{widened}): {', '.join(shown)}"


def choices(board: Board, assist: Assist) -> tuple[str, ...]:
    return board.candidates().words if assist is Assist.CHOICES else ()


@lru_cache(maxsize=32)
def example_word(lexicon: Lexicon) -> str:
    """A word for the example reply: never an answer, and a legal guess if any such word is."""
    spare = lexicon.accepted.difference(lexicon.answers)
    usual = [word for word in EXAMPLES.split() if word in spare]
    return usual[0] if usual else min(spare, default="x" * lexicon.length)
