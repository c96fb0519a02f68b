"""Entries' names as they are shown. Where all share one model, its name is given once."""

from collections.abc import Mapping


def without(model: str | None, entry: str) -> str:
    return entry.replace(f"@{model}", "") if model else entry


def short_names(models: Mapping[str, str | None]) -> tuple[str | None, dict[str, str]]:
    """From each entry's model: the only one, if there is just one, and each entry's name then."""
    named = set(models.values()) - {None}
    only = named.pop() if len(named) == 1 else None
    cut = {entry: without(only, entry) for entry in models}
    return only, {entry: entry if name in models else name for entry, name in cut.items()}
