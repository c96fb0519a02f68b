"""Noticing a column that tells players apart under a name that we do not know."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

from sixtries.errors import InputError, warn
from sixtries.importing import cells
from sixtries.reading.columns import SAMPLE, Columns, option
from sixtries.reading.tables import Record

MOST_PLAYERS = 200  # a column with more values is a note or an id


def check_for_other_players(
    columns: Columns, games: Sequence[Sequence[Record]], secret: str, who: Sequence[str | None]
) -> None:
    """Look for an unused column of text whose values each have their games on the same secrets.

    If the table names no model or player, that is refused. Otherwise it is pointed out.
    """
    if "player" in columns.named:
        return
    table, known = columns.table, [column for column in who if column]
    for column in columns.unused:
        values = list(islice(table.values(column), SAMPLE))
        is_text = all(isinstance(each, str) and not cells.holds_score(each) for each in values)
        if values and is_text and _sets_games_apart(column, games, secret, known):
            cure = f"give {option('player', column)}, or --column player= to take them as one"
            doubt = f"{table}: {column!r} parts its games into sets on the same secrets"
            if not known:
                raise InputError(f"{doubt}; {cure}")
            warn(f"{doubt}, which are counted together; {cure}")


def _sets_games_apart(
    column: str, games: Sequence[Sequence[Record]], secret: str, who: Sequence[str]
) -> bool:
    secrets: dict[tuple[str, ...], dict[str, Counter[str]]] = defaultdict(dict)
    for rows in games:
        fields = rows[0].fields
        by_value = secrets[tuple(str(fields.get(each)) for each in who)]
        by_value.setdefault(str(fields.get(column)), Counter())[
            cells.plain(fields.get(secret))
        ] += 1
        if len(by_value) > MOST_PLAYERS:
            return False
    for by_value in secrets.values():
        sets = [frozenset(each.items()) for each in by_value.values() if len(each) > 1]
        if len(set(sets)) < len(sets):
            return True
    return False
