"""How the practice page behaves."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from sixtries.errors import unknown

FAST = 0.04  # of the real page's times


class Obstacle(StrEnum):
    """A switch of the page. The real page's other traps are always on."""

    TERMS = "terms"  # a card that must be acknowledged
    CONSENT = "consent"  # a cookie banner
    ADVERT = "advert"  # an advertisement between the welcome and the board
    LATE_HELP = "late-help"  # help opens up to 2 s after the board, and not 0.1 s
    PROMPTS = "prompts"  # a login prompt opens at random, even inside a word
    FOCUS = "focus"  # an advertisement keeps taking the keyboard focus
    NO_KEYBOARD = "no-keyboard"  # the setting that disables physical keys is on
    MENU = "menu"  # menu buttons carry data-state, as tiles do
    SLOW = "slow"  # the rows appear, and each flip starts, up to 2 s late
    ROBOT = "robot"  # a robot notice in the modal after the end
    # `all` leaves out the rest: the first gives the secret away, and the others bar the game.
    LEAK = "leak"  # the page fetches the answer, and stores it
    BLOCKED = "blocked"  # a robot notice in place of the page
    PAYWALL = "paywall"  # an offer to subscribe in place of the page


ALL = frozenset(Obstacle) - {Obstacle.LEAK, Obstacle.BLOCKED, Obstacle.PAYWALL}


def obstacles_named(names: Iterable[str]) -> frozenset[Obstacle]:
    chosen: set[Obstacle] = set()
    for name in (part.strip() for each in names for part in each.split(",")):
        if name not in ("all", *Obstacle):
            raise unknown("obstacle", name, ["all", *Obstacle])
        chosen |= ALL if name == "all" else {Obstacle(name)}
    return frozenset(chosen)


@dataclass(frozen=True)
class PageSettings:
    obstacles: frozenset[Obstacle] = frozenset()
    pace: float = 1.0  # scales every time but a toast's, which has to stay readable
    seed: int = 0  # of the random delays, and of the order of the obstacles
