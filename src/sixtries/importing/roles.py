"""The columns of a table of games, by the names that people and their programs give them."""

from dataclasses import replace
from typing import Any

from sixtries.importing import cells
from sixtries.importing.dates import holds_date
from sixtries.reading.columns import Role

_MANY = ("guesses", "rows", "words", "board state", "attempts", "tries", "turns", "moves")
_MORE = ("guess history", "guess list", "guess sequence", "history", "board", "path", "steps")
_WHOSE = ("my", "model", "llm", "ai", "agent", "bot", "player", "human", "user")
_ONE = ("guess", "word", "try", "attempt", "move")
_COLOURS = ("feedback", "feedbacks", "colours", "colors", "evaluations", "evaluation", "patterns")
_ALSO_COLOURS = ("pattern", "results", "result", "hints", "hint", "clues", "tiles", "grid", "marks")
_COUNTS = ("score", "guesses", "attempts", "tries", "turns", "guess count", "attempt count")
_STEPS = ("turn", "guess number", "guess num", "guess index", "attempt", "round", "step", "try")


def _is_text(cell: Any) -> bool:
    return isinstance(cell, str | int | float) and not isinstance(cell, bool)


def _is_not_a_count(cell: Any) -> bool:
    return isinstance(cell, str) and not cells.holds_score(cell)


LIKE_SECRET = ("answer", "solution", "target", "ground truth", "goal", "hidden")
SECRET = Role(
    "secret",
    ("secret", *LIKE_SECRET, "word", "wordle"),
    beside=("word", "correct", "true", "actual", "hidden", "the", "of", "day", "daily", "wordle"),
    holds=_is_not_a_count,
)
GUESSES = Role(
    "guesses",
    (*_MANY, *_MORE, "guessed words"),
    beside=("played", "made", "tried", "all", "list", "of", "word", *_WHOSE),
    holds=cells.holds_guesses,
    inherits=False,
)
# One guess: in a row or an object of its own, or in a numbered column such as `Try 2`.
GUESS = replace(
    GUESSES, names=(*_ONE, "guessed word"), beside=("word", "parsed", "played", "model")
)
NUMBERED_GUESS = replace(
    GUESS, names=(*_ONE, "row", "g", "guesses", "turn", ""), beside=("word", "number")
)
TRANSCRIPT = replace(
    GUESSES,
    names=("messages", "conversation", "conversations", "transcript", "chat", "completion"),
    beside=("history", "log", "chat"),
    holds=lambda cell: isinstance(cells.structured(cell), list),
)
FEEDBACK = Role(
    "feedback",
    (*_COLOURS, *_ALSO_COLOURS, "colour", "color"),
    beside=("guess", "history", "list", "row", "all", "number"),
    holds=cells.holds_colours,
    shows=cells.holds_a_whole_row,
    inherits=False,
)
MODEL = Role(
    "model",
    ("model", "model name", "model id", "models id", "models name", "llm", "completed by"),
    beside=("used", "llm", "ai", "name"),
    holds=_is_text,
)
PLAYER = Role(
    "player",
    ("player", "player id", "name", "agent", "solver", "bot", "user", "username", "user id"),
    beside=("name",),
    holds=_is_text,
)
MODE = Role(
    "mode",
    ("mode", "hard mode", "hardmode"),
    beside=("game", "is"),
    holds=lambda cell: cells.mode(cell) is not None,
)
DATE = Role(
    "date",
    ("date", "day", "timestamp", "datetime", "played", "created"),
    beside=("played", "at", "on", "last", "ts", "game", "run", "puzzle", "time"),
    holds=holds_date,
)
LIMIT = Role(
    "limit",
    ("max guesses", "max attempts", "max turns", "max tries", "guess limit"),
    holds=cells.holds_limit,
)
VARIANT = Role(
    "variant",
    ("variant", "game", "env", "environment", "puzzle", "task"),
    beside=("name", "type", "id"),
    shows=lambda cell: isinstance(cell, str) and "ordle" in cell.lower(),  # Wordle, or Quordle
)
OUTCOME = Role(
    "outcome",
    ("won", "win", "solved", "success", "outcome", "result", "status"),
    beside=("is", "has", "game", "final"),
    holds=lambda cell: cells.won(cell) is not None or cells.plain(cell) in cells.ERRORED,
    inherits=False,
)
SCORE = Role(
    "score",
    (*_COUNTS, "solved in", "result"),
    beside=("num", "n", "number", "of", "no", "total", "count", "used", "taken"),
    holds=cells.holds_count_of_guesses,
    shows=lambda cell: (cells.score(cell) or 0) > 1,  # or it is a reward
    inherits=False,
)

# These are for a table with a row, or an object, for each guess.
GAME = Role(
    "game",
    ("game", "episode", "puzzle", "session", "trial"),
    beside=("id", "number", "num", "no", "index", "idx"),
    holds=_is_text,
)
TURN = Role(
    "turn",
    (*_STEPS, "move", "row", "guess no"),
    beside=("number", "num", "no", "index", "idx", "id"),
    holds=cells.holds_score,
    inherits=False,
)
VALID = Role(
    "valid",
    ("valid", "accepted", "legal"),
    beside=("is", "word", "guess"),
    holds=lambda cell: cells.plain(cell) in (*cells.ACCEPTED, *cells.REFUSED),
    inherits=False,
)
# Under this name, yes or no is more likely to say whether the guess won.
STATUS = replace(VALID, names=("status",), holds=lambda cell: cells.plain(cell) in cells.STATUSES)
REPLY = Role(
    "reply",
    ("reply", "response", "output", "completion"),
    beside=("raw", "model", "llm", "text", "full"),
    holds=lambda cell: isinstance(cell, str),
    inherits=False,
)

NEEDED = (SECRET, GUESSES, GUESS, TRANSCRIPT)
USUAL = (FEEDBACK, MODEL, PLAYER, DATE, SCORE, TURN)
