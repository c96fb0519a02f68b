"""`sixtries compare`."""

import msgspec

from sixtries.cli.options import JsonFlag, print_json
from sixtries.errors import InputError
from sixtries.report.terminal.comparisons import print_comparisons, print_effects, print_tallies
from sixtries.report.terminal.screen import console
from sixtries.review.games import games_of, open_runs
from sixtries.review.tables import game_row
from sixtries.stats.compare import Pairing
from sixtries.stats.effects import effects_by
from sixtries.stats.entries import comparable, run_entries
from sixtries.stats.factors import Entrant

MOST_PAIRS_SHOWN = 21  # those of seven entries


def compare(
    a: str,
    b: str | None = None,
    /,
    *more: str,
    by: str | None = None,
    details: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """Tell which of two runs or entries played better, on the tasks that both played.

    For example:
      sixtries compare runs/before runs/after
      sixtries compare runs/ladder:workflow runs/ladder:agent
      sixtries compare runs/ladder
      sixtries compare runs/ladder --by player
      sixtries compare runs/small runs/medium runs/large --by player

    Args:
        a: A run folder, or FOLDER:ENTRY. A unique part of the entry's name is enough.
        b: Another. Without it, every pair of A's entries is compared.
        more: Further runs, for --by.
        by: player, model or a setting such as memory: its effect, pooled over all else that varies.
        details: Show every pair. Otherwise more than 21 are summed up in one table.
    """
    if by is not None:
        _show_effects([a] if b is None else [a, b, *more], by, as_json)
        return
    if more:
        raise InputError("compare takes two runs, or more with --by: sixtries report ranks many")
    pairing = Pairing(a, b)
    if as_json:
        found = [each.fields() for each in pairing.comparisons()]
        print_json({"comparisons": msgspec.to_builtins(found)})
    elif details or len(pairing.pairs) <= MOST_PAIRS_SHOWN:
        print_comparisons(console(), pairing.comparisons())
    else:
        print_tallies(console(), pairing.tallies(), len(pairing.pairs))


def _show_effects(runs: list[str], by: str, as_json: bool) -> None:
    opened = open_runs(runs)
    entries = comparable(run_entries(opened, map(game_row, games_of(opened))))
    found = effects_by([Entrant(each.side(), each.info, each.run.name) for each in entries], by)
    if as_json:
        print_json({"effects": msgspec.to_builtins([effect.fields() for effect in found])})
    else:
        print_effects(console(), found)
