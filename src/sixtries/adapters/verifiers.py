"""The environment as a verifiers taskset: `vf-eval sixtries-wordle`."""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from sixtries.environment.catalogue import spec_of
from sixtries.environment.config import OPTIONS, EnvConfig
from sixtries.environment.searching import SHARED
from sixtries.environment.wording import ANSWER, read_answer
from sixtries.errors import needs_extra
from sixtries.game.rules import REJECTION_LIMIT
from sixtries.game.tasks import can_redeal, redeal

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
    ignore_accents: bool = False
    keep_letters: str | None = None
    column: tuple[str, ...] = ()
    salt: str = ""
    theme: str | None = None
    puzzles: Path | None = None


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
        """Train tasks with lies come round for ever, each time in a new deal.

        The deal travels with the task, since a group's rollouts are spread over worker processes.
        """
        return any(map(can_redeal, self.game.catalogue.split(self.config.split)))

    def load(self) -> Iterator[WordleTask]:
        tasks = self.game.catalogue.split(self.config.split)
        for lap in count() if self.INFINITE else [0]:
            for listed in tasks:
                dealt = redeal(listed, lap)
                data = WordleData(
                    name=dealt.id,
                    prompt=self.game.prompt(ANSWER, dealt),
                    reward=self.config.reward,
                    deal=dealt.deal or None,
                    **{name: value for name, value in spec_of(dealt).items() if name != "split"},
                )
                yield WordleTask(data, self.config.task)


class WordleEnvConfig(vf.EnvConfig):
    # The framework's default is a sandbox in the cloud, and this game runs no code.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class WordleEnv(vf.Env[WordleEnvConfig]):
    """The game answers as the user. A rollout that a limit stops has forfeited."""

    async def run(self, task: WordleTask, agents: Any) -> None:
        game = self.taskset.game
        listed = game.catalogue.dealt(task.data.id)
        episode = game.episode(redeal(listed, task.data.deal or 0))
        async with agents.agent.interaction(task) as interaction:
            segment = await interaction.turn()
            while not segment.terminated:
                cut_off = interaction.trace.calls[-1].finish_reason == "length"
                alphabet = episode.board.rules.alphabet
                result = episode.play(read_answer(segment.last_reply, alphabet, cut_off))
                if episode.finished:
                    break
                segment = await interaction.turn(ANSWER.tell(episode, result))
        episode.stop()
        await SHARED.finish(episode)
        interaction.trace.record_reward(game.options.reward, episode.total, 1.0)
        interaction.trace.record_metric("won", float(episode.won))
        interaction.trace.info |= episode.facts() | {"rows": list(map(list, episode.board.rows))}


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
