"""Finding the column that has a role, by the names that people give it and by what it holds."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from shlex import quote
from typing import Any, NamedTuple

from sixtries.errors import InputError, unknown
from sixtries.formatting import in_series
from sixtries.reading.tables import Table

ROLES = (
    *("word", "weight", "secret", "guesses", "feedback", "model", "player", "mode", "date"),
    *("game", "turn", "valid", "reply", "outcome", "score", "limit", "variant"),
)
SAMPLE = 200  # cells that show what a column holds
MOST_LISTED = 25

GivenColumns = str | Sequence[str] | Mapping[str, str | Sequence[str]] | None

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """Split a column's name into words.

    >>> words_of("secretWord"), words_of("2nd_Guess"), words_of("Game #")
    (('secret', 'word'), ('2', 'guess'), ('game', 'number'))
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).replace("#", " number ").lower()
    words = [digits or letters for digits, letters in _WORD.findall(spaced)]
    return tuple(str(_ORDINALS.index(each) + 1) if each in _ORDINALS else each for each in words)


_WORD = re.compile(r"(\d+)(?:st|nd|rd|th)?|([^\W\d_]+)")


class Rank(NamedTuple):
    """How well a column's name fits a role. The lowest is the best."""

    depth: int  # of the field in JSON
    name: int  # which of the role's names it has
    other_words: int


def _anything(value: Any) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Role:
    """A role is what a column can be used for. `--column` knows it by its name."""

    name: str
    names: Sequence[str]  # that its column goes by, the best first
    beside: Sequence[str] = ()  # words that such a name may also have, as `correct` in `answer`
    holds: Callable[[Any], bool] = _anything  # true of at least half of its column's cells
    shows: Callable[[Any], bool] = _anything  # true of one cell at least
    inherits: bool = True  # in JSON, a field of the object around the rows will do

    @lru_cache(maxsize=4096)  # noqa: B019 (roles are constants)
    def rank(self, column: str) -> Rank | None:
        """Say how well a column's name fits, or return None. `a.b` can go by `a b` or by `b`."""
        *outer, last = column.split(".")
        for name in (column, last):
            words = words_of(name)
            for place, known in enumerate(self.names):
                rest = [word for word in words if word not in known.split()]
                if len(words) - len(rest) == len(known.split()) and set(rest) <= set(self.beside):
                    return Rank(len(outer), place, len(rest))
        return None

    def suits(self, table: Table, column: str) -> bool:
        if column in table.inherited and not self.inherits:
            return False
        cells = list(islice(table.values(column), SAMPLE))
        is_usual = 2 * sum(map(self.holds, cells)) >= len(cells)
        return is_usual and any(map(self.shows, table.values(column)))


@dataclass(frozen=True)
class Named:
    """The columns that the user named with `--column`. No name at all turns a role off."""

    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, given: GivenColumns) -> "Named":
        """Read `ROLE=NAME`, several such texts, or a mapping from roles to names."""
        if isinstance(given, Mapping):
            lists = {role: [v] if isinstance(v, str) else v for role, v in given.items()}
            given = [f"{role}={name}" for role, names in lists.items() for name in names]
        names: dict[str, tuple[str, ...]] = {}
        for each in [given] if isinstance(given, str) else given or ():
            role, equals, name = (part.strip() for part in each.partition("="))
            if not equals:
                raise InputError(f"--column takes ROLE=NAME, as in secret=Answer, not {each!r}")
            if role.lower() not in ROLES:
                raise unknown("column role", role, ROLES)
            names[role.lower()] = names.get(role.lower(), ()) + ((name,) if name else ())
        return cls(names)

    def among(self, role: str, columns: Sequence[str]) -> list[str]:
        """Return those that were named for the role: as written, in other case, or by number."""
        found = []
        for name in self.names.get(role, ()):
            alike = [each for each in columns if words_of(each) == words_of(name)]
            if name in columns:
                found.append(name)
            elif alike and words_of(name):
                found.append(alike[0])
            elif name.isdecimal() and len(name) < 9 and 0 < int(name) <= len(columns):
                found.append(columns[int(name) - 1])
        return list(dict.fromkeys(found))


NO_NAMES = Named()


