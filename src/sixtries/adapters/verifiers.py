"""The environment as a verifiers taskset: `vf-eval sixtries-wordle`."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, count
from pathlib import Path
from typing import Any

from sixtries.environment.config import OPTIONS, EnvConfig
from sixtries.environment.course import spec_of
from sixtries.environment.reporting import final_facts
from sixtries.environment.searching import SHARED
from sixtries.environment.wording import ANSWER, read_answer
from sixtries.errors import needs_extra
from sixtries.game.deals import redeal
from sixtries.game.rules import REJECTION_LIMIT
from sixtries.game.tasks import can_redeal

with needs_extra("verifiers", "the verifiers taskset"):
    import aiohttp
    import verifiers.v1 as vf
    from verifiers.v1.dialects.chat import message_to_wire

__all__ = ["ChatHarness", "WordleEnv", "WordleTaskset"]


class WordleConfig(vf.TasksetConfig):
    """After `variant`, its fields are the options of `EnvConfig`."""

    split: str = "train-full"
    """Train words. To evaluate, choose test."""
    variant: str | None = None
    """By default all four."""
    reward: str = "win"
    rejection_penalty: float = 0.0
    max_rejections: int = REJECTION_LIMIT
    prompt: str | None = None
    critique: bool = False
    length: int | None = None
    max_guesses: int | None = None
    mode: str | None = None
    lies: int | None = None
    lexicon: str | None = None
    answers: Path | None = None
    guesses: Path | None = None
    weights: Path | None = None
    past: Path | None = None
    ignore_accents: bool = False
    keep_letters: str | None = None
    column: tuple[str, ...] = ()
    salt: str = ""
    theme: str | None = None
    puzzles: Path | None = None
    positions: int | None = None


class WordleData(vf.TaskData):
    env_id: str
    variant: str
    seed: int | None
    reward: str
    deal: int | None = None  # which leaves a listed task the hash that a resume knows it by


class WordleTask(vf.Task[WordleData, vf.State, vf.TaskConfig]):
    pass


class WordleTaskset(vf.Taskset[WordleTask, WordleConfig]):
    @cached_property
    def game(self) -> EnvConfig:
        options = {name: getattr(self.config, name) for name in OPTIONS}
        return EnvConfig(self.config.variant or (), **options)

    @cached_property
    def INFINITE(self) -> bool:
        """Some splits never end, and train games with lies come round for ever in new deals.

        The deal travels with the task, since a group's rollouts are spread over worker processes.
        """
        course = self.game.catalogue.course(self.config.split)
        return course.is_endless or any(map(can_redeal, course))

    def load(self) -> Iterator[WordleTask]:
        course = self.game.catalogue.course(self.config.split)
        for dealt in map(course.task, count()) if self.INFINITE else course:
            data = WordleData(
                name=dealt.id,
                prompt=self.game.prompt(ANSWER, dealt),
                reward=self.config.reward,
                deal=dealt.deal or None,
                **{name: value for name, value in spec_of(dealt).items() if name != "split"},
            )
            yield WordleTask(data, self.config.task)


class WordleEnvConfig(vf.SingleAgentEnvConfig):
    # The framework's default is a sandbox in the cloud, and this game runs no code.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class WordleEnv(vf.SingleAgentEnv, vf.Env[WordleEnvConfig]):
    """The game answers as the user. A rollout that a limit stops has forfeited.

    `vf-gepa` takes only a `SingleAgentEnv`, and the second base names the config.
    """

    async def run(self, task: WordleTask, agents: Any) -> None:
        game = self.taskset.game
        listed = game.catalogue.dealt(task.data.id)
        episode = game.episode(redeal(listed, task.data.deal or 0))
        turns: list[int] = []  # how many had been sampled at each move
        async with agents.agent.interaction(task) as interaction:
            segment = await interaction.turn()
            while not segment.terminated:
                cut_off = interaction.trace.calls[-1].finish_reason == "length"
                alphabet = episode.board.rules.alphabet
                result = episode.play(read_answer(segment.last_reply, alphabet, cut_off))
                turns.append(interaction.trace.num_turns)
                if episode.finished:
                    break
                segment = await interaction.turn(ANSWER.tell(episode, result))
        episode.stop()
        await SHARED.finish(episode)
        trace, credits = interaction.trace, episode.move_rewards
        trace.record_reward(game.options.reward, episode.total, 1.0)
        trace.record_metric("won", float(episode.won))
        trace.info |= final_facts(episode) | {"rows": list(map(list, episode.board.rows))}
        if credits is not None:
            trace.info["turn_rewards"] = _turn_scores(credits, turns, trace.num_turns)


def _turn_scores(credits: list[float], turns: list[int], sampled: int) -> list[float]:
    """Give the sum of the credits after each sampled turn. `turns` says when each move was made.

    prime-rl reads these as scores of the state, and credits a turn with the change in them. From
    bare credits it would pay a good move for following a bad one. A forfeit by a limit has no turn
    of its own, so it goes with the last.
    """
    earned = [0.0] * sampled
    if earned:
        for credit, turn in zip(credits, [*turns, sampled], strict=False):
            earned[turn - 1] += credit
    return list(accumulate(earned))


class ChatHarnessConfig(vf.HarnessConfig):
    pass


class ChatHarness(vf.Harness[ChatHarnessConfig]):
    """One model call a turn, in this process. The `null` harness starts a Python for each."""

    APPENDS_SYSTEM_PROMPT = SUPPORTS_RESUME = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: Any,
        trace: Any,
        runtime: Any,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: WordleData,
    ) -> vf.ProgramResult:
        system, prompt = self.resolve_prompt(data)
        messages = [{"role": "system", "content": system}] if system else []
        if isinstance(prompt, str):
            messages.append({"role": "user", "content": prompt})
        else:
            messages += map(message_to_wire, prompt)
        # The endpoint is the framework's own proxy, which samples, retries and records the trace.
        async with aiohttp.request(
            "POST",
            f"{endpoint.rstrip('/')}/chat/completions",
            json={"model": ctx.model, "messages": messages},
            headers={"Authorization": f"Bearer {secret}"},
            timeout=aiohttp.ClientTimeout(total=None),
        ) as reply:
            problem = "" if reply.ok else await reply.text()
        return vf.ProgramResult(exit_code=int(not reply.ok), stdout="", stderr=problem)
