"""Rows as people type or paste them, and what is wrong with rows that cannot all be true."""

import re
from collections.abc import Sequence
from itertools import combinations

from sixtries.errors import InputError
from sixtries.game.board import MAX_ECHO, Board
from sixtries.game.clues import Clues
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row, score
from sixtries.game.letters import capitals, fold, is_letters
from sixtries.game.rules import Rules

# How correct, present and absent are written. Orange and blue are the high-contrast theme.
EMOJI = ("🟩🟧🟢🟠💚🧡", "🟨🟦🟡🔵💛💙", "⬛⬜⚫⚪🖤🤍◼◻◾◽")
NOTATIONS = [("c", "p", "a"), ("g", "y", "bxw-_."), ("2", "1", "0"), EMOJI]

_SQUARES = "".join(EMOJI)
_TOKEN = re.compile(f"[{_SQUARES}]+|[:=]|[^\\s,;|:={_SQUARES}]+")
_SHARE_TITLE = re.compile(r"(?:wordle|sixtries)\b[^/]{0,40}?\b(?:\d+|x)/\d+(\*?)", re.IGNORECASE)
_NOISE = re.compile(r"https?://\S+|[\ufe0e\ufe0f\u200b\ufeff]")
EXAMPLE = "write a row as crane:apaac, CRANE=BYBBG or crane 01002"


def read_feedback(text: str) -> str | None:
    """Colours in any one notation as `c`, `p` and `a`, or None if the text is not that."""
    for notation in NOTATIONS:
        marks = zip(notation, (CORRECT, PRESENT, ABSENT), strict=True)
        meaning = {sign: mark for signs, mark in marks for sign in signs}
        if text and all(sign in meaning for sign in text.lower()):
            return "".join(meaning[sign] for sign in text.lower())
    return None


def shared_from_hard_mode(text: str) -> bool:
    """Whether this is share text whose title has the star of hard mode."""
    title = _SHARE_TITLE.search(text)
    return bool(title and title[1])


def read_board(text: str, rules: Rules, secret: str | None = None) -> Board:
    """The board that the text describes. Rows that could not have been played are refused.

    The text holds words and their colours, row by row or as share text with a list of the words
    before or after it. Given the secret, the colours may be left out.
    """
    words, colours = _words_and_colours(text, rules, colours_expected=secret is None)
    if secret is not None:
        secret = fold(secret)
        if refusal := Board(rules).refusal(secret):
            raise InputError(f"the secret could never be guessed: {refusal}")
    if len(colours) > len(words):
        raise InputError(
            f"there are more rows of colours ({len(colours)}) than words ({len(words)}):"
            " add the words that were played"
        )
    if len(colours) < len(words) and (secret is None or colours):
        raise InputError(
            f"there are more words ({len(words)}) than rows of colours ({len(colours)}): {EXAMPLE}"
        )
    board = Board(rules)
    for number, word in enumerate(words, 1):
        board = board.after(_row(board, word, colours[number - 1] if colours else None, secret))
        if secret is None and not board.candidates().words:
            raise InputError(_contradiction(board))
    return board


def _words_and_colours(
    text: str, rules: Rules, colours_expected: bool
) -> tuple[list[str], list[str]]:
    text = _SHARE_TITLE.sub(" ", _NOISE.sub("", text))
    colours_expected &= not any(square in text for square in _SQUARES)
    words: list[str] = []
    colours: list[str] = []
    joined = False
    for token in map(fold, _TOKEN.findall(text)):
        if token in (":", "="):
            joined = True
            continue
        feedback = read_feedback(token)
        # A few words, such as PAPPA, also spell colours. They are colours only where those are due.
        due = joined or (colours_expected and len(words) > len(colours))
        if feedback and (due or token not in rules.lexicon.accepted):
            colours.append(feedback)
        elif is_letters(token) and not joined:
            words.append(token)
        else:
            kind = "colours" if joined else "a word or colours"
            raise InputError(f"cannot read {token[:MAX_ECHO]!r} as {kind}: {EXAMPLE}")
        joined = False
    return words, colours


def _row(board: Board, word: str, feedback: str | None, secret: str | None) -> Row:
    """The board's next row, if it can be played and coloured so."""
    place, length = f"row {len(board.rows) + 1}", board.rules.length
    if board.over:
        why = "was won" if board.won else f"allows {board.rules.max_guesses} guesses"
        raise InputError(f"{place} is one too many: the game {why}")
    if refusal := board.refusal(word):
        raise InputError(f"{place}: {refusal}")
    if feedback is not None and len(feedback) != length:
        raise InputError(f"{place}: {capitals(word)} needs {length} colours, not {len(feedback)}")
    row = Row(word, feedback or score(word, secret or word))
    if secret is not None and row.feedback != (true := score(word, secret)):
        raise InputError(f"{place} ({row}) does not fit {capitals(secret)}, which gives {true}")
    tiles = list(zip(row.word, row.feedback, strict=True))
    for position, (letter, mark) in enumerate(tiles):
        if mark == PRESENT and (letter, ABSENT) in tiles[:position]:
            raise InputError(
                f"{place} ({row}) cannot happen: the first {capitals(letter)} would be the yellow"
            )
    return row


def _contradiction(board: Board) -> str:
    """Name the fewest rows that no word fits. The last is one of them, as the others had a word."""

    def fit(numbers: Sequence[int]) -> bool:
        clues = Clues.of(board.rows[number] for number in numbers)
        return bool(clues.fitting(board.rules.lexicon.guesses))

    *earlier, last = range(len(board.rows))
    few = ([*others, last] for count in range(2) for others in combinations(earlier, count))
    guilty = next((numbers for numbers in few if not fit(numbers)), [*earlier, last])
    for number in guilty[:-1]:
        if not fit(without := [other for other in guilty if other != number]):
            guilty = without
    *others, final = (f"row {number + 1} ({board.rows[number]})" for number in guilty)
    if not others:
        return f"no accepted word fits {final}: check its colours"
    return f"{', '.join(others)} and {final} contradict each other: no accepted word fits them all"
