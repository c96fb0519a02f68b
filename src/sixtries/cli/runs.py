"""The commands on runs that exist: `grade`, `report`, `games` and `replay`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter
from rich.console import Console

from sixtries.cli import complain
from sixtries.cli.options import JsonFlag, RayOption, group, print_json
from sixtries.engine import DEFAULT_EFFORT
from sixtries.errors import InputError, check_at_least
from sixtries.evaluation.evaluate import play_baselines
from sixtries.evaluation.grading import grade_folder
from sixtries.formatting import counted, plain
from sixtries.report.html.page import TRANSCRIPT_MB, refresh_report, report_with_overview
from sixtries.report.terminal.games import print_games, print_replay
from sixtries.report.terminal.progress import ProgressBar
from sixtries.report.terminal.results import print_results
from sixtries.report.terminal.screen import console, safe
from sixtries.report.terminal.suite import print_suite
from sixtries.review.clue_faults import ClueFault
from sixtries.review.games import NamedRun, ReviewedGame, open_runs
from sixtries.review.search import Filter, find_game
from sixtries.review.tables import Order, game_row, sorted_by
from sixtries.stats.results import Run, load_run, save_results

FilterOptions = Annotated[Filter, group("Filters", 4)]
EVERY_GAME = Filter()
RunArgument = Annotated[Path, Parameter(help="The run folder.")]
GameName = Annotated[str, Parameter(help="Its number in sixtries games, its secret, or its task.")]
Details = Annotated[
    bool, Parameter(help="Show every table, the faults, and where the guesses were lost.")
]
Whose = Annotated[str | None, Parameter(help="Whose game, where several played that secret.")]
Repeat = Annotated[int | None, Parameter(help="Which repeat, from 0, where it played several.")]


def grade(
    run: Path,
    /,
    *,
    effort: float = DEFAULT_EFFORT,
    ray: RayOption = None,
    details: Details = False,
    as_json: JsonFlag = False,
) -> None:
    """Grade a run's games, where they have no grades or unproven ones, and show its results.

    It needs no model. It also brings the labels of an older release up to date.

    For example:
      sixtries grade runs/luna
      sixtries grade runs/luna --effort 100

    Args:
        run: The run folder.
        effort: The work allowed on one position; by default 10, and inf for no limit.
    """
    with ProgressBar(console(stderr=True)) as bar:
        grade_folder(run, effort, bar.grading, unproven_too=True, ray=ray)
    show_results(save_results(load_run(run)), as_json, details)


def show_results(run: Run, as_json: bool, details: bool = False) -> None:
    """Print a run's results, and bring its report up to date."""
    if as_json:
        report = refresh_report(run)
        print_json(run.to_json() | {"report": report and str(report)})
        return
    screen = console()
    try:
        _print_run(screen, run, details)
    finally:  # also if nobody is reading
        report = refresh_report(run)
    if report:
        screen.print(safe(f"Report: {report}"), soft_wrap=True)


def _print_run(screen: Console, run: Run, details: bool) -> None:
    """A suite's table stands for the usual ones, unless the run has more than it shows."""
    for table in run.suites:
        print_suite(screen, table)
    shown = sum(row.planned for table in run.suites for row in table.rows)
    if details or not shown or shown != sum(result.figures.planned for result in run.results):
        print_results(screen, run, details)
    else:
        screen.print(safe(f"Run folder: {run.folder}"), soft_wrap=True)


def report(
    *runs: Path,
    out: Path | None = None,
    baselines: bool = False,
    transcripts: float = TRANSCRIPT_MB,
    as_json: JsonFlag = False,
) -> None:
    """Write one HTML file that shows who played better, and why. It works offline.

    For example:
      sixtries report runs/luna
      sixtries report runs/luna --baselines
      sixtries report runs/before runs/after --out training.html
      sixtries report runs/core ada/core bo/core --out core-1.html

    Args:
        runs: One run folder, or several to show together.
        out: The file to write; by default report.html in the first run's folder.
        baselines: First play the baselines that the first run lacks, on its secrets.
        transcripts: Megabytes for prompts and replies; by default 11. 0 for none, inf for all.
    """
    if baselines:
        first = open_runs(runs)[0].folder
        with ProgressBar(console(stderr=True)) as bar:
            played = play_baselines(first, bar)
        runs += (played,) if played else ()
    document, found = report_with_overview(runs, out, transcripts)
    if left_out := document["transcripts"]["left_out"]:
        complain(f"{counted(left_out, 'transcript')} left out; --transcripts inf keeps them all")
    if as_json:
        print_json(document)
        return
    for table in found.suites:
        print_suite(console(), table)
    print(plain(f"Report: {document['report']}"))


def games(
    run: RunArgument,
    /,
    *,
    which: FilterOptions = EVERY_GAME,
    sort: Order = "game",
    limit: int | None = None,
    as_json: JsonFlag = False,
) -> None:
    """List the games of a run, with the numbers that replay and export take.

    For example:
      sixtries games runs/luna
      sixtries games runs/luna --outcome lost --fault repeated_guess
      sixtries games runs/ladder --entry agent --sort worst --limit 10

    Args:
        sort: The order, from the largest figure down; by default as they were played.
        limit: Only the first so many.
    """
    check_at_least(1, limit=limit)
    opened = open_runs([run])
    rows = sorted_by(map(game_row, filtered(which, opened)), sort)
    if as_json:
        print_json({"games": msgspec.to_builtins(rows[:limit])})
    else:
        alphabets = {name: of.alphabet for name, of in opened[0].folder.manifest.variants.items()}
        print_games(console(), rows[:limit], len(rows), alphabets)


def filtered(which: Filter, runs: Sequence[NamedRun]) -> Iterator[ReviewedGame]:
    """The games that fit. If the filter needs grades, it says how many games have none."""
    found = which.games(runs)
    if which.worst or which.fault in tuple(ClueFault):
        searched = replace(which, worst=None, fault=None).games(runs)
        ungraded = misled = 0
        for game in searched:
            if not game.record.played or game.graded:
                continue
            if game.record.misled:
                misled += 1
            else:
                ungraded += 1
        if ungraded:
            games = counted(ungraded, "game")
            complain(f"only grading finds that, so {games} went unsearched: see sixtries grade")
        if misled:
            games = counted(misled, "game")
            complain(f"{games} went unsearched: a game in wrong colours cannot be graded")
    return found


def replay(
    run: RunArgument,
    game: GameName,
    /,
    *,
    entry: Whose = None,
    repeat: Repeat = None,
    prompts: bool = False,
    brief: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """Show one game of a run: each reply, each attempt, and what it cost.

    For example:
      sixtries replay runs/luna 17
      sixtries replay runs/luna 17 --prompts
      sixtries replay runs/ladder abide --entry agent --brief

    Args:
        prompts: Show the whole prompt of every step too.
        brief: Show the moves alone.
    """
    if prompts and brief:
        raise InputError("--brief leaves out what --prompts adds: give one")
    found = find_game(open_runs([run]), game, entry, repeat)
    if not as_json:
        print_replay(console(), found, prompts=prompts, brief=brief)
        return
    document: dict[str, object] = {"game": game_row(found), "attempts": found.attempts()}
    document |= {} if brief else {"steps": found.steps}
    document |= {"prompts": found.record.prompts()} if prompts else {}
    print_json(msgspec.to_builtins(document))
