"""What the split `positions-train` is like: python benchmarks/positions.py"""

import time
from collections import Counter
from statistics import fmean, median

from sixtries.game.board import Board
from sixtries.game.splits import positions
from sixtries.game.variants import STANDARD

COUNT = 10_000
HEADINGS = [
    "variant",
    "with 0, 1, 2, 3, 4, more rows",
    "words left, median",
    "one word left",
    "later rows that fit",
    "openers",
    "distinct",
]


def main() -> None:
    print("|", " | ".join(HEADINGS), "|")
    print("|---" * len(HEADINGS) + "|")
    seconds = 0.0
    for name in STANDARD:
        began = time.process_time()
        boards = [task.board for task in positions(COUNT, name)]
        seconds += time.process_time() - began
        depths = Counter(min(len(board.rows), 5) for board in boards)
        left = [len(board.candidates().words) for board in boards]
        fit = [
            not Board(board.rules, board.rows[:number]).objections(board.rows[number].word)
            for board in boards
            for number in range(1, len(board.rows))
        ]
        cells = [
            f"`{name}`",
            ", ".join(f"{depths[rows] / COUNT:.0%}" for rows in range(6)),
            f"{median(left):.0f}",
            f"{left.count(1) / COUNT:.0%}",
            f"{fmean(fit):.0%}",
            f"{len({board.rows[0].word for board in boards if board.rows}):,}",
            f"{len(set(boards)) / COUNT:.0%}",
        ]
        print("|", " | ".join(cells), "|")
    print(f"\n{1000 * seconds / COUNT / len(STANDARD):.2f} ms of CPU for each")


if __name__ == "__main__":
    main()
