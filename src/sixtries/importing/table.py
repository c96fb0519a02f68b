"""A table of games as people keep one: which column says what, and what leaves a doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from sixtries.errors import InputError, warn
from sixtries.game.letters import fold
from sixtries.importing import cells, roles
from sixtries.importing.dates import iso_dates
from sixtries.importing.grouping import USUAL_LIMIT, GamesByRow
from sixtries.importing.logged import Claim, Games, Logged, LoggedTurn, check_is_wordle
from sixtries.importing.turns import RowForEach, find_layout
from sixtries.reading.columns import SAMPLE, Columns, Named, Role, listing, number_in, option
from sixtries.reading.documents import VALUE, BrokenLine, Fields
from sixtries.reading.tables import Grid, Line, Record, Table

TOP = 20  # lines among which the header is looked for


class NoGamesError(InputError):
    """A table lacks the column of its secrets or of its guesses."""


def is_game(named: Named, fields: Fields) -> bool:
    """Tell whether an object of JSON is a game, or one guess of a game."""
    names = list(fields)
    secrets = named.among("secret", names) or _fitting(roles.SECRET, fields)
    if named.among("guesses", names):
        return bool(secrets)
    guesses = [name for name in names if _is_numbered_guess(name)]
    guesses = [name for name in guesses if cells.holds_word(fields[name])]
    for role in (roles.GUESSES, roles.GUESS, roles.TRANSCRIPT):
        guesses += _fitting(role, fields)
    return bool(secrets and guesses) and len({*secrets, *guesses}) > 1


def _fitting(role: Role, fields: Fields) -> list[str]:
    return [name for name, cell in fields.items() if role.rank(name) and role.holds(cell)]


def _is_numbered_guess(name: str) -> bool:
    number, rest = number_in(name)
    return number is not None and roles.NUMBERED_GUESS.rank(rest) is not None


def under_header(grid: Grid, named: Named) -> Table:
    """Take for the header the first of the top lines that name the most roles, if any names one."""
    given = {fold(name) for names in named.names.values() for name in names if not name.isdigit()}

    def roles_named(line: Line) -> int:
        names = [cell for cell in line.cells if not cell.isdigit()]
        if len(line.cells) < 2:
            return 0
        count = sum(any(map(role.rank, names)) for role in roles.OF_A_HEADER)
        return count + any(map(_is_numbered_guess, names)) + len(given & set(map(fold, names)))

    counts = [roles_named(line) for line in grid.lines[:TOP]]
    return grid.labelled() or grid.below(counts.index(max(counts)) if any(counts) else None)


class GameTable:
    """A table whose columns have their roles. Making one raises InputError if there is a doubt."""

    def __init__(self, table: Table, named: Named) -> None:
        if not table.records:
            raise NoGamesError(f"{table} has a header, and no rows")
        self.table = table
        self.columns = columns = Columns(table, named)
        secret, layout = self._secret_column(), find_layout(columns)
        if secret is None or layout is None:
            raise self._lacking(secret is None, layout is None)
        self._secret, self._layout = secret, layout
        self._model = columns.take(roles.MODEL)
        self._player = self._player_column()
        self._mode, self._date = columns.take(roles.MODE), columns.take(roles.DATE)
        self._limit, self._variant = columns.take(roles.LIMIT), self._variant_column()
        if isinstance(layout, RowForEach):
            self._by_game = GamesByRow(columns, layout.guess, secret, [self._model, self._player])
            self._games = self._by_game.games
        else:
            self._games = [[each] for each in table.records]
        self._outcome, self._score = columns.take(roles.OUTCOME), self._score_column()
        self._dates = iso_dates(map(str, table.values(self._date or "")), str(table))
        self._check_for_other_players()
        self._wins_are_left_out = self._leaves_out_wins()

    def games(self) -> Games:
        for rows in self._games:
            yield rows[0].place, partial(self._game, rows)

    def _game(self, rows: Sequence[Record]) -> Logged:
        first, last = rows[0].fields, rows[-1].fields
        if isinstance(first.get(VALUE), BrokenLine):
            raise InputError(first[VALUE].why)
        variant = self._text(first, self._variant)
        if variant:
            check_is_wordle(variant)
        secret = self._text(first, self._secret) or ""
        if isinstance(self._layout, RowForEach):
            self._by_game.check_is_whole(rows)
        turns = self._layout.turns(rows, secret)
        if self._wins_are_left_out and self._lacks_its_win(last, len(turns)):
            turns.append(LoggedTurn(secret))
        return Logged(
            secret=secret,
            turns=turns,
            model=self._text(first, self._model),
            player=self._text(first, self._player),
            # Under another name, such as env_id, it may be TextArena's, whose rules are not ours.
            variant=variant if (self._variant or "").lower() == "variant" else None,
            mode=cells.mode(first.get(self._mode or "")) or self._text(first, self._mode),
            max_guesses=cells.score(first.get(self._limit or "")),
            date=self._dates.get(str(first.get(self._date or ""))),
            claims=list(self._claims(last)),
        )

    @staticmethod
    def _text(fields: Fields, column: str | None) -> str | None:
        cell = fields.get(column or "")
        return None if cell is None else cells.typed(cell) or None

    def _claims(self, fields: Fields) -> Iterator[Claim]:
        if self._outcome and self._outcome in fields:
            cell = fields[self._outcome]
            yield Claim(self._outcome, "outcome", cell, won=cells.won(cell))
            if cells.won(cell) is False:  # a loss's score may count attempts that are not listed
                return
        if self._score and self._score in fields:
            cell = fields[self._score]
            yield Claim(self._score, "score", cell, guesses=cells.score(cell))

    # Finding the columns

    def _secret_column(self) -> str | None:
        """Beside `target`, a column `answer` may be what the player said last, which is a doubt."""
        columns, names = self.columns, roles.SECRET.names
        ranked = [] if "secret" in columns.named else columns.ranked(roles.SECRET)
        outermost = [(names[r.name], c) for r, c in ranked if r.depth == ranked[0][0].depth]
        if all(name != "secret" for name, _ in outermost):
            rivals = [column for name, column in outermost if name in roles.LIKE_SECRET]
            columns.refuse_rivals(roles.SECRET, rivals)
        return columns.take(roles.SECRET)

    def _player_column(self) -> str | None:
        """A `name` in the JSON around the games is more often the benchmark's than a player's."""
        ranked = [] if "player" in self.columns.named else self.columns.ranked(roles.PLAYER)
        best = ranked[0][1] if ranked else ""
        is_outer_name = best in self.table.inherited and best.rpartition(".")[2] == "name"
        if is_outer_name and (self._model or len(set(self.table.values(best))) == 1):
            return None
        return self.columns.take(roles.PLAYER)

    def _variant_column(self) -> str | None:
        """A column such as `game` names the game only if a row has Wordle, Quordle or the like."""
        if "variant" in self.columns.named:
            return self.columns.take(roles.VARIANT)
        for _, column in self.columns.ranked(roles.VARIANT):
            names = {str(each).lower() for each in self.table.values(column)}
            if any("ordle" in each for each in names) and len(names) < SAMPLE:
                return self.columns.give(roles.VARIANT, [column])[0]
        return None

    def _score_column(self) -> str | None:
        """Take a count of guesses. A score that is never above 1 is a reward."""
        if "score" in self.columns.named:
            return self.columns.take(roles.SCORE)
        for _, column in self.columns.ranked(roles.SCORE):
            if any((cells.score(each) or 0) > 1 for each in self.table.values(column)):
                return self.columns.give(roles.SCORE, [column])[0]
        return None

    def _lacking(self, secret: bool, guesses: bool) -> NoGamesError:
        if secret and guesses:
            cause = "is no log that we know, and no table with columns secret and guesses"
            cure = "put a game in each row under that header, or give --column secret=NAME"
            cure += " --column guesses=NAME"
        elif secret:
            cause, cure = "has no secrets", "add a column secret, or give --column secret=NAME"
        else:
            cause = "has no guesses"
            cure = "name their column guesses, or give --column guesses=NAME"
        return NoGamesError(f"{self.table} {cause}: it has {listing(self.table)}; {cure}")

    # What would be misread if it went unseen

    def _check_for_other_players(self) -> None:
        """Find a column that is not used, and whose values each have a game on the same secrets."""
        if "player" in self.columns.named:
            return
        for column in self.columns.unused:
            values = list(islice(self.table.values(column), SAMPLE))
            if not all(isinstance(each, str) and not cells.holds_score(each) for each in values):
                continue
            if self._sets_players_apart(column):
                cure = f"give {option('player', column)}, or --column player= to take them as one"
                doubt = f"{self.table}: {column!r} parts its games into sets on the same secrets"
                if self._model is None and self._player is None:
                    raise InputError(f"{doubt}; {cure}")
                warn(f"{doubt}, which are counted together; {cure}")

    def _sets_players_apart(self, column: str) -> bool:
        secrets: dict[tuple[str, str], dict[str, Counter[str]]] = defaultdict(dict)
        for rows in self._games:
            fields = rows[0].fields
            who = (
                cells.plain(fields.get(self._model or "")),
                cells.plain(fields.get(self._player or "")),
            )
            own = secrets[who].setdefault(cells.plain(fields.get(column)), Counter())
            own[cells.plain(fields.get(self._secret))] += 1
            if len(secrets[who]) > SAMPLE:
                return False
        for by_value in secrets.values():
            sets = [frozenset(each.items()) for each in by_value.values() if len(each) > 1]
            if len(set(sets)) < len(sets):
                return True
        return False

    def _leaves_out_wins(self) -> bool:
        """Tell whether no game lists its secret, while the scores count it as a last guess."""
        if self._score is None:
            return False
        lacking = 0
        for rows in self._games:
            secret = self._text(rows[0].fields, self._secret) or ""
            try:
                turns = self._layout.turns(rows, secret)
            except InputError:
                continue
            if any(fold(turn.guess or "") == fold(secret) for turn in turns):
                return False
            lacking += self._lacks_its_win(rows[-1].fields, len(turns))
        if lacking:
            cause = f"no game lists its secret, and {self._score!r} counts one more guess"
            warn(f"{self.table}: {cause}, so that guess is taken to be the secret")
        return lacking > 0

    def _lacks_its_win(self, fields: Fields, guesses: int) -> bool:
        limit = cells.score(fields.get(self._limit or "")) or USUAL_LIMIT
        is_lost = cells.won(fields.get(self._outcome or "")) is False
        return cells.score(fields.get(self._score or "")) == guesses + 1 <= limit and not is_lost
