"""This module reads rows as people type or paste them, and says why some cannot be true."""

import re
from collections.abc import Sequence

from sixtries.errors import InputError
from sixtries.formatting import counted
from sixtries.game.board import Board
from sixtries.game.feedback import ABSENT, CORRECT, PRESENT, Row, not_winning, score
from sixtries.game.letters import is_letters
from sixtries.game.lies import lying_tiles
from sixtries.game.notation import COLOURS, NOT_THE_SECRET
from sixtries.game.rules import MAX_ECHO, Rules

# How correct, present and absent are written. Orange and blue are the high-contrast theme.
EMOJI = ("🟩🟧🟢🟠💚🧡", "🟨🟦🟡🔵💛💙", "⬛⬜⚫⚪🖤🤍◼◻◾◽")
NOTATIONS = [("c", "p", "a"), ("g", "y", "bxw-_."), ("2", "1", "0"), EMOJI]

_SQUARES = "".join(EMOJI)
_TOKEN = re.compile(f"[{_SQUARES}]+|[:=]|[^\\s,;|:={_SQUARES}]+")
_SHARE_TITLE = re.compile(r"(?:wordle|sixtries)\b[^/]{0,40}?\b(?:\d+|x)/\d+\*?", re.IGNORECASE)
_HARD = re.compile(r"(?<![\w/])(?:\d\d?|x)/\d\d?\\?\*(?!\*)", re.IGNORECASE)
_NOISE = re.compile(r"https?://\S+|[\ufe0e\ufe0f\u200b\ufeff]|" + re.escape(f"({NOT_THE_SECRET})"))
# Slack's and Discord's names for the squares.
_SHORTCODE = re.compile(
    r":(?:large_)?(green|orange|yellow|blue|black|white)_\w*(?:square|circle|heart):"
)
_SQUARE_OF = {
    "green": "🟩",
    "orange": "🟧",
    "yellow": "🟨",
    "blue": "🟦",
    "black": "⬛",
    "white": "⬜",
}
# The forms in which sixtries prints a row.
_NUMBERING = re.compile(
    r"(?<!\S)(?:(?:round|row) \d+:|\d\d?[.)](?=\s+[^\W\d]))|^ *(?:feedback|guess|read): ",
    re.I | re.M,
)
_NAMED = re.compile(r"(?:\b[^\W\d] (?:correct|present|absent)\b(?:, )?){2,}", re.IGNORECASE)
_COLOUR = "green|yellow|gr[ae]y"
_BRACKETED = re.compile(r"(?:\[[^\W\d]\]|\([^\W\d]\)|(?<!\S)[^\W\d](?!\S))")
_MARK_OF_BRACKET = {"[": CORRECT, "(": PRESENT}
_MARK_OF_COLOUR = {name: mark for mark, name in COLOURS.items()}
_LABELS = ("feedback", "result", "guess")
EXAMPLE = "write a row as crane:apaac, CRANE=BYBBG or crane 01002"


def read_feedback(text: str) -> str | None:
    """Turn colours in any one notation into `c`, `p` and `a`. Any other text gives None."""
    for notation in NOTATIONS:
        marks = zip(notation, (CORRECT, PRESENT, ABSENT), strict=True)
        meaning = {sign: mark for signs, mark in marks for sign in signs}
        if text and all(sign in meaning for sign in text.lower()):
            return "".join(meaning[sign] for sign in text.lower())
    return None


def colours_in(text: str, length: int) -> list[str]:
    """Find the rows of colours in a game's message to its player, in their order.

    Digits among other words may be a count, and `____Y` the known letters, so those are left out.
    """
    found = []
    for line in _NOISE.sub("", text).splitlines():
        line = _plain_row(line[:500], length)
        tokens = [token.strip("\"'`*()[].!") for token in _TOKEN.findall(line)]
        has_prose = any(each.isalpha() and each.lower() not in _LABELS for each in tokens)
        for token in tokens:
            is_doubtful = "_" in token or not token.strip("-") or (token.isdigit() and has_prose)
            row = read_feedback(token) if len(token) == length and not is_doubtful else None
            if row:
                found.append(row)
    return found


def shared_from_hard_mode(text: str) -> bool:
    """Tell whether this is share text whose title has the star of hard mode."""
    return bool(_HARD.search(text))


