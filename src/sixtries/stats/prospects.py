"""How many more games would tell two entries apart, of those that there are to play."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sixtries.formatting import counted
from sixtries.stats.differences import secrets_needed
from sixtries.stats.intervals import Z
from sixtries.stats.looks import Looks
from sixtries.stats.sides import Sums

HOPELESS = 2  # a gap that takes so many times the secrets that there are is not worth playing for


class Prospect(NamedTuple):
    more_games: int | None
    said: str  # as the end of a sentence


def prospect(
    measures: Sequence[tuple[Sums, Sums]], looks: Looks, tests: int, most: float, task: str
) -> Prospect:
    """Say what would show the clearest gap in these measures, with `most` secrets in all."""
    (parts, _), _ = measures[0]
    played = len(parts)
    grown = Looks.beyond(played) if looks is Looks.ONE else looks

    def fewest(errors: float) -> int | None:
        counts = (secrets_needed(sums, grown, tests, errors) for sums in measures)
        return min(filter(None, counts), default=None)

    needed = fewest(errors=0)
    if needed is None:
        return Prospect(None, f"there is no gap to say how many more {task}s it would take")
    more = _rounded_up(max(needed - played, played / 4, 5))
    if played + more <= most:
        games = f"{more:,} more {task}s each, on new secrets"
        return Prospect(more, f"if the gap is real, about {games}, would show it")
    left = int(most) - played
    if left <= 0:
        return Prospect(None, "they have played every secret that there is")
    rest = f"the {counted(left, 'secret')} left"
    if needed <= HOPELESS * most:
        return Prospect(left, f"if the gap is real, {rest} may show it")
    if (fewest(errors=Z) or 0) > HOPELESS * most:
        return Prospect(None, f"any gap is too small to show on {rest}")
    more = min(left, _rounded_up(max(played, 10)))
    games = f"{more:,} more {task}s each"
    return Prospect(more, f"the gap seen is small but unsure, and {games} would narrow it")


def _rounded_up(count: float) -> int:
    """Round up to two digits."""
    unit: int = 10 ** max(0, int(math.log10(count)) - 1)
    return math.ceil(count / unit) * unit
