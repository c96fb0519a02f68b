"""Mine the shipped puzzles again, in about ten minutes of one core.

    python scripts/make_puzzles.py [FOLDER]

Each piece, a theme of a split, is kept in FOLDER (by default .cache/puzzles) as it is finished, so
a run that was stopped goes on from there. The splits are then written to game/positions/.

Runs name a shipped puzzle by its place. So whenever those files change, raise `EDITION` in
game/puzzles.py.
"""

import sys
from itertools import islice
from pathlib import Path

from sixtries.game.kinds import Theme
from sixtries.game.puzzles import FOLDER, PUZZLE_SPLITS, puzzle_line, read_puzzles
from sixtries.review.mining import RECIPES, Miner, in_turns

# English has few unlike traps, probes and wide positions, so some are left to private sets.
COUNTS = {
    "puzzles": dict.fromkeys(Theme, 30),
    "puzzles-train": dict.fromkeys(Theme, 30) | {Theme.ONE_WORD: 100, Theme.LAST_GUESS: 100},
}


def main(cache):
    cache.mkdir(parents=True, exist_ok=True)
    found = {split: {} for split in PUZZLE_SPLITS}
    for theme in RECIPES:
        for split in PUZZLE_SPLITS:
            piece = cache / f"{split}-{theme}.txt"
            if not piece.exists():
                earlier = [task for themes in found.values() for task in in_turns(themes.values())]
                miner = Miner(split == "puzzles", 0, earlier, [task.secret for task in earlier])
                write(piece, islice(miner.puzzles(theme), COUNTS[split][theme]))
            found[split][theme] = read_puzzles(piece)
            print(f"{split}, {theme}: {len(found[split][theme])}", flush=True)
    for split, themes in found.items():
        write(FOLDER / f"{split}.txt", in_turns(themes[theme] for theme in Theme))


def write(file, puzzles):
    file.write_text("".join(f"{puzzle_line(each)}\n" for each in puzzles), "ascii")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else ".cache/puzzles"))
