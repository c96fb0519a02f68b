"""Choices that are the same on every platform and leave the global random state alone."""

import hashlib


def derive_seed(*parts: object) -> int:
    """A 63-bit seed that depends on the parts and on nothing else."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8]) >> 1


def spread(words: tuple[str, ...], most: int | None) -> tuple[str, ...]:
    """At most so many of the words, evenly spaced: the first so many would all start with A."""
    if most is None or len(words) <= most:
        return words
    return tuple(words[i * len(words) // most] for i in range(most))
