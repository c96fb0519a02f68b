"""The tables that `export games` and `export moves` write, whose columns we know."""

from collections.abc import Sequence
from functools import partial

from sixtries.errors import InputError, warn
from sixtries.formatting import without
from sixtries.game.board import Outcome
from sixtries.importing import cells
from sixtries.importing.logged import Claim, Games, Logged, check_is_whole_game
from sixtries.importing.turns import Listed, RowForEach
from sixtries.reading.tables import Record, Table
from sixtries.stats.forms import grouped

_OF_BOTH = ("entry", "variant", "task", "repeat", "secret")
# The columns that are read, by the roles that they have in any table.
GAMES = {
    "secret": ["secret"],
    "guesses": ["rows"],
    "feedback": ["shown_rows"],
    "model": ["model"],
    "player": ["entry"],
    "variant": ["variant"],
    "date": ["date"],
    "outcome": ["outcome"],
}
MOVES = {
    "secret": ["secret"],
    "guesses": ["guess"],
    "feedback": ["feedback"],
    "valid": ["status"],
    "reply": ["reply"],
    "player": ["entry"],
    "variant": ["variant"],
    "game": ["run", "task", "repeat"],
}


def columns_of(table: Table) -> dict[str, list[str]] | None:
    """Return the columns that are read of one of our exports, or None for any other table."""
    for used, own in ((GAMES, ("rows", "outcome")), (MOVES, ("guess", "status"))):
        if {*_OF_BOTH, *own} <= set(table.columns):
            return {role: names for role, names in used.items() if names[0] in table.columns}
    return None


def games_of(table: Table) -> Games:
    if "rows" in table.columns:
        for record in table.records:
            yield record.place, partial(_game, record)
        return
    warn(f"{table} has moves, so a game that errored is taken for a forfeit: export games instead")
    names = ("run", *_OF_BOTH)
    games = grouped(table.records, lambda row: tuple(str(row.fields.get(each)) for each in names))
    for rows in games.values():
        yield rows[0].place, partial(_game_of_moves, rows)


def _game(record: Record) -> Logged:
    fields = record.fields
    check_is_whole_game(str(fields.get("task")), fields.get("kind"))
    secret, model = str(fields.get("secret", "")), fields.get("model") and str(fields["model"])
    outcome = str(fields.get("outcome"))
    rows = "shown_rows" if fields.get("shown_rows") else "rows"
    if cells.score(fields.get("wrong_feedback")) and rows == "rows":
        raise InputError("its player was shown wrong colours, which this export lacks")
    return Logged(
        secret=secret,
        turns=Listed([rows], []).turns([record], secret),
        model=model,
        player=without(model, str(fields.get("entry"))),
        variant=str(fields.get("variant")),
        date=fields.get("date") and str(fields["date"])[:10],
        error=str(fields.get("error", "it errored")) if outcome == Outcome.ERRORED else None,
        claims=[Claim("outcome", outcome, won=cells.won(outcome))],
    )


def _game_of_moves(rows: Sequence[Record]) -> Logged:
    fields = rows[0].fields
    check_is_whole_game(str(fields.get("task")), fields.get("kind"))
    secret = str(fields.get("secret", ""))
    as_seen = [Record(at, {"shown": each.get("feedback"), **each}) for at, each in rows]
    return Logged(
        secret=secret,
        turns=RowForEach("guess", "shown", "status", "reply").turns(as_seen, secret),
        player=str(fields.get("entry")),
        variant=str(fields.get("variant")),
    )
