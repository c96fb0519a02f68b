"""The rules of a logged game: those that its log states, and for the rest those of the options."""

import re
from dataclasses import replace
from typing import Any

from sixtries.errors import InputError, warn
from sixtries.game.riddles import is_riddle_id, logged_variant
from sixtries.game.variants import LYING, STANDARD, Variant, variant
from sixtries.importing.logged import Logged
from sixtries.reading.selection import RuleOptions

_CUSTOM_ID = re.compile(r"Wordle-(\d{1,2})x(\d{1,4})-(normal|hard|strict)(-.+)?-[0-9a-f]{8}")


class LoggedRules:
    def __init__(self, options: RuleOptions) -> None:
        self._options, self._usual = options, options.resolve()
        if not self._usual.rules.is_plain or self._usual.opener:
            raise InputError("import checks colours and takes every row for a guess: drop the lies")
        self._found: dict[tuple[object, ...], Variant | InputError] = {}

    def of(self, game: Logged) -> Variant:
        """Return a game's variant. One that import cannot make raises InputError."""
        if is_riddle_id(game.task.id):  # its id says all, whatever the options
            return logged_variant(game.task.id)
        stated = game.variant, game.mode, game.max_guesses
        if stated not in self._found:
            try:
                self._found[stated] = self._resolve(*stated)
            except InputError as error:  # kept, since reading word lists again would be slow
                self._found[stated] = error
        found = self._found[stated]
        if isinstance(found, InputError):
            raise InputError(str(found))
        return found

    def _resolve(self, name: str | None, mode: str | None, limit: int | None) -> Variant:
        name = name or ""
        custom = _CUSTOM_ID.fullmatch(name)
        if name == LYING or "-lies" in name:
            raise InputError("it was played with lies, and import takes only plain games")
        if name == self._usual.id:
            return self._usual
        if name in STANDARD:
            found = variant(name)
        elif custom:
            found = self._changed(length=int(custom[1]), max_guesses=int(custom[2]), mode=custom[3])
            if found.id != name:
                raise InputError(f"it was played under {name}: give those rule options")
        else:
            found = self._changed(mode=mode and mode.lower(), max_guesses=limit)
        self._warn_of_overruled(found)
        return found

    def _changed(self, **stated: Any) -> Variant:
        changes = {name: value for name, value in stated.items() if value is not None}
        return replace(self._options, **changes).resolve() if changes else self._usual

    def _warn_of_overruled(self, found: Variant) -> None:
        given, usual, own = self._options, self._usual.rules, found.rules
        overruled = (
            (given.mode is not None and own.mode != usual.mode)
            or (given.max_guesses is not None and own.max_guesses != usual.max_guesses)
            or (given.variant is not None and own != usual)
            or (usual.lexicon != variant().rules.lexicon and own.lexicon != usual.lexicon)
        )
        if overruled:
            warn(
                f"some games keep {found.id}, the rules that their log states, despite the options"
            )
