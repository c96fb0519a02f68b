"""In a table with a row for each guess: which rows are one game."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sixtries.errors import InputError
from sixtries.importing import cells, roles
from sixtries.importing.logged import ContradictedError
from sixtries.reading.columns import Columns
from sixtries.reading.documents import Fields
from sixtries.reading.tables import Record

USUAL_LIMIT = 6  # guesses


class GamesByRow:
    """It finds each game's rows, in the order of their turns. `who` has the players' columns."""

    def __init__(
        self, columns: Columns, guess: str, secret: str, who: Sequence[str | None]
    ) -> None:
        self._table, self._guess, self._secret = columns.table, guess, secret
        self._game, self._turn = columns.take(roles.GAME), columns.take(roles.TURN)
        self._first_turn = min(1, *map(self._number, self._table.records))
        shared = [column for column in (self._game, secret, *who) if column]
        self.games = [game for rows in self._alike_in(shared) for game in self._parted(rows)]
        long = [rows for rows in self.games if len(rows) > USUAL_LIMIT]
        if long and self._game is None and self._turn is None:
            doubt = f"the {len(long[0])} rows from {long[0][0].place} on may be one game, or two"
            raise InputError(f"{self._table}: {doubt}; number them in a column game or turn")

    def check_is_whole(self, rows: Sequence[Record]) -> None:
        """Refuse a game that lacks a turn, since it would count as a shorter one."""
        numbers = set(map(self._number, rows))
        missing = set(range(self._first_turn, max(numbers))) - numbers
        if missing:
            cure = "mend its rows, or leave that unchecked with --column turn="
            raise ContradictedError(f"it has no row with {self._turn!r} {min(missing)}: {cure}")

    def _number(self, row: Record) -> int:
        number = cells.score(row.fields.get(self._turn or ""))
        return 1 if number is None else number

    def _alike_in(self, shared: Sequence[str]) -> list[list[Record]]:
        """Group the rows by these columns, which may be filled only in a game's first row."""
        groups: dict[tuple[str, ...], list[Record]] = defaultdict(list)
        above: Fields = {}
        for place, fields in self._table.records:
            game = fields.get(self._game or "")
            secret = fields.get(self._secret)
            if game in (None, above.get(self._game or "")) and secret in (
                None,
                above.get(self._secret),
            ):
                fields = {name: above[name] for name in shared if name in above} | dict(fields)
            key = tuple(cells.plain(fields.get(name)) for name in shared)
            groups[key].append(Record(place, fields))
            above = fields
        return list(groups.values())

    def _parted(self, rows: list[Record]) -> Iterator[list[Record]]:
        """Part one player's games on one secret: after a win, or where the turns start anew."""
        if len(set(map(self._number, rows))) == len(rows):
            yield sorted(rows, key=self._number)
            return
        game = rows[:1]
        for row in rows[1:]:
            last = game[-1].fields
            is_won = cells.plain(last.get(self._guess)) == cells.plain(last.get(self._secret))
            if is_won or self._number(row) < self._number(game[-1]):
                yield game
                game = []
            game.append(row)
        yield game
