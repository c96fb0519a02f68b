"""The `practice` command: a Wordle page on loopback, which grades each game once it is over."""

import json
import sys
import time
from contextlib import closing, suppress

from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions
from sixtries.engine import DEFAULT_EFFORT
from sixtries.errors import needs_extra
from sixtries.hosts.practice.settings import FAST, PageSettings, obstacles_named
from sixtries.review.page import PageReviewer

PORT = 8765


def practice(
    *,
    port: int = PORT,
    secret: str | None = None,
    fast: bool = False,
    obstacle: tuple[str, ...] = (),
    seed: int = 0,
    effort: float = DEFAULT_EFFORT,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Serve a Wordle page to play on, on this machine alone, until Ctrl-C.

    Each tab has a game of its own. After a game, the page shows the grade of each guess.

    For example:
      sixtries practice
      sixtries practice --length 6 --mode hard
      sixtries practice --variant Wordle-v0-lying
      sixtries practice --secret abide --fast --obstacle all

    Args:
        port: By default 8765; 0 takes any free one.
        secret: The word of every game, in place of a random one.
        fast: Run the page's animations and delays 25 times as fast.
        obstacle: Put something in the way, and repeat for more: terms consent advert late-help
            prompts focus no-keyboard menu slow robot, or all for those ten; leak blocked paywall.
        seed: Fixes the obstacles' order and delays; by default 0.
        effort: The work allowed on one position of a review, in about seconds of one core: 10.
    """
    settings = PageSettings(obstacles_named(obstacle), FAST if fast else 1.0, seed)
    with needs_extra("browser", "practice"):
        from sixtries.hosts.practice.server import PracticeServer

    played = rules.for_people().resolve()
    reviewer = PageReviewer(played.rules, effort)
    with (
        PracticeServer(played, secret, settings, port, reviewer=reviewer) as server,
        closing(reviewer),  # before the server, which would wait for a search
        suppress(KeyboardInterrupt),
    ):
        told = f"Play at {server.address} and press Ctrl-C here to stop."
        print(told, file=sys.stderr if as_json else sys.stdout, flush=True)
        if as_json:  # on one line, for a script that reads it while we serve on
            print(
                json.dumps({"url": server.address, "obstacles": sorted(settings.obstacles)}),
                flush=True,
            )
        while True:
            time.sleep(3600)  # which Ctrl-C ends on Windows too, unlike a wait on a lock
