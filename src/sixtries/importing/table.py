"""A table of games as people keep one: which column says what, and what leaves a doubt."""

from collections.abc import Iterator, Sequence
from functools import partial

from sixtries.errors import InputError, warn
from sixtries.game.letters import fold
from sixtries.importing import cells, roles
from sixtries.importing.dates import iso_dates
from sixtries.importing.grouping import USUAL_LIMIT, GamesByRow
from sixtries.importing.logged import (
    Claim,
    Games,
    Logged,
    LoggedTurn,
    check_is_whole_game,
    check_is_wordle,
)
from sixtries.importing.players import check_for_other_players
from sixtries.importing.turns import RowForEach, find_layout
from sixtries.reading.columns import Columns, Named, Role, listing, number_in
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

    def roles_named(line: Line) -> tuple[int, int]:
        names = [cell for cell in line.cells if not cell.isdigit() and len(line.cells) > 1]
        needed = sum(any(map(role.rank, names)) for role in roles.NEEDED)
        needed += any(map(_is_numbered_guess, names)) + len(given & set(map(fold, names)))
        return needed, sum(any(map(role.rank, names)) for role in roles.USUAL)

    counts = [roles_named(line) for line in grid.lines[:TOP]]
    return grid.labelled() or grid.below(counts.index(max(counts)) if any(max(counts)) else None)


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
        self._limit, self._variant = columns.take(roles.LIMIT), columns.take(roles.VARIANT)
        who = [self._model, self._player]
        if isinstance(layout, RowForEach):
            self._by_game = GamesByRow(columns, layout, secret, who, self._date)
            self._games = self._by_game.games
        else:
            self._games = [[each] for each in table.records]
        self._outcome, self._score = columns.take(roles.OUTCOME), columns.take(roles.SCORE)
        self._dates = iso_dates(map(str, table.values(self._date or "")), str(table))
        check_for_other_players(columns, self._games, secret, who)
        self._wins_are_left_out = self._leaves_out_wins()

    def games(self) -> Games:
        for rows in self._games:
            yield rows[0].place, partial(self._game, rows)

    def _game(self, rows: Sequence[Record]) -> Logged:
        first, last = rows[0].fields, rows[-1].fields
        if isinstance(first.get(VALUE), BrokenLine):
            raise InputError(first[VALUE].why)
        variant = self._text(first, self._variant)
        if variant and any(map(str.isalpha, variant)) and not cells.mode(variant):
            check_is_wordle(variant)
        check_is_whole_game(str(first.get("task")), first.get("kind"))
        secret = self._text(first, self._secret) or ""
        if isinstance(self._layout, RowForEach):
            self._by_game.check_is_whole(rows)
        turns = self._layout.turns(rows, secret)
        if self._wins_are_left_out and self._lacks_its_win(last, len(turns)):
            turns.append(LoggedTurn(secret))
        outcome = cells.plain(last.get(self._outcome or ""))
        return Logged(
            secret=secret,
            turns=turns,
            model=self._text(first, self._model),
            player=self._text(first, self._player),
            # Under another name, such as env_id, it may be TextArena's, whose rules are not ours.
            variant=variant if (self._variant or "").lower() == "variant" else None,
            mode=self._mode_of(first, variant),
            max_guesses=cells.score(first.get(self._limit or "")),
            date=self._dates.get(str(first.get(self._date or ""))),
            error=f"its log says {outcome}" if outcome in cells.ERRORED else None,
            claims=list(self._claims(last)),
        )

    @staticmethod
    def _text(fields: Fields, column: str | None) -> str | None:
        cell = fields.get(column or "")
        return None if cell is None else cells.typed(cell) or None

    def _mode_of(self, fields: Fields, variant: str | None) -> str | None:
        written = self._text(fields, self._mode)
        if written is None and variant and variant.isalpha():
            return cells.mode(variant)
        return cells.mode(written) or written

    def _claims(self, fields: Fields) -> Iterator[Claim]:
        if self._outcome and self._outcome in fields:
            cell = fields[self._outcome]
            yield Claim(self._outcome, cell, won=cells.won(cell))
            if cells.won(cell) is False:  # a loss's score may count attempts that are not listed
                return
        if self._score and self._score in fields:
            cell = fields[self._score]
            yield Claim(self._score, cell, guesses=cells.score(cell))

    def _secret_column(self) -> str | None:
        """Beside `target`, a column `answer` may be what the player said last, which is a doubt."""
        columns, names = self.columns, roles.SECRET.names
        ranked = [] if "secret" in columns.named else columns.ranked(roles.SECRET)
        if [names[rank.name] for rank, _ in ranked] == ["word"] and self._word_is_the_guess():
            around = [each for each in self.table.columns if each in self.table.inherited]
            found = [each for each in around if roles.SECRET.rank(each)]
            if found:
                return columns.give(roles.SECRET, found[:1])[0]
        outermost = [(names[r.name], c) for r, c in ranked if r.depth == ranked[0][0].depth]
        if all(name != "secret" for name, _ in outermost):
            rivals = [column for name, column in outermost if name in roles.LIKE_SECRET]
            if outermost and outermost[0][0] == "answer" and not self._word_is_the_guess():
                rivals += [column for name, column in outermost if name == "word"]
            columns.refuse_rivals(roles.SECRET, rivals)
        return columns.take(roles.SECRET)

    def _word_is_the_guess(self) -> bool:
        """Tell whether the rows have no guess but `word`, so that their secret is around them."""
        others = (column for role in roles.NEEDED[1:] for _, column in self.columns.ranked(role))
        has_numbered = any(map(_is_numbered_guess, self.table.columns))
        return not has_numbered and all(roles.SECRET.rank(column) for column in others)

    def _player_column(self) -> str | None:
        """A `name` in the JSON around the games is more often the benchmark's than a player's."""
        ranked = [] if "player" in self.columns.named else self.columns.ranked(roles.PLAYER)
        best = ranked[0][1] if ranked else ""
        is_outer_name = best in self.table.inherited and best.rpartition(".")[2] == "name"
        if is_outer_name and (self._model or len(set(self.table.values(best))) == 1):
            return None
        return self.columns.take(roles.PLAYER)

    def _lacking(self, secret: bool, guesses: bool) -> NoGamesError:
        if secret and guesses:
            cause = "is no log that we know, and no table with columns secret and guesses"
            cure = "put a game in each row under that header, or give --column secret=NAME"
            cure += " --column guesses=NAME"
        elif secret:
            cause, cure = "has no secrets", "add a column secret, or give --column secret=NAME"
        elif any(roles.GUESSES.rank(column) for column in self.table.filled):
            cause = "has counts of guesses, and not their words, which are needed"
            cure = "add a column guesses, or give --column guesses=NAME"
        else:
            cause = "has no guesses"
            cure = "name their column guesses, or give --column guesses=NAME"
        return NoGamesError(f"{self.table} {cause}: it has {listing(self.table)}; {cure}")

    def _leaves_out_wins(self) -> bool:
        """Tell whether no game lists its secret, while the scores count it as a last guess."""
        if self._score is None:
            return False
        scores, said_won = [], False
        for rows in self._games:
            secret, last = self._text(rows[0].fields, self._secret) or "", rows[-1].fields
            try:
                turns = self._layout.turns(rows, secret)
            except InputError:
                continue
            if any(fold(turn.guess or "") == fold(secret) for turn in turns):
                return False
            if self._lacks_its_win(last, len(turns)):
                scores.append(len(turns) + 1)
                said_won = said_won or bool(cells.won(last.get(self._outcome or "")))
        # One such score, or only the limit, is as likely to count a refused guess of a lost game.
        if not said_won and (len(scores) < 2 or min(scores) >= USUAL_LIMIT):
            return False
        cause = f"no game lists its secret, and {self._score!r} counts one more guess"
        warn(f"{self.table}: {cause}, so that guess is taken to be the secret")
        return True

    def _lacks_its_win(self, fields: Fields, guesses: int) -> bool:
        limit = cells.score(fields.get(self._limit or "")) or USUAL_LIMIT
        is_lost = cells.won(fields.get(self._outcome or "")) is False
        return cells.score(fields.get(self._score or "")) == guesses + 1 <= limit and not is_lost
