"""An episode's facts for a call that makes no move, and for a framework that sees only the end."""

from typing import Any

from sixtries.environment.episode import Episode

# A call that makes no move lays this over the facts, or a client could add a credit twice.
NO_MOVE: dict[str, Any] = {"move_reward": None}


def final_facts(episode: Episode) -> dict[str, Any]:
    """End the episode, and give its facts with the credits of all its moves as `move_rewards`."""
    episode.stop()
    return episode.facts() | {"move_rewards": episode.move_rewards}
