"""`sixtries puzzles`: mining a set of puzzles."""

from collections import Counter
from pathlib import Path

from sixtries.cli.options import JsonFlag, print_json
from sixtries.errors import check_at_least, warn
from sixtries.game.kinds import Theme
from sixtries.game.puzzles import puzzle_line
from sixtries.records.outputs import replacing
from sixtries.report.terminal.progress import Bar
from sixtries.report.terminal.screen import console
from sixtries.review.mining import mine


def puzzles(
    *,
    count: int = 10,
    seed: int = 0,
    train: bool = False,
    out: Path | None = None,
    as_json: JsonFlag = False,
) -> None:
    """Mine puzzles: positions with one move to find, which eval --puzzles FILE plays.

    Each line has a theme, a secret and the words that are given.

    For example:
      sixtries puzzles --count 2
      sixtries puzzles --count 20 --seed 7 --out private.txt

    Args:
        count: So many of each theme: 10.
        seed: Fixes which are found. The shipped splits have seed 0.
        train: On train words, for a trainer. By default they are on test words, for eval.
        out: The file to write, in place of standard output.
    """
    check_at_least(1, count=count)
    with Bar(console(stderr=True), steady=False) as bar:
        found = mine(count, not train, seed, bar.show)
    themes, lines = Counter(each.kind.theme for each in found), list(map(puzzle_line, found))
    for theme in Theme:
        if themes[theme] < count:
            warn(f"the theme {theme} gave only {themes[theme]:,} puzzles")
    if out is not None:
        with replacing(out) as file:
            file.writelines(f"{line}\n" for line in lines)
    if as_json:
        listed = [{"theme": t.kind.theme, "secret": t.secret, "rows": t.given} for t in found]
        print_json({"puzzles": listed})
    elif out is None:
        print("\n".join(lines))
