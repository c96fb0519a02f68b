"""A comparison in the terminal."""

from collections.abc import Callable

from rich.console import Console

from sixtries.report.screen import safe, table
from sixtries.review.comparison import WORDS, Comparison
from sixtries.review.figures import counted, dollars, number, percent


def print_comparison(screen: Console, found: Comparison) -> None:
    screen.print(safe(f"A: {found.a}\nB: {found.b}", "bold"))
    screen.print(
        f"{counted(found.games, 'game')} each, on {counted(found.secrets, 'common secret')}\n"
    )
    made = table("", "A", "B", "A - B", "95% CI", "corrected p")
    for name, each in found.measures.items():
        made.add_row(WORDS[name], *each.cells(name), style="bold" if each.significant else "")
    for name, each in found.faults.items():
        if each.significant:
            made.add_row(safe(f"{name} a game"), *each.cells(name))
    plain: list[tuple[str, tuple[float | None, ...], Callable[[float | None], str]]] = [
        ("pass^k", found.pass_k, percent),
        ("seconds a game", found.seconds_per_game, number),
        ("tokens a game", found.tokens_per_game, lambda tokens: f"{tokens:,.0f}"),
        ("cost a game", found.cost_per_game, dollars),
    ]
    for name, both, written in plain:
        if any(both) or (name == "pass^k" and None not in both):
            made.add_row(name, *map(written, both))
    screen.print(made)
    screen.print()
    screen.print(safe(found.sentence))
    for note in found.notes:
        screen.print(safe(note, "yellow"))
