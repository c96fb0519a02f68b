"""The ways in which a table keeps its games' guesses. `find_layout` tells which one it uses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest
from typing import Any, Protocol

from sixtries.errors import InputError
from sixtries.game.letters import fold
from sixtries.importing import cells, roles, transcripts
from sixtries.importing.logged import LoggedTurn, Taken, check_attempts
from sixtries.limits import MAX_ATTEMPTS
from sixtries.models.protocol import Reply
from sixtries.reading.columns import SAMPLE, Columns, listing
from sixtries.reading.documents import Fields
from sixtries.reading.tables import Record, Table


class Layout(Protocol):
    def turns(self, rows: Sequence[Record], secret: str) -> list[LoggedTurn]:
        """Read the attempts of one game from its row, or its rows."""


@dataclass(frozen=True)
class Listed:
    """A row has all of a game's guesses: in one cell, or one in each of several."""

    guesses: Sequence[str]
    feedback: Sequence[str]

    def turns(self, rows: Sequence[Record], secret: str) -> list[LoggedTurn]:
        fields = rows[0].fields
        if len(self.feedback) > 1 and len(self.guesses) > 1:  # each guess has its own colours
            pairs = zip_longest(map(fields.get, self.guesses), map(fields.get, self.feedback))
            return [_turn(word, shown, secret) for word, shown in pairs if not _is_blank(word)]
        words = [item for column in self.guesses for item in cells.items_in(fields.get(column))]
        check_attempts(len(words))
        filled = [fields[column] for column in self.feedback if column in fields]
        if len(self.feedback) == 1 and filled:
            filled = cells.colour_rows(filled[0], len(secret))
        if len(filled) > len(words):
            raise InputError(f"it has {len(filled)} rows of colours for {len(words)} guesses")
        return [_turn(word, shown, secret) for word, shown in zip_longest(words, filled)]


@dataclass(frozen=True)
class Chat:
    """A row has a game's messages."""

    column: str

    def turns(self, rows: Sequence[Record], secret: str) -> list[LoggedTurn]:
        return transcripts.turns_of(cells.items_in(rows[0].fields.get(self.column)), secret)


@dataclass(frozen=True)
class RowForEach:
    """Each guess has a row of its own."""

    guess: str
    feedback: str | None
    valid: str | None
    reply: str | None

    @classmethod
    def of(cls, columns: Columns, guess: str) -> "RowForEach":
        feedback = columns.take(roles.FEEDBACK)
        valid = columns.take(roles.VALID) or columns.take(roles.STATUS)
        return cls(guess, feedback, valid, columns.take(roles.REPLY))

    def turns(self, rows: Sequence[Record], secret: str) -> list[LoggedTurn]:
        check_attempts(len(rows))
        return [self._turn(each.fields, secret) for each in rows]

    def refuses(self, fields: Fields) -> bool:
        """Tell whether a row has no guess, or says that its guess was refused."""
        valid, shown = (cells.plain(fields.get(each or "")) for each in (self.valid, self.feedback))
        guess = fields.get(self.guess)
        is_empty = not guess or _is_blank(guess)
        return is_empty or valid in cells.REFUSED or shown in ("invalid", "rejected")

    def _turn(self, fields: Fields, secret: str) -> LoggedTurn:
        guess = fields.get(self.guess)
        word = "" if _is_blank(guess) else str(guess)
        if self.refuses(fields):
            turn = LoggedTurn(word, taken=Taken.REFUSED)
        else:
            turn = _turn(word, fields.get(self.feedback or ""), secret)
        reply = fields.get(self.reply or "")
        return turn._replace(reply=Reply(str(reply))) if reply else turn


@dataclass(frozen=True)
class Objects:
    """A row has a list of objects, one for each guess. They are read as rows of their own."""

    column: str
    each: RowForEach

    def turns(self, rows: Sequence[Record], secret: str) -> list[LoggedTurn]:
        items = cells.items_in(rows[0].fields.get(self.column))
        check_attempts(len(items))
        if not all(isinstance(item, dict) for item in items):
            return Listed([self.column], []).turns(rows, secret)
        return self.each.turns([_as_record(item) for item in items], secret)


