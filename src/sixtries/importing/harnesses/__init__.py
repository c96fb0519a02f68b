"""The logs of other harnesses. Each has a reader, with types for the fields that it reads."""

import re
from collections.abc import Callable
from pathlib import Path

from sixtries.importing.harnesses import clembench, inspect_ai, verifiers, wordlebench
from sixtries.importing.logged import Games
from sixtries.limits import MAX_FILE_BYTES
from sixtries.reading.documents import loads

READERS: dict[str, Callable[[Path], Games]] = {
    "inspect": inspect_ai.games,
    "verifiers": verifiers.traces,
    "verifiers-results": verifiers.older_results,
    "clembench": clembench.games,
    "wordlebench": wordlebench.games,
}
HEAD_BYTES = 4096  # of a file, by which its harness is known


def recognise(path: Path) -> str | None:
    """Return the name of the harness that wrote a file, if it is one of these."""
    if path.name == "interactions.json" or path.suffix == ".eval":
        return "inspect" if path.suffix == ".eval" else "clembench"
    with path.open("rb") as file:
        line = file.readline(MAX_FILE_BYTES)
        head = line[:HEAD_BYTES] + file.read(HEAD_BYTES)
    keys = _keys_of(line) if b'"traces"' in line or b'"completion"' in line else set()
    if "traces" in keys:
        return "verifiers"
    if {"prompt", "completion", "answer"} <= keys and re.search(rb"<guess>\s*\[", line):
        return "verifiers-results"
    if b'"runDate"' in head and (b'"wordCount"' in head or b'"models"' in head):
        return "wordlebench"
    return "inspect" if b'"eval"' in head and b'"task_id"' in head else None


def _keys_of(line: bytes) -> set[str]:
    try:
        value = loads(line)
    except (ValueError, RecursionError):
        return set()
    return set(value) if isinstance(value, dict) else set()
