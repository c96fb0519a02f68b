"""The figures and the chart of the manual's page "What models do".

    python benchmarks/published_games.py LOGS runs/published --chart docs/where-models-lose.svg

LOGS holds a file or a folder for each source, and each becomes a run. One must be `wordlebench`.
It needs pandas and matplotlib.
"""

import argparse
from itertools import combinations
from pathlib import Path

import pandas
from matplotlib import pyplot
from scipy import stats

import sixtries

CAUSES = {
    "weak_loss": ("sound, but weak", "#4c78a8"),
    "off_list_loss": ("not knowing the answer list", "#e0bd3c"),
    "logic_loss": ("slip of logic", "#c8452d"),
    "forfeit_loss": ("stopped early", "#8a8f98"),
}
LEAST_GAMES, STRONG = 40, 0.95
# In place of a reply that it cannot read, WordleBench plays the first of these not yet played.
STAND_INS = ("crane", "slate", "adieu", "audio", "house", "mouse", "pound", "round", "sound")


def read(source: Path, out: Path) -> pandas.DataFrame:
    run = sixtries.import_games(source, out / source.stem)
    games = pandas.DataFrame(run.games_table())
    games["won"] = games.outcome == "won"
    played = games[games.outcome != "errored"]
    losses = (played[cause].mean() for cause in CAUSES)
    counts = len(games), games.entry.nunique(), games.won.sum(), len(games) - len(played)
    cells = source.stem, *counts, games.wrong_feedback.sum(), *(f"{x:.2f}" for x in losses)
    print(f"| {' | '.join(map(str, cells))} |")
    return played


def has_stand_in(rows: list[str], secret: str) -> bool:
    """Whether a guess is the harness's next word, and breaks a clue. One that fits may be real."""
    words = [row.partition(":")[0] for row in rows]
    return any(
        word == next(each for each in STAND_INS if each not in words[:turn])
        and any(sixtries.score(was, word) != sixtries.score(was, secret) for was in words[:turn])
        for turn, word in enumerate(words)
    )


def told_apart(scores: pandas.DataFrame) -> int:
    """Pairs of columns that a paired t test separates at 5%, with Holm's correction."""
    pairs = (scores[[*pair]].dropna() for pair in combinations(scores, 2))
    chances = sorted(stats.ttest_rel(*each.to_numpy().T).pvalue for each in pairs)
    held = [p * (len(chances) - rank) < 0.05 for rank, p in enumerate(chances)]
    return [*held, False].index(False)


def study(games: pandas.DataFrame) -> None:
    means = games.groupby("entry")[["won", "score", "adjusted_score", *CAUSES]].mean()
    strong = games[games.entry.isin(means.index[means.won >= STRONG])]
    others = games.drop(strong.index)
    print(means.sort_values("adjusted_score").round(2).to_string())
    for name, group in (("strong", strong), ("other", others), ("all", games)):
        count = group.entry.nunique()
        print(f"\n{count} {name} settings, {count * (count - 1) // 2} pairs")
        print(group[["loss", "fair_loss", *CAUSES]].mean().round(3).to_dict())
        for score in ("score", "adjusted_score"):
            table = group.pivot(index="secret", columns="entry", values=score)
            apart = (table[a] - table[b] for a, b in combinations(table, 2))
            paired = pandas.Series([each.var() for each in apart]).mean()
            figures = f"variance {table.var().mean():.3f}, of a paired difference {paired:.3f}"
            print(f"{score}: {figures}, {told_apart(table)} pairs told apart")


def reasoning(games: pandas.DataFrame) -> None:
    scores = games.pivot(index="secret", columns="entry", values="adjusted_score")
    pairs = [(f"{name}-thinking", name) for name in scores] + [("gpt-5.1-high", "gpt-5.1-none")]
    print("\nreasoning on, less off, in adjusted score")
    for on, off in (pair for pair in pairs if {*pair} <= {*scores}):
        change = (scores[on] - scores[off]).dropna()
        half = stats.t.ppf(0.975, len(change) - 1) * change.sem()
        tokens = games[games.entry == on].tokens.mean() / games[games.entry == off].tokens.mean()
        print(f"{on}: {change.mean():+.2f} ± {half:.2f}, {tokens:.2f} times the tokens")


def draw(games: pandas.DataFrame, file: Path) -> None:
    means = games.groupby("entry")[["loss", "won", *CAUSES]].mean().sort_values("loss")[::-1]
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sixtries", "font.size": 9})
    figure, axes = pyplot.subplots(figsize=(7.2, 6.6), layout="constrained")
    left = means.loss * 0
    for cause, (label, colour) in CAUSES.items():
        if means[cause].any():
            axes.barh(means.index, means[cause], left=left, color=colour, label=label)
            left += means[cause]
    axes.bar_label(axes.containers[-1], [f"{won:.0%} won" for won in means.won], padding=4)
    axes.set(xlabel="guesses lost a game, against perfect play", xlim=(0, left.max() * 1.15))
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right", frameon=False)
    figure.savefig(file, metadata={"Date": None} if file.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--chart", type=Path, action="append", default=[])
    asked = parser.parse_args()
    sources = (each for each in sorted(asked.logs.iterdir()) if "LICENSE" not in each.name)
    print("| source | games | entries | won | empty | wrong rows |", " | ".join(CAUSES), "|")
    games = {each.stem: read(each, asked.out) for each in sources}["wordlebench"]
    suspect = games.apply(lambda game: has_stand_in(game.rows, game.secret), axis=1)
    print(f"\n{suspect.sum()} games of WordleBench have a likely stand-in, and are left out")
    print(games[suspect].entry.value_counts().to_dict())
    reasoning(games[~suspect])
    games = games[~suspect].groupby("entry").filter(lambda own: len(own) >= LEAST_GAMES)
    print(f"{len(games)} games are left")
    study(games)
    for file in asked.chart:
        draw(games, file)


if __name__ == "__main__":
    main()
