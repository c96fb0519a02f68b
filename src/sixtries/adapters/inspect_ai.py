"""The environment as an Inspect AI task: `inspect eval sixtries/wordle`.

A sample stores only the words that were tried, and the episode is replayed from them. So any solver
can use the tool, a log can be scored again, and neither holds the secret before the end.
"""

from sixtries.environment.catalogue import Catalogue, Variants, spec_of
from sixtries.environment.episode import Episode
from sixtries.environment.rewards import check_reward
from sixtries.environment.wording import OVER, TOOL
from sixtries.errors import needs_extra
from sixtries.game.rules import REJECTION_LIMIT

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
def wordle(split: str = "test", variant: Variants = (), reward: str = "win") -> Task:
    """Wordle with one tool, `guess_word`. A reply with no call ends the sample, as a forfeit."""
    tasks = Catalogue(variant).split(split)
    most_calls = max(each.variant.rules.max_guesses for each in tasks) + REJECTION_LIMIT
    return Task(
        [
            Sample(TOOL.prompt(each.variant.rules), id=each.id, metadata=spec_of(each))
            for each in tasks
        ],
        setup=deal(variant),
        solver=play(variant),
        scorer=outcome(variant, check_reward(reward)),
        message_limit=4 * most_calls,  # room for as many malformed calls as good ones
    )


@solver
def deal(variant: Variants = ()) -> Solver:
    """Give the sample its `guess_word`."""
    catalogue = Catalogue(variant)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.tools.append(_tool_for(catalogue, state))
        return state

    return solve


@solver
def play(variant: Variants = ()) -> Solver:
    catalogue = Catalogue(variant)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        while not _replay(catalogue, state).finished:
            state = await generate(state, tool_calls="single")
            if not state.output.message.tool_calls:
                break
        return state

    return solve


@scorer(metrics={"reward": [mean(), stderr()], "won": [mean(), stderr()]})
def outcome(variant: Variants = (), reward: str = "win") -> Scorer:
    catalogue = Catalogue(variant)

    def judge(state: TaskState) -> Score:
        episode = _replay(catalogue, state, reward)
        episode.stop()
        return Score(
            value={"reward": episode.total, "won": float(episode.board.won)},
            answer=" ".join(map(str, episode.board.rows)),
            explanation=str(episode.outcome),
            metadata=episode.facts(),
        )

    async def score(state: TaskState, target: Target) -> Score:
        return await to_thread.run_sync(judge, state)  # the skill reward searches

    return score


def _tool_for(catalogue: Catalogue, state: TaskState) -> Tool:
    async def execute(word: str) -> str:
        """Play one guess and get its feedback.

        Args:
            word: The word to guess.
        """
        episode = _replay(catalogue, state)
        if episode.finished:
            return OVER
        state.store.set(WORDS, [*state.store.get(WORDS, []), word])
        return TOOL.tell(episode, episode.guess(word).result)

    return ToolDef(execute, name="guess_word", parallel=False).as_tool()


def _replay(catalogue: Catalogue, state: TaskState, reward: str = "win") -> Episode:
    episode = Episode(catalogue.find(state.metadata), reward)
    words: list[str] = state.store.get(WORDS, [])
    for word in words:
        episode.guess(word)
    return episode
