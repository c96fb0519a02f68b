from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from sixtries.cli import UNDONE, complain
from sixtries.cli.eval import NO_MODELS, Models
from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, print_json
from sixtries.engine import engine_for
from sixtries.errors import InputError, needs_extra
from sixtries.evaluation.settings import EvalSettings, PlayOptions
from sixtries.files import expanded
from sixtries.game.board import Outcome
from sixtries.redaction import redact
from sixtries.report.html.page import refresh_report
from sixtries.report.terminal.analysis import print_review
from sixtries.report.terminal.moves import print_substitutes
from sixtries.report.terminal.progress import Watcher
from sixtries.report.terminal.screen import console, safe
from sixtries.review.familiar import moves_as_json, substitutes_in

if TYPE_CHECKING:
    from sixtries.evaluation.daily import DailyGame


ONCE = PlayOptions()


def daily(
    *,
    player: str | None = None,
    models: Models = NO_MODELS,
    url: str | None = None,
    date: str | None = None,
    headless: bool = False,
    video: Path | None = None,
    profile: Path | None = None,
    browser: Path | None = None,
    rules: RuleOptions = NO_RULES,
    play: Annotated[PlayOptions, Parameter(name="*")] = ONCE,
    as_json: JsonFlag = False,
) -> int:
    """Watch a player solve today's puzzle in a browser.

    It plays the New York Times page unless you give --url. The driver has not been run against
    the live site, and you answer for following that site's terms.

    For example:
      sixtries daily
      sixtries daily --model openai:gpt-6-luna --player agent --video game.mp4
      sixtries daily --past used.txt
      sixtries daily --mode hard --profile ~/wordle-profile
      sixtries daily --url http://127.0.0.1:8765/ --model ollama:qwen3 --player explorer

    Args:
        player: Any player of eval, with settings as in agent,memory=last. By default optimal, or
            with a model workflow.
        url: Another page with the same markup, such as that of sixtries practice.
        date: The archive's puzzle of this day, as YYYY-MM-DD. It needs a subscriber's --profile.
        headless: Show no window. With no display there is none anyway.
        video: Film the page into this .mp4, .webm or .gif file.
        profile: A folder in which the browser keeps its login, settings and streak.
        browser: The program of Chrome or Chromium, if it is not found.
    """
    with needs_extra("browser", "daily"):
        from sixtries.evaluation.daily import Daily, DailyPuzzle
        from sixtries.hosts.browser.chromium import BrowserSettings, has_display
        from sixtries.hosts.browser.video import Video

    puzzle = DailyPuzzle.at(url, date)
    if profile is not None and (profile := expanded(profile)).is_file():
        raise InputError(f"{profile} is a file: give --profile a folder")
    who = (player or ("workflow" if models.model else "optimal"),)
    settings = EvalSettings(player=who, **vars(models), **vars(rules), **vars(play))
    window = BrowserSettings(browser, headless or not has_display(), profile, puzzle.on_loopback)
    job = Daily(puzzle, settings, window, None if video is None else Video(video))
    screen = console(stderr=True)
    screen.print(safe(f"Opening {redact(puzzle.address)}"), soft_wrap=True)
    return _show(job.run(_OneGame(screen)), as_json, play.effort)


class _OneGame(Watcher):
    def planned(self, games: int, summary: str) -> None:
        pass


def _show(played: "DailyGame", as_json: bool, effort: float) -> int:
    record, review = played.record, played.review
    outcome = record.outcome if record else Outcome.ERRORED
    failure = played.run.stopped or (
        record.error if record and outcome is Outcome.ERRORED else None
    )
    share = None if outcome is Outcome.ERRORED else played.share
    report = refresh_report(played.run)
    engine = engine_for(played.board.rules, effort=effort)
    substitutes = substitutes_in(engine, played.board, review) if review else []
    if as_json:
        print_json(
            {
                "outcome": outcome,
                "rows": played.board.rows,
                "share": share,
                "secret": (record and record.secret) or None,
                "mode": played.board.rules.mode,
                "error": failure,
                "notice": played.notice,
                "review": review and asdict(review) | {"moves": moves_as_json(review, substitutes)},
                "folder": str(played.run.folder),
                "report": report and str(report),
            }
        )
    elif share:
        print(share, end="\n\n")
        if review is not None:
            print_review(console(), played.board, review)
            print_substitutes(console(), played.board, review, substitutes)
    if report is not None:
        console(stderr=as_json).print(safe(f"\nReport: {report}"), soft_wrap=True)
    for message in filter(None, (played.notice, failure)):
        complain(message)
    return UNDONE if failure else 0