def read_board(
    text: str, rules: Rules, secret: str | None = None, *, under_way: bool = False
) -> Board:
    """Return the board that the text describes. Rows that could not have been played are refused.

    The text holds words and their colours, row by row or as share text with a list of the words
    before or after it. What else stands around share text is passed over. Given the secret, the
    colours may be left out. Under lies only a last row of greens wins, and none if the game is
    known to be `under_way`.
    """
    colours_expected = secret is None or rules.lies > 0
    words, colours = _read(text, rules, colours_expected)
    if secret is not None:
        secret = rules.alphabet.fold(secret)
        refusal = Board(rules).refusal(secret)
        if refusal:
            raise InputError(f"the secret could never be guessed: {refusal}")
    if len(colours) > len(words):
        raise InputError(
            f"there are more rows of colours ({len(colours)}) than words ({len(words)}):"
            " add the words that were played"
        )
    if len(colours) < len(words) and (colours or colours_expected):
        raise InputError(
            f"there are more words ({len(words)}) than rows of colours ({len(colours)}): {EXAMPLE}"
        )
    board = Board(rules)
    for number, word in enumerate(words, 1):
        feedback = colours[number - 1] if colours else None
        row = _next_row(board, word, feedback, secret)
        if rules.lies:
            ends_the_game = number == len(words) and not under_way
            can_win = ends_the_game if secret is None else word == secret
            if not can_win:
                row = not_winning(row)
        board = board.after(row)
        if secret is None and not board.candidates().words:
            raise InputError(_contradiction(board))
    return board


def _read(text: str, rules: Rules, colours_expected: bool) -> tuple[list[str], list[str]]:
    """Return the words and the rows of colours that the text holds, in any of its forms."""
    text = _NOISE.sub("", text)
    text = _SHORTCODE.sub(lambda name: _SQUARE_OF[name[1]], text)
    text = _SHARE_TITLE.sub(" ", text)
    text = _NUMBERING.sub(" ", text.replace(":\n", ": \n"))
    lines = [_plain_row(line, rules.length) for line in text.splitlines()]
    shared = _share_text(lines, rules)
    if shared is not None:
        return shared
    return _words_and_colours("\n".join(lines), rules, colours_expected)


def _plain_row(line: str, length: int) -> str:
    """Rewrite any row in the line as a word and its colours."""
    named = _NAMED.search(line)  # C absent, R present, ...
    if named:
        pairs = [tile.split() for tile in named[0].strip(", ").split(", ")]
        word = "".join(letter for letter, _ in pairs)
        marks = "".join(name[0] for _, name in pairs)
        return f"{word}:{marks}"

    colour_names = rf"(?:\b(?:{_COLOUR})\b[, ]*){{{length}}}(?![, ]*(?:{_COLOUR}))"
    line = re.sub(colour_names, _as_marks, line, flags=re.IGNORECASE)

    tiles = _BRACKETED.findall(line)  # C (R) A N [E]
    if len(tiles) == length and any(len(tile) > 1 for tile in tiles):
        word = "".join(tile.strip("[]()") for tile in tiles)
        marks = "".join(_MARK_OF_BRACKET.get(tile[0], ABSENT) for tile in tiles)
        return f"{word}:{marks}"

    line = re.sub("->|→", ":", line)
    spaced = rf"(?<![^\s:=>])[^\s:=](?: +\S){{{length - 1}}}(?!\S)"  # C R A N E
    return re.sub(spaced, lambda row: row[0].replace(" ", ""), line)


def _as_marks(colours: re.Match[str]) -> str:
    """Turn `grey yellow green` into `apc`, with a space after it."""
    names = re.findall(_COLOUR, colours[0].lower())
    return "".join(_MARK_OF_COLOUR.get(name, ABSENT) for name in names) + " "


