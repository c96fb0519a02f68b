"""The environment as an Inspect AI task: `inspect eval sixtries/wordle`.

A sample stores only the words that were tried, and the episode is replayed from them. So any solver
can use the tool, a log can be scored again, and neither holds the secret before the end.
"""

from typing import Any

from sixtries.environment.catalogue import Variants
from sixtries.environment.config import EnvConfig
from sixtries.environment.course import spec_of
from sixtries.environment.episode import Episode
from sixtries.environment.reporting import final_facts
from sixtries.environment.searching import SHARED
from sixtries.environment.wording import OVER, TOOL
from sixtries.errors import needs_extra
from sixtries.game.splits import USUAL_POSITIONS

with needs_extra("inspect", "the Inspect task"):
    from anyio import to_thread
    from inspect_ai import Task, task
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.tool import Tool, ToolDef

__all__ = ["wordle"]

WORDS = "sixtries:words"  # the key in a sample's store


@task
def wordle(
    split: str = "test", variant: Variants = (), reward: str = "win", **options: Any
) -> Task:
    """Wordle with one tool, `guess_word`. A reply with no call ends the sample, as a forfeit.

    `options` are those of `EnvConfig`. This evaluates, so `positions` is by default 200.
    """
    options.setdefault("positions", USUAL_POSITIONS)
    config = EnvConfig(variant, reward=reward, **options)
    tasks = list(config.catalogue.split(split))
    most_calls = max(each.variant.rules.max_guesses for each in tasks)
    most_calls += config.options.max_rejections
    return Task(
        [Sample(config.prompt(TOOL, each), id=each.id, metadata=spec_of(each)) for each in tasks],
        setup=deal(variant, **options),
        solver=play(variant, **options),
        scorer=outcome(variant, reward, **options),
        message_limit=4 * most_calls,  # room for as many malformed calls as good ones
    )


@solver
def deal(variant: Variants = (), **options: Any) -> Solver:
    """Give the sample its `guess_word`."""
    config = EnvConfig(variant, **options)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.tools.append(_tool_for(config, state))
        return state

    return solve


@solver
def play(variant: Variants = (), **options: Any) -> Solver:
    config = EnvConfig(variant, **options)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        while not _replay(config, state).finished:
            state = await generate(state, tool_calls="single")
            if not state.output.message.tool_calls:
                break
        return state

    return solve


@scorer(metrics={"reward": [mean(), stderr()], "won": [mean(), stderr()]})
def outcome(variant: Variants = (), reward: str = "win", **options: Any) -> Scorer:
    config = EnvConfig(variant, reward=reward, **options)

    async def score(state: TaskState, target: Target) -> Score:
        episode = _replay(config, state)
        episode.stop()
        if searching := SHARED.begin(episode):
            await to_thread.run_sync(searching.result, abandon_on_cancel=True)
        return Score(
            value={"reward": episode.total, "won": float(episode.won)},
            answer=" ".join(map(str, episode.board.rows)),
            explanation=str(episode.outcome),
            metadata=final_facts(episode),
        )

    return score


def _tool_for(config: EnvConfig, state: TaskState) -> Tool:
    async def execute(word: str) -> str:
        """Play one guess and get its feedback.

        Args:
            word: The word to guess.
        """
        episode = _replay(config, state)
        if episode.finished:
            return OVER
        state.store.set(WORDS, [*state.store.get(WORDS, []), word])
        return TOOL.tell(episode, episode.play(word))

    return ToolDef(execute, name="guess_word", parallel=False).as_tool()


def _replay(config: EnvConfig, state: TaskState) -> Episode:
    episode = config.episode(config.catalogue.dealt(state.metadata["id"]))
    words: list[str] = state.store.get(WORDS, [])
    for word in words:
        episode.play(word)
    return episode
