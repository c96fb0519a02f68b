"""The effects of one factor of a study, in the terminal."""

from collections.abc import Sequence

from rich.console import Console

from sixtries.formatting import counted, dollars, one_line
from sixtries.report.terminal.screen import safe, table
from sixtries.stats.comparison import WORDS
from sixtries.stats.effects import Effect


def print_effects(screen: Console, effects: Sequence[Effect]) -> None:
    """Each as a sentence, over a table of the pooled figures and those of each part."""
    for number, effect in enumerate(effects):
        if number:
            screen.print()
        screen.print(safe(one_line(effect.sentence), "bold"))
        screen.print(
            safe(f"A is {one_line(effect.a)} and B {one_line(effect.b)}:"),
            f"{counted(effect.games, 'game')} each, on {counted(effect.secrets, 'secret')}\n",
        )
        made = table("", "A", "B", "A - B", "95% CI", "corrected p")
        found = {effect.measure: effect.measures[effect.measure]} | effect.measures
        for name, each in found.items():
            made.add_row(WORDS[name], *each.cells(name), style="bold" if each.significant else "")
            for part in effect.parts if name == effect.measure and effect.parts[1:] else ():
                made.add_row(safe(f"  {one_line(part.name)}"), *part.difference.cells(name))
        if all(effect.tokens_per_game):
            made.add_row("tokens a game", *(f"{each:,.0f}" for each in effect.tokens_per_game))
        if any(effect.cost_per_game):
            made.add_row("cost a game", *map(dollars, effect.cost_per_game))
        screen.print(made)
    for note in dict.fromkeys(note for effect in effects for note in effect.notes):
        screen.print(safe(one_line(note), "yellow"))
