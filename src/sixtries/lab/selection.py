"""From the options that name a split or secrets to tasks."""

from collections.abc import Sequence
from pathlib import Path

from sixtries.errors import InputError, check_at_least
from sixtries.game.board import Board
from sixtries.game.tasks import Task, tasks, tasks_for
from sixtries.game.variants import Variant, as_variant, variant
from sixtries.game.wordfile import read_words

DEFAULT_SPLIT = "test"


def select_tasks(
    split: str | None,
    secrets: str | Path | Sequence[str] | None,
    variants: Sequence[Variant | str],
    limit: int | None,
) -> list[Task]:
    check_at_least(1, limit=limit)
    chosen = list({each.id: each for each in map(as_variant, variants)}.values())
    if secrets is None:
        return tasks(split or DEFAULT_SPLIT, *chosen)[:limit]
    if split is not None:
        raise InputError("--split and --secrets both choose the tasks: give one")
    groups = [_own_tasks(secrets, each) for each in chosen or [variant()]]
    return [each for same_secret in zip(*groups, strict=True) for each in same_secret][:limit]


def split_played(split: str | None, secrets: object) -> str | None:
    """The split that those options come to, or None if they name the secrets."""
    return split or (DEFAULT_SPLIT if secrets is None else None)


def _own_tasks(secrets: str | Path | Sequence[str], of: Variant) -> list[Task]:
    if isinstance(secrets, str | Path):
        empty = Board(of.rules)
        cure = "is not an accepted guess, so nobody could win: remove it, or add it with --answers"
        secrets = read_words(secrets, of.rules.length, lambda word: empty.refusal(word) and cure)
    if not secrets:
        raise InputError("there are no secrets: give at least one")
    return tasks_for(secrets, of)
