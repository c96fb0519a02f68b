"""Which engine grades which mechanic."""

from pkgutil import resolve_name
from typing import Any

from sixtries.engine.engine import Engine
from sixtries.errors import InputError
from sixtries.game.lies import LyingRules
from sixtries.game.rules import Rules

# By their paths, so that NumPy loads only when it is needed.
ENGINES = {
    Rules.mechanic: "sixtries.engine.engine:Engine",
    LyingRules.mechanic: "sixtries.engine.lying:LyingEngine",
}


def can_grade(rules: Rules) -> bool:
    return rules.mechanic in ENGINES


def check_gradable(rules: Rules) -> None:
    if not can_grade(rules):
        raise InputError(
            f"no engine knows the mechanic {rules.mechanic}, so it has no grades and no best moves"
        )


def engine_for(rules: Rules, **options: Any) -> Engine:
    """The engine of these rules, with the options of `Engine`. Other mechanics are refused."""
    check_gradable(rules)
    engine: Engine = resolve_name(ENGINES[rules.mechanic])(rules, **options)
    return engine
