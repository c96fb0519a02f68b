"""In a table with a row for each guess: which rows are one game."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sixtries.errors import InputError
from sixtries.importing import cells, roles
from sixtries.importing.logged import ContradictedError
from sixtries.importing.turns import RowForEach
from sixtries.reading.columns import Columns
from sixtries.reading.documents import Fields
from sixtries.reading.tables import Record
from sixtries.stats.forms import grouped

USUAL_LIMIT = 6  # guesses

_TIME_OF_DAY = re.compile(r"\d:\d|\d{10}")  # with which each guess has a date of its own


class GamesByRow:
    """It finds each game's rows, in the order of their turns. `who` has the players' columns."""

    def __init__(
        self,
        columns: Columns,
        layout: RowForEach,
        secret: str,
        who: Sequence[str | None],
        date: str | None,
    ) -> None:
        self._table, self._layout, self._secret = columns.table, layout, secret
        self._game, self._turn = columns.take(roles.GAME), columns.take(roles.TURN)
        self._first_turn = min(1, *map(self._number, self._table.records))
        shared = [column for column in (self._game, secret, *who) if column]
        has_days = date and not any(map(_TIME_OF_DAY.search, map(str, self._table.values(date))))
        if date and has_days and self._game is None:
            shared.append(date)
        self._fill_in(shared)
        groups = grouped(
            self._table.records,
            lambda row: tuple(cells.plain(row.fields.get(name)) for name in shared),
        )
        self.games = [game for rows in groups.values() for game in self._parted(rows)]
        long = [rows for rows in self.games if len(rows) > USUAL_LIMIT]
        if long and self._game is None and self._turn is None:
            doubt = f"the {len(long[0])} rows from {long[0][0].place} on may be one game, or two"
            raise InputError(f"{self._table}: {doubt}; number them in a column game or turn")

    def check_is_whole(self, rows: Sequence[Record]) -> None:
        """Refuse rows that lack a turn or have one twice, since they are not one whole game."""
        if self._turn is None:
            return
        numbers = Counter(map(self._number, rows))
        missing = set(range(self._first_turn, max(numbers))) - numbers.keys()
        if missing:
            cure = "mend its rows, or leave that unchecked with --column turn="
            raise ContradictedError(f"it has no row with {self._turn!r} {min(missing)}: {cure}")
        accepted = Counter(
            self._number(row) for row in rows if not self._layout.refuses(row.fields)
        )
        twice = [number for number, count in accepted.items() if count > 1]
        if twice:
            cure = "name what tells its games apart, with --column player=NAME or game=NAME"
            raise ContradictedError(f"it has two rows with {self._turn!r} {twice[0]}: {cure}")

    def _number(self, row: Record) -> int:
        number = cells.score(row.fields.get(self._turn or ""))
        return 1 if number is None else number

    def _fill_in(self, shared: Sequence[str]) -> None:
        """Give every row what only its game's first row has, or the secret in its last."""
        game = self._game or ""
        above: Fields = {}
        for _, fields in self._table.records:
            starts_anew = any(
                fields.get(n) not in (None, above.get(n)) for n in (game, self._secret)
            )
            if not starts_anew or (game in fields and fields[game] == above.get(game)):
                fields.update({n: above[n] for n in shared if n in above and n not in fields})
            above = fields
        below: Fields = {}
        for _, fields in reversed(self._table.records):
            if game in fields and fields[game] == below.get(game) and self._secret in below:
                fields.setdefault(self._secret, below[self._secret])
            below = fields

    def _parted(self, rows: list[Record]) -> Iterator[list[Record]]:
        """Part one player's games on one secret: after a win, or where the turns start anew."""
        if len(set(map(self._number, rows))) == len(rows):
            yield sorted(rows, key=self._number)
            return
        game = rows[:1]
        for row in rows[1:]:
            last = game[-1].fields
            is_won = cells.plain(last.get(self._layout.guess)) == cells.plain(
                last.get(self._secret)
            )
            if is_won or self._number(row) < self._number(game[-1]):
                yield game
                game = []
            game.append(row)
        yield game