class Columns:
    """It gives out a table's columns, each to one role, and knows which are left."""

    def __init__(self, table: Table, named: Named) -> None:
        self.table, self._given = table, named
        self.used: dict[str, list[str]] = {}
        self._inner: dict[str, Columns] = {}
        # A name that this table lacks may be meant for another, so the role is looked for as usual.
        found = {role: named.among(role, table.columns) for role in named.names}
        self.named = {role: own for role, own in found.items() if own or not named.names[role]}

    @property
    def unused(self) -> list[str]:
        taken = {column for columns in self.used.values() for column in columns}
        return [column for column in self.table.columns if column not in taken]

    @property
    def free(self) -> list[str]:
        """These columns have no role, and the user has not named them for one."""
        reserved = {column for columns in self.named.values() for column in columns}
        return [column for column in self.unused if column not in reserved]

    @property
    def met(self) -> set[tuple[str, str]]:
        """These roles and names of the user's have their column here."""
        given = ((role, name) for role, names in self._given.names.items() for name in names)
        own = {(r, n) for r, n in given if Named({r: (n,)}).among(r, self.table.columns)}
        return own.union(*(inner.met for inner in self._inner.values()))

    def within(self, column: str, table: Table) -> "Columns":
        """Return the columns of the objects that a column's cells hold."""
        self._inner[column] = Columns(table, self._given)
        return self._inner[column]

    def account(self) -> tuple[dict[str, list[str]], list[str]]:
        """Return the used columns by role, and the others that have anything in them."""
        used = dict(self.used)
        unused = [each for each in self.unused if each in self.table.filled]
        for column, inner in self._inner.items():
            inner_used, inner_unused = inner.account()
            used |= {role: [f"{column}.{key}" for key in keys] for role, keys in inner_used.items()}
            unused += [f"{column}.{key}" for key in inner_unused]
        return used, unused

    def take(self, role: Role) -> str | None:
        """Give the role its column, if there is one. Two that fit alike and differ are refused.

        Where rows call one thing by several names, the others' cells are moved into that column.
        """
        if role.name in self.named:
            found = self.named[role.name][:1]
            return self.give(role, found)[0] if found else None
        ranked = self.ranked(role)
        if not ranked:
            return None
        best_rank, best = ranked[0]
        self.refuse_rivals(role, [column for rank, column in ranked if rank == best_rank])
        self.give(role, [best])
        for _, other in ranked[1:]:
            rows = [each.fields for each in self.table.records if other in each.fields]
            if not any(best in fields for fields in rows):
                self.give(role, [other])
                for fields in rows:
                    fields[best] = fields[other]
        return best

    def give(self, role: Role, columns: list[str]) -> list[str]:
        if columns:
            self.used[role.name] = self.used.get(role.name, []) + columns
        return columns

    def ranked(self, role: Role) -> list[tuple[Rank, str]]:
        """List the free columns that fit the role by name and by contents, the best first.

        A field of the JSON around the rows is listed only if they have none of their own.
        """
        ranks = ((role.rank(column), column) for column in self.free)
        fitting = [(rank, c) for rank, c in ranks if rank and role.suits(self.table, c)]
        own = [(rank, c) for rank, c in fitting if c not in self.table.inherited]
        return sorted(own or fitting)

    def numbered(self, role: Role) -> dict[int, str]:
        """Find the free columns such as `Guess 1` and `Guess 2`, by their numbers."""
        found: dict[int, str] = {}
        for column in self.free:
            number, rest = number_in(column)
            if number is not None and role.rank(rest) and column not in self.table.nameless:
                if number in found:
                    self.refuse_rivals(role, [found[number], column])
                found.setdefault(number, column)
        if not any(role.suits(self.table, column) for column in found.values()):
            return {}
        return dict(sorted(found.items()))

    def refuse_rivals(self, role: Role, columns: Sequence[str]) -> None:
        rows = (each.fields for each in self.table.records[:SAMPLE])
        cells = ({str(row[c]).lower() for c in columns if c in row} for row in rows)
        if any(len(different) > 1 for different in cells):
            doubt = f"{in_series([repr(each) for each in columns])} could each be the {role.name}"
            raise InputError(
                f"{self.table}: {doubt}; choose, as in {option(role.name, columns[0])}"
            )


def number_in(column: str) -> tuple[int | None, str]:
    """Split `Guess 2` into its number and the rest. A name with no number, or two, has None."""
    words = words_of(column)
    numbers = [word for word in words if word.isdecimal()]
    if len(numbers) != 1:
        return None, column
    return int(numbers[0]), " ".join(word for word in words if word != numbers[0])


def option(role: str, column: str) -> str:
    """Write the option that gives a column its role, ready for a shell."""
    return f"--column {quote(f'{role}={column[:60]}')}"


def listing(table: Table, columns: Iterable[str] | None = None) -> str:
    """List columns for a message. One with no name is shown by its number and first cell."""
    shown = []
    for column in table.columns if columns is None else columns:
        if column in table.nameless:
            first = str(next(table.values(column), ""))
            shown.append(f"{table.columns.index(column) + 1} ({first[:20]!r})")
        else:
            shown.append(repr(column[:40]))
    more = len(shown) - MOST_LISTED
    return ", ".join(shown[:MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
