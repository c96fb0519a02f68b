"""verifiers finds a taskset only as a top-level package, so this is one: `sixtries-wordle`."""

from sixtries.adapters.verifiers import ChatHarness, WordleEnv, WordleTaskset

__all__ = ["ChatHarness", "WordleEnv", "WordleTaskset"]