def find_layout(columns: Columns) -> Layout | None:
    """Give the guesses and their colours their columns. With no such column, return None."""
    table = columns.table
    if "guesses" in columns.named:
        found = columns.give(roles.GUESSES, columns.named["guesses"])
        return _of_columns(columns, found, may_be_one_guess=True) if found else None
    numbered = columns.numbered(roles.NUMBERED_GUESS)
    # Beside a list of all guesses, a column such as `first_guess` only repeats one.
    lists = (table.values(column) for _, column in columns.ranked(roles.GUESSES))
    has_lists = any(
        len(cells.items_in(cell)) > 1 for each in lists for cell in islice(each, SAMPLE)
    )
    is_an_opener = len(numbered) == 1 and "1" not in numbered.get(1, "")
    if numbered and not has_lists and not is_an_opener:
        return _of_numbered(columns, numbered)
    for role in (roles.GUESSES, roles.GUESS, roles.TRANSCRIPT):
        column = columns.take(role)
        if column:
            return _of_columns(columns, [column], may_be_one_guess=role is roles.GUESS)
    unfilled = [c for c in table.columns if c not in table.filled and roles.GUESSES.rank(c)]
    return Listed(columns.give(roles.GUESSES, unfilled[:1]), []) if unfilled else None


def _of_numbered(columns: Columns, numbered: dict[int, str]) -> Layout:
    missing = set(range(1, min(max(numbered), MAX_ATTEMPTS))) - numbered.keys()
    if missing:
        cure = "add it, or name each column with --column guesses=NAME"
        raise InputError(f"{columns.table} has no column for guess {min(missing)}: {cure}")
    guesses = columns.give(roles.GUESSES, list(numbered.values()))
    if "feedback" not in columns.named:
        shown = columns.numbered(roles.FEEDBACK)
        if shown:
            columns.give(roles.FEEDBACK, list(shown.values()))
            return Listed(guesses, [shown.get(number, "") for number in numbered])
    return Listed(guesses, _feedback(columns))


def _of_columns(columns: Columns, found: list[str], may_be_one_guess: bool) -> Layout:
    if len(found) > 1:
        return Listed(found, _feedback(columns))
    table, column = columns.table, found[0]
    sample = [cells.items_in(cell)[:SAMPLE] for cell in islice(table.values(column), SAMPLE)]
    objects = [item for items in sample for item in items if isinstance(item, dict)]
    if any(map(transcripts.is_message, objects)):
        return Chat(column)
    if objects:
        return _of_objects(columns, column, objects)
    if any(isinstance(cell, list) for cell in islice(table.values(column), SAMPLE)):
        return Listed(found, _feedback(columns))
    has_turns = "turn" in columns.named or bool(columns.ranked(roles.TURN))
    if _has_several_words(table, column, allow_slips=may_be_one_guess and has_turns):
        _refuse_cells_past_the_header(table, column)
        return Listed(found, _feedback(columns))

    # One word in each cell: the others are in the cells beside it, or in the rows below.
    after = table.columns[table.columns.index(column) + 1 :]
    spare = table.nameless.intersection(columns.free)
    beside = list(takewhile(lambda each: each in spare, after))
    if beside:
        return Listed(found + columns.give(roles.GUESSES, beside), _feedback(columns))
    _refuse_cells_past_the_header(table, column)
    if may_be_one_guess or has_turns:
        return RowForEach.of(columns, column)
    _refuse_guesses_in_other_columns(table, column)
    return Listed(found, _feedback(columns))


def _has_several_words(table: Table, column: str, allow_slips: bool) -> bool:
    """Tell whether any cell has several words, or with `allow_slips` whether half of them do."""
    several = (len(cells.items_in(cell)) > 1 for cell in table.values(column))
    if not allow_slips:
        return any(several)
    counts = Counter(several)
    return counts[True] > 0 and counts[True] >= counts[False]


