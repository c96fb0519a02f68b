"""`sixtries puzzles`: mining a private set of puzzles."""

from collections import Counter
from pathlib import Path

from sixtries.cli.options import JsonFlag, print_json
from sixtries.errors import InputError, check_at_least, warn
from sixtries.game.kinds import Theme
from sixtries.game.puzzles import PUZZLE_SPLITS, puzzle_line, read_puzzles, shipped_puzzles
from sixtries.records.outputs import replacing
from sixtries.report.terminal.progress import Bar
from sixtries.report.terminal.screen import console
from sixtries.review.mining import mine


def puzzles(
    *,
    count: int = 10,
    seed: int = 0,
    train: bool = False,
    unlike: tuple[Path, ...] = (),
    out: Path | None = None,
    as_json: JsonFlag = False,
) -> None:
    """Mine private puzzles: positions with one move to find, which eval --puzzles FILE plays.

    None is a shipped puzzle, or a near copy of one. Each line has a theme, a secret and the words
    that are given.

    For example:
      sixtries puzzles --count 1
      sixtries puzzles --count 5 --seed 7 --out private.txt
      sixtries puzzles --count 5 --train --unlike private.txt --out private-train.txt

    Args:
        count: So many of each theme, if English has them: 10.
        seed: Fixes which are found. Anyone who knows it can find the same.
        train: On train words, for a trainer. By default they are on test words, for eval.
        unlike: A file of puzzles, of which none may be nearly copied either. Repeat it for more.
        out: The file to write, in place of standard output.
    """
    check_at_least(1, count=count)
    known = [each for split in PUZZLE_SPLITS for each in shipped_puzzles(split)]
    known += [each for file in unlike for each in read_puzzles(file)]
    with Bar(console(stderr=True), steady=False) as bar:
        found = mine(count, not train, seed, known, bar.show)
    if not found:
        raise InputError("no puzzle is left that is unlike all the others: drop an --unlike")
    themes, lines = Counter(each.kind.theme for each in found), list(map(puzzle_line, found))
    short = {theme: themes[theme] for theme in Theme if themes[theme] < count}
    for theme, few in short.items():
        why = "English has few, and the search met no other that is unlike those already taken"
        warn(f"the theme {theme} gave only {few:,} of {count:,}: {why}")
    if out is not None:
        with replacing(out) as file:
            file.writelines(f"{line}\n" for line in lines)
    if as_json:
        listed = [{"theme": t.kind.theme, "secret": t.secret, "rows": t.given} for t in found]
        print_json({"puzzles": listed, "used_up": list(short)})
    elif out is None:
        print("\n".join(lines))