def _share_text(lines: Sequence[str], rules: Rules) -> tuple[list[str], list[str]] | None:
    """Pair rows of squares with the words that were played, or return None if that is not clear."""
    squares = re.compile(f"(?<![{_SQUARES}])[{_SQUARES}]{{{rules.length}}}(?![{_SQUARES}])")
    colours = [read_feedback(row) or "" for line in lines for row in squares.findall(line)]
    if not colours:
        return None

    beside_squares: list[str] = []
    word_lists: list[list[str]] = []  # the lines that hold nothing but words
    for line in lines:
        tokens = [rules.alphabet.fold(each) for each in _TOKEN.findall(squares.sub(" ", line))]
        words = [token for token in tokens if token in rules.lexicon.accepted]
        if squares.search(line):
            beside_squares.extend(words)
        elif words == tokens:
            word_lists.append(words)
    all_listed = [word for words in word_lists for word in words]

    # A list of just so many words is surer than a remark beside a row, which may hold a word.
    for played in [*reversed(word_lists), beside_squares, all_listed]:
        if len(played) == len(colours):
            return played, colours
    if not beside_squares and not all_listed and any(map(squares.fullmatch, lines)):
        return [], colours  # so that the words are asked for
    return None


def _words_and_colours(
    text: str, rules: Rules, colours_expected: bool
) -> tuple[list[str], list[str]]:
    """Sort the tokens of the text into words and rows of colours."""
    if any(square in text for square in _SQUARES):
        colours_expected = False  # the squares are the colours, so no word is taken for them
    words: list[str] = []
    colours: list[str] = []
    joined = False
    for written in _TOKEN.findall(text):
        token = rules.alphabet.fold(written)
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


def _next_row(board: Board, word: str, feedback: str | None, secret: str | None) -> Row:
    """Return the board's next row, if it can be played and coloured so."""
    rules = board.rules
    place = f"row {len(board.rows) + 1}"
    if board.over:
        why = "was won" if board.won else f"allows {rules.max_guesses} guesses"
        raise InputError(f"{place} is one too many: the game {why}")
    refusal = board.refusal(word)
    if refusal:
        raise InputError(f"{place}: {refusal}")
    if feedback is None:
        assert secret is not None  # only then may the colours be left out
        feedback = score(word, secret)
    if len(feedback) != rules.length:
        shown = rules.alphabet.capitals(word)
        raise InputError(f"{place}: {shown} needs {rules.length} colours, not {len(feedback)}")
    row = Row(word, feedback)
    fault = _fault_in_lies(row, rules, secret) if rules.lies else _fault(row, rules, secret)
    if fault:
        raise InputError(f"{place} ({row}) {fault}")
    return row


def _fault(row: Row, rules: Rules, secret: str | None) -> str | None:
    """Say why the row cannot have these colours in a game with no lies, or return None."""
    capitals = rules.alphabet.capitals
    if secret is not None:
        true_feedback = score(row.word, secret)
        if row.feedback != true_feedback:
            return f"does not fit {capitals(secret)}, which gives {true_feedback}"
    tiles = list(zip(row.word, row.feedback, strict=True))
    for position, (letter, mark) in enumerate(tiles):
        if mark == PRESENT and (letter, ABSENT) in tiles[:position]:
            return f"cannot happen: the first {capitals(letter)} would be the yellow"
    return None


def _fault_in_lies(row: Row, rules: Rules, secret: str | None) -> str | None:
    """Say that the row has the wrong number of lies, or return None. A winning row has none."""
    if secret is None:
        return None
    found = len(lying_tiles(row, secret))
    expected = 0 if row.word == secret else rules.lies
    if found == expected:
        return None
    shown = rules.alphabet.capitals(secret)
    return f"does not fit {shown}: it has {counted(found, 'lie')}, not {expected}"


def _contradiction(board: Board) -> str:
    """Name the fewest rows that no word fits."""
    *others, last = (f"row {n + 1} ({board.rows[n]})" for n in _contradicting_rows(board))
    if not others:
        return f"no accepted word fits {last}: check its colours"
    return f"{', '.join(others)} and {last} contradict each other: no accepted word fits them all"


def _contradicting_rows(board: Board) -> list[int]:
    """Return their numbers from 0. The last row is one of them, since a word fitted the others."""

    def some_word_fits(numbers: Sequence[int]) -> bool:
        some = Board(board.rules, tuple(board.rows[number] for number in numbers))
        return bool(some.fitting(board.rules.lexicon.guesses))

    *earlier, last = range(len(board.rows))
    if not some_word_fits([last]):
        return [last]
    for number in earlier:
        if not some_word_fits([number, last]):
            return [number, last]
    needed = [*earlier, last]
    for number in earlier:
        without = [other for other in needed if other != number]
        if not some_word_fits(without):
            needed = without
    return needed
