"""Prompts from template files, and the requests that are made of them."""

import copy
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sixtries.errors import InputError
from sixtries.files import read_text
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.kinds import POSITION, WHOLE_GAME, TaskKind
from sixtries.game.rules import Mode, Rejection, RejectionKind, Rules
from sixtries.models.protocol import Message, Request
from sixtries.players.demonstration import in_text, reasoning
from sixtries.players.display import display_for
from sixtries.players.facts import facts
from sixtries.players.settings import Assist, Settings
from sixtries.players.teacher import Shots, Turn
from sixtries.players.templates import UserTemplate, render_shipped
from sixtries.players.wording import facts_of_kind, is_one_move, wording_of

_ASKED_AFRESH = ("workflow", "router")  # in every round
# All that follows a verbatim prompt: the marks, and any refusal.
_BARE_TURN = """{% block example_reply %}{% endblock %}{% block turn %}
{{ history if afresh else "" if rejections else feedback }}
{{ rejections | join("\n") }}
{{ assist }}{% endblock %}"""


def checksum_of_words(text: str) -> str:
    """Return what tells a user's prompt from another, at whichever level it is used."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]


class Prompt:
    """A prompt is a level's template, in blocks: the instructions, an example, and each turn.

    A user's file replaces the blocks that it defines. A file with no blocks is the instructions,
    and our example, which might contradict them, is left out. Its `reply` block, if it has one,
    writes the replies of example games and of training data.
    """

    def __init__(self, level: str, settings: Settings, file: str | Path | None = None) -> None:
        self._level, self._settings = level, settings
        self._set_kind(WHOLE_GAME)
        self._shots = Shots()

        self._text = "" if file is None else read_text(file)
        if settings.verbatim:
            if not self._text.strip():
                raise InputError("verbatim needs a prompt file with text in it: give --prompt")
            self._users = UserTemplate(_BARE_TURN, file)
        elif file is None:
            self._users = UserTemplate()
        else:
            # Spaces at a line's end cannot be seen, but would be read.
            self._text = "\n".join(line.rstrip(" \t") for line in self._text.split("\n"))
            self._users = UserTemplate.checked(self._text, file)
        if file is not None:
            for kind in (WHOLE_GAME, POSITION):
                self.for_kind(kind)._try_out(file)

        rules = "".join(path.read_text("utf-8") for path in self.wording.statements())
        whole = rules + self._shipped.read_text("utf-8") + self._text
        self.checksum = hashlib.sha256(whole.strip().encode()).hexdigest()[:16]
        self.file_checksum = "" if file is None else checksum_of_words(self._text)

    def _set_kind(self, kind: TaskKind) -> None:
        self._kind = kind
        self.wording = wording_of(self._settings.prompt_version).for_kind(kind)
        self.framing = self.wording.framing(kind)
        self.display = display_for(self._settings.feedback, self.wording, self.framing)
        self._shipped = self.wording.folder / f"{self._level}.jinja"

    def for_kind(self, kind: TaskKind) -> "Prompt":
        """Return this prompt as it asks such a task. Until then it asks for a whole game."""
        changed = copy.copy(self)
        changed._set_kind(kind)
        return changed

    def with_shots(self, shots: Shots) -> "Prompt":
        changed = copy.copy(self)
        changed._shots = shots
        return changed

    def opening(self, board: Board, registry: str = "") -> tuple[Message, ...]:
        """Return the instructions, and then any example and any shots as turns."""
        known = self._facts(board, registry=registry)
        if self._settings.verbatim:
            system = [self._text]
        else:
            system = [self._render("system", board, known), *self.display.instructions(board.rules)]
        turns = self._example(board, known)
        games = self._shots.games(board.rules)
        own = self.framing.before_own_shots
        if games and self._level == "tools":  # providers refuse calls that their model never made
            system.append(own or self.wording.before_shots_as_text)
            system += map(self._own_shot_as_text if own else self._shot_as_text, games)
        elif games:
            system.append(own or self.wording.before_shots_as_turns)
            asking = self if own else self.for_kind(WHOLE_GAME)
            for game in games:
                turns += asking._shot_as_turns(game)
        return Message("system", "\n\n".join(system)), *turns

    def turn(
        self, board: Board, rejections: Sequence[Rejection] = (), address: str = ""
    ) -> Message:
        """Return the message that asks for the next move."""
        afresh = self._level in _ASKED_AFRESH
        known = self._facts(board, rejections)
        text = self._render("turn", board, known | {"address": address, "afresh": afresh})
        if rejections and not afresh:  # the model still has this board
            return Message("user", text)
        return Message("user", text, pictures=self.display.pictures(board))

    def rows_to_retell(self, board: Board) -> tuple[Row, ...]:
        """Return the rows that a chat opens with as the model's own, since no turn lists them."""
        in_one_turn = self.wording.tells_of_one_move and is_one_move(self._kind)
        if in_one_turn and not self._users.has("turn"):
            return ()
        return self.display.rows_to_retell(board)

    def request(self, messages: Sequence[Message], board: Board, allowed: Sequence[str]) -> Request:
        """Return a text level's request. If any replies are `allowed`, no other is."""
        sent = spoken(*messages)
        schema = self.display.schema(board, sent[-1]) if allowed else None
        return Request(sent, schema=schema, choices=tuple(allowed))

    def reply(self, board: Board, word: str, why: str) -> str:
        """Return what a model should write to play the word, at a level that reads text."""
        why = self.display.with_reading(board, why)
        known = self._facts(board) | {"word": word, "reasoning": why}
        written = self._render_users("reply", board, known)
        if written is not None:
            return written
        if self._settings.assist is Assist.CHOICES:
            return word
        return in_text(self._level, word, why, board.rules.alphabet)

    def _facts(
        self, board: Board, rejections: Sequence[Rejection] = (), registry: str = ""
    ) -> dict[str, Any]:
        shown = {"history": self.display.history(board), "feedback": self.display.feedback(board)}
        known = facts(board, self._settings, rejections, registry)
        return known | facts_of_kind(self._kind) | shown

    def _example(self, board: Board, known: dict[str, Any]) -> list[Message]:
        """Return the example's two turns, or none. A file's own example is always sent."""
        render = self._render if self._settings.example else self._render_users
        reply = render("example_reply", board, known)
        if not reply:
            return []
        asked = self._render("example_turn", board, known)
        if self._level == "tools":  # its reply is one JSON object, which nothing may precede
            return [Message("user", asked), Message("assistant", reply)]
        return self.display.example(board.rules, asked, reply)

    def _shot_as_turns(self, game: Sequence[Turn]) -> list[Message]:
        messages = []
        for turn in game:
            word = turn.row.word
            reply = self.reply(turn.board, word, reasoning(turn.board, word))
            messages += [self.turn(turn.board), Message("assistant", reply)]
        return messages

    def _shot_as_text(self, game: Sequence[Turn]) -> str:
        lines = ["Example game:"]
        for turn in game:
            row = self._settings.feedback.beside(turn.row, turn.board.rules.alphabet)
            lines += [reasoning(turn.board, turn.row.word), f"Guess: {row}"]
        return "\n".join([*lines, "Won."])

    def _own_shot_as_text(self, game: Sequence[Turn]) -> str:
        (turn,) = game
        board, word = turn.board, turn.row.word
        rows = [self._settings.feedback.beside(row, board.rules.alphabet) for row in board.rows]
        answer = f"Answer: {board.rules.alphabet.capitals(word)}"
        return "\n".join([f"Example {self._kind.name}:", *rows, reasoning(board, word), answer])

    def _render(self, block: str, board: Board, known: dict[str, Any]) -> str:
        written = self._render_users(block, board, known)
        if written is not None:
            return written
        return render_shipped(self._shipped, block, self._statement(board), known)

    def _render_users(self, block: str, board: Board, known: dict[str, Any]) -> str | None:
        return self._users.render(block, self._statement(board), known)

    def _statement(self, board: Board) -> Path:
        return self.wording.rules_template(board.rules, self._kind)

    def _try_out(self, file: str | Path) -> None:
        """Meet a misspelt name now, and not in the middle of a paid run."""
        refused = Rejection(RejectionKind.NOT_A_WORD, "zzzzz", "No")
        for mode in Mode:
            start, openings = Board(Rules(mode=mode)), set()
            for board in (start, start.after(Row("crane", "aapap"))):
                openings.add(self.opening(board))
                self.turn(board)
                self.turn(board, [refused])
                self.reply(board, "notes", reasoning(board, "notes"))
            if len(openings) > 1 and self._level not in _ASKED_AFRESH:
                raise InputError(
                    f"the instructions in {file} change with the board, but this player is "
                    "sent them only once: show the board in a turn block"
                )


def spoken(*messages: Message) -> tuple[Message, ...]:
    """Leave out a turn that a prompt has left empty, so that the model speaks first."""
    return tuple(each for each in messages if each.parts or each.role != "user")


def choices(board: Board, assist: Assist) -> tuple[str, ...]:
    """Return the words to which decoding is constrained, or none if it is free."""
    return board.candidates().words if assist is Assist.CHOICES else ()
