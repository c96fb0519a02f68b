import json
import sys
import time
from contextlib import suppress

from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions
from sixtries.errors import needs_extra
from sixtries.hosts.practice.settings import FAST, PageSettings, obstacles_named

PORT = 8765


def practice(
    *,
    port: int = PORT,
    secret: str | None = None,
    fast: bool = False,
    obstacle: tuple[str, ...] = (),
    seed: int = 0,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Serve a Wordle page to play on, on this machine alone, until Ctrl-C.

    For example:
      sixtries practice
      sixtries practice --length 6 --mode hard
      sixtries practice --secret abide --fast --obstacle all

    Args:
        port: By default 8765; 0 takes any free one.
        secret: The word of every game, in place of a random one.
        fast: Run the page's animations and delays 25 times as fast.
        obstacle: Put something in the way, and repeat for more: terms consent advert late-help
            prompts focus no-keyboard menu slow robot, or all for those ten; leak blocked paywall.
        seed: Fixes the obstacles' order and delays; by default 0.
    """
    settings = PageSettings(obstacles_named(obstacle), FAST if fast else 1.0, seed)
    with needs_extra("browser", "practice"):
        from sixtries.hosts.practice.server import PracticeServer

    with (
        PracticeServer(rules.resolve().rules, secret, settings, port) as server,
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
