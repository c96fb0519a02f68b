"""Variants by what they are, for a reader to whom the checksum in an id says nothing."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from sixtries.errors import InputError
from sixtries.formatting import counted
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.game.rules import Mode, Rules
from sixtries.game.variants import NAMED, variant
from sixtries.review.games import NamedRun
from sixtries.stats.forms import grouped

_MADE_ID = re.compile(r"Wordle-\d+x\d+-.+?(?P<opener>-opener)?-[0-9a-f]{8}")
_SALTED_RIDDLE = re.compile(r"(Riddle-\d+x\d+)-[0-9a-f]{8}")


def variant_titles(runs: Sequence[NamedRun]) -> dict[str, str]:
    """Give each variant of these runs a title. Equal ones get their runs' names, or numbers."""
    homes: dict[str, NamedRun] = {}
    for run in runs:
        for name in run.folder.manifest.variants:
            homes.setdefault(name, run)
    titles = {}
    for title, names in grouped(homes, lambda name: _title(name, homes[name])).items():
        runs_differ = len({homes[name].name for name in names}) == len(names)
        for number, name in enumerate(names, 1):
            mark = homes[name].name if runs_differ else number
            titles[name] = f"{title} ({mark})" if len(names) > 1 else title
    return titles


def _title(name: str, run: NamedRun) -> str:
    riddle = _SALTED_RIDDLE.fullmatch(name)
    if riddle:
        return f"{riddle[1]}, salted"
    made = _MADE_ID.fullmatch(name)
    if not made:
        return name
    rules, opener = run.folder.rules(name), bool(made["opener"])
    if name in _ids_without_salt(rules):
        return ", ".join(_facts(rules, opener))
    same = (n for n, base in NAMED.items() if base.opener == opener and variant(n).rules == rules)
    return f"{next(same, None) or ', '.join(_facts(rules, opener))}, salted"


def _ids_without_salt(rules: Rules) -> Iterator[str]:
    """No run stores its salt. That it had one shows in an id that its rules alone do not give."""
    for base in NAMED:
        with suppress(InputError):  # these rules cannot come from that base
            yield variant(base, lexicon=rules.lexicon, lies=0, mechanic=lambda *_: rules).id


def _facts(rules: Rules, opener: bool) -> Iterator[str]:
    yield f"{rules.length} letters"
    yield counted(rules.max_guesses, "guess", "guesses")
    if rules.mode is not Mode.NORMAL:
        yield f"{rules.mode} mode"
    if rules.lies:
        yield f"{counted(rules.lies, 'lie')} a row"
    elif not rules.is_plain:
        yield f"mechanic {rules.mechanic}"
    if opener:
        yield "first row given"
    yield from _words(rules.lexicon)
    if rules.alphabet.ignore_accents:
        yield "accents ignored"


def _words(lexicon: Lexicon) -> Iterator[str]:
    if not lexicon.has_shipped_words:
        weighted = " with weights" if lexicon.is_weighted else ""
        yield f"own list of {counted(len(lexicon.answers), 'answer')}{weighted}"
        return
    if lexicon.name != load_lexicon(None, lexicon.length).name:
        yield f"{lexicon.name} words"
    if lexicon.has_a_past:
        yield "with past answers"
