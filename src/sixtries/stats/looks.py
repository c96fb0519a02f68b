"""How often a verdict could have been asked for, and the test that holds its error rate even so.

A test for a fixed number of games errs 5% of the time at each look, and looks add up. Games that
can be looked at again get Lai's mixture t-test (1976). Its evidence is a martingale between equal
players, so by Ville's inequality it ever reaches 1/p with a chance of at most p.
"""

from collections.abc import Iterable
from enum import Enum, auto
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

ALPHA = 0.05
LATER_ALPHA = 0.005  # for all other looks at a run together, beside the one at its planned size
FEWEST_SECRETS = 6  # with fewer, not even winning all gives p < 0.05
# The mixture expects gaps of about 1/sqrt(this) standard deviations, and is valid for any other.
PRIOR_SECRETS = 6


class _Looked(Protocol):
    @property
    def looks(self) -> "Looks": ...


class Looks(Enum):
    ONE = auto()  # the games are exactly those that were first planned
    ANY = auto()  # no size was planned at which a verdict could be given
    OTHER = auto()  # the games are fewer or more than were first planned

    @classmethod
    def at(cls, games: int, first_size: int) -> "Looks":
        """Give the looks of an entry with so many games, which was first planned so many."""
        return cls.ONE if games == first_size else cls.beyond(first_size)

    @classmethod
    def beyond(cls, first_size: int) -> "Looks":
        """Give the looks of an entry at any size but the one that was first planned."""
        return cls.ANY if first_size < FEWEST_SECRETS else cls.OTHER

    @classmethod
    def of(cls, sides: Iterable[_Looked]) -> "Looks":
        """Give the looks of a test between these sides.

        If one had no planned size, then no test with it has ever spent the error of a single look.
        """
        found = {side.looks for side in sides}
        return next((each for each in (cls.ANY, cls.OTHER) if each in found), cls.ONE)

    @property
    def alpha(self) -> float:
        """The chance of a false verdict that is left for these looks."""
        return LATER_ALPHA if self is Looks.OTHER else ALPHA


def lasting_p(t: "NDArray[np.float64]", secrets: int) -> "NDArray[np.float64]":
    """Turn Student's t, which may be infinite, into a p-value that holds after any stop."""
    import numpy as np

    prior = PRIOR_SECRETS / (secrets + PRIOR_SECRETS)
    unexplained = 1 / (1 + t * t / (secrets - 1))  # the share of the gaps' squares that is noise
    log_evidence = (np.log(prior) - secrets * np.log(prior + (1 - prior) * unexplained)) / 2
    return np.asarray(np.exp(-np.maximum(0, log_evidence)))


def lasting_reach(secrets: int, alpha: float = ALPHA) -> float:
    """Give the t at which `lasting_p` is alpha. It is infinite if the secrets are too few."""
    prior = PRIOR_SECRETS / (secrets + PRIOR_SECRETS)
    unexplained = ((alpha**2 * prior) ** (1 / secrets) - prior) / (1 - prior)
    if unexplained <= 0:
        return float("inf")
    return float(((secrets - 1) * (1 / unexplained - 1)) ** 0.5)
