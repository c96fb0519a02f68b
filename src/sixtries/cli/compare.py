import msgspec

from sixtries.cli.options import JsonFlag, print_json
from sixtries.lab import compare as job
from sixtries.report.comparison import print_comparison
from sixtries.report.screen import console


def compare(a: str, b: str | None = None, /, *, as_json: JsonFlag = False) -> None:
    """Tell which of two runs or entries played better, on the tasks that both played.

    For example:
      sixtries compare runs/before runs/after
      sixtries compare runs/ladder:workflow runs/ladder:agent
      sixtries compare runs/ladder

    Args:
        a: A run folder, or FOLDER:ENTRY. A unique part of the entry's name is enough.
        b: Another. Without it, every pair of A's entries is compared.
    """
    found = job.compare(a, b)
    if as_json:
        print_json({"comparisons": msgspec.to_builtins(found)})
        return
    screen = console()
    for number, each in enumerate(found):
        if number:
            screen.print()
        print_comparison(screen, each)
