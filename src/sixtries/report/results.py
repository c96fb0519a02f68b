"""A run's results in the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sixtries.report.names import short_names
from sixtries.report.screen import one_line, safe, table
from sixtries.review.figures import dollars, number, number_range, percent, percent_range
from sixtries.review.results import Result, Run
from sixtries.review.tally import Tally

MOST_COLUMNS = 10
Named = Sequence[tuple[str, Result]]


def print_results(screen: Console, run: Run) -> None:
    model, names = short_names({result.entry: result.model for result in run.results})
    named = [(names[result.entry], result) for result in run.results]
    if model:
        screen.print(safe(f"Model: {model}", "bold"))
    for part in (_outcomes(named), _scores(named), _distribution(named), _effort(named)):
        screen.print()
        screen.print(part)
    screen.print()
    for name, result in named:
        for note in _notes(result):
            screen.print(Text.assemble(safe(f"{name}: ", "bold"), note))
    if run.partial:
        played = sum(result.played for result in run.results)
        planned = sum(result.planned for result in run.results)
        line = (
            f"PARTIAL: {played:,} of {planned:,} games were played, and the figures are of those."
        )
        screen.print(line, style="bold yellow")
    screen.print(safe(f"Run folder: {run.folder}"), soft_wrap=True)


def _outcomes(named: Named) -> Table:
    counts = ["won", "lost", "forfeited", "errored"]
    counts += ["unplayed"] * any(result.unplayed for _, result in named)
    repeated = any(result.pass_k is not None for _, result in named)
    made = table("player", "games", *counts, "win rate", "95% CI", *["pass^k"] * repeated)
    for name, result in named:
        made.add_row(
            safe(name),
            *(f"{getattr(result, count):,}" for count in ("planned", *counts)),
            Text(percent(result.win_rate), "bold"),
            percent_range(result.win_rate_ci),
            *[percent(result.pass_k)] * repeated,
        )
    return made


def _scores(named: Named) -> Table:
    """A row for each variant, since scores under different guess limits do not mix."""
    graded = any(result.par is not None for _, result in named)
    grades = ["adjusted", "95% CI", "loss", "best"] if graded else []
    made = table("player", "win", "score", *grades)
    for name, result in named:
        several = len(result.variants) > 1
        rows = [(f"  {key}", each) for key, each in result.variants.items()] if several else []
        for label, each in [(name, result), *rows]:
            cells = [percent(each.win_rate), number(each.mean_score), *_grades(each)[: len(grades)]]
            made.add_row(safe(label), *cells, style="bold" if several and each is result else "")
    return made


def _distribution(named: Named) -> Table:
    """Games by the guesses that won them, and under X those not won."""
    used = [guesses for _, result in named for guesses in result.distribution]
    first = min(used, default=1)
    shown = range(first, min(max(used, default=0), first + MOST_COLUMNS - 1) + 1)
    longer = ["more"] * any(guesses not in shown for guesses in used)
    made = table("won in", *map(str, shown), *longer, "X")
    for name, result in named:
        counts = [result.distribution.get(guesses, 0) for guesses in shown]
        counts += [result.won - sum(counts)] * len(longer)
        made.add_row(safe(name), *(f"{n:,}" for n in (*counts, result.played - result.won)))
    return made


def _grades(each: Tally) -> list[str]:
    return [
        each.unproven + number(each.adjusted_score),
        number_range(each.adjusted_score_ci),
        each.unproven + number(each.loss_per_game),
        percent(each.best_move_rate),
    ]


def _effort(named: Named) -> Table:
    made = table("player", "legal", "s/game", "calls", "tokens in", "tokens out", "cost")
    for name, result in named:
        used = [f"{n:,}" for n in (result.calls, result.input_tokens, result.output_tokens)]
        spent = [*used, dollars(result.cost)] if result.model else ["-"] * 4
        made.add_row(
            safe(name), percent(result.legal_rate), number(result.seconds_per_game), *spent
        )
    return made


def _notes(result: Result) -> list[Text]:
    notes = []
    if result.assists:
        notes.append(safe(f"assisted by the harness ({', '.join(result.assists)})", "cyan"))
    if result.faults:
        faults = ", ".join(f"{count:,} {name}" for name, count in result.faults.items())
        notes.append(safe(f"faults: {faults}"))
    if result.exact_rate is not None and result.exact_rate < 1:
        notes.append(
            Text(f"~ the grades of {percent(1 - result.exact_rate)} of moves are not proven")
        )
    return notes + [safe(one_line(warning), "yellow") for warning in result.warnings]