def _of_objects(columns: Columns, column: str, objects: list[dict[str, Any]]) -> Layout:
    names = list(dict.fromkeys(name for each in objects for name in each))
    table = Table(str(columns.table), column, names, list(map(_as_record, objects)))
    inner = columns.within(column, table)
    guess = inner.take(roles.GUESS)
    if guess is None:  # perhaps no reply had one
        guess = next(iter(inner.give(roles.GUESS, [n for n in names if roles.GUESS.rank(n)])), None)
    if guess is None:
        cure = f"name theirs too, as in --column guesses={column} --column guesses=KEY"
        raise InputError(f"{table}: no key is called guess or word, of {listing(table)}; {cure}")
    return Objects(column, RowForEach.of(inner, guess))


def _feedback(columns: Columns) -> list[str]:
    named = columns.named.get("feedback", [])
    if len(named) > 1:
        return columns.give(roles.FEEDBACK, named)
    found = columns.take(roles.FEEDBACK)
    if found or "feedback" in columns.named:
        return [found] if found else []
    return columns.give(roles.FEEDBACK, list(columns.numbered(roles.FEEDBACK).values()))


def _refuse_cells_past_the_header(table: Table, column: str) -> None:
    """Commas between guesses, with no quotes around them, move all later cells to the right."""
    past = list(takewhile(table.nameless.__contains__, reversed(table.columns)))
    if not past or column in past:
        return
    for place, fields in table.records:
        if past[-1] in fields and len(cells.items_in(fields.get(column))) == 1:
            cure = f"put quotes around the words under {column!r}, or give each column a name"
            raise InputError(f"{table}, {place} has more cells than the header: {cure}")


def _refuse_guesses_in_other_columns(table: Table, column: str) -> None:
    """Such commas can also move a win into the next columns, such as one for notes."""
    secrets = [each for each in table.columns if roles.SECRET.rank(each)]
    later = table.columns[table.columns.index(column) + 1 :]
    after = [each for each in later if each in table.filled and each not in secrets]
    for place, fields in table.records:
        sought = {cells.plain(fields[each]) for each in secrets if each in fields} - {"false"}
        moved = [each for each in after if cells.plain(fields.get(each)) in sought]
        if moved and cells.plain(fields.get(column)) not in sought:
            cure = f"put quotes around the words under {column!r}"
            raise InputError(f"{table}, {place} has its secret under {moved[0]!r}: {cure}")


def _as_record(item: dict[str, Any]) -> Record:
    return Record("", {name: value for name, value in item.items() if value not in (None, "")})


def _is_blank(cell: Any) -> bool:
    return cell is None or cell in cells.EMPTY


def _turn(guess: Any, shown: Any, secret: str) -> LoggedTurn:
    """Read a guess, which may have its colours with it: as `crane:apaac`, a pair, or its tiles."""
    if isinstance(guess, list):
        guess, shown = _of_list(guess, shown)
    word, _, own = cells.typed(guess).replace("=", ":").partition(":")
    shown = own or shown
    if shown is None or shown == "" or (shown in cells.EMPTY and len(str(shown)) != len(secret)):
        return LoggedTurn(word)
    found = cells.colours(shown, len(secret))
    if found is None:
        cure = "write them as apaac, or leave them unchecked with --column feedback="
        raise InputError(
            f"cannot read {str(shown)[:40]!r} as the colours of {fold(word)[:20]}: {cure}"
        )
    return LoggedTurn(word, found)


def _of_list(items: list[Any], shown: Any) -> tuple[Any, Any]:
    if len(items) == 2:
        return items[0], items[1]
    if all(isinstance(each, dict) for each in items):
        return "".join(str(each.get("letter", "")) for each in items), shown or items
    return "".join(map(str, items)), shown
