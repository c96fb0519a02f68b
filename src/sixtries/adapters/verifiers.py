"""The environment as a verifiers taskset: `vf-eval sixtries-wordle`."""

import asyncio
from collections.abc import Iterator
from typing import Any

from sixtries.environment.catalogue import Catalogue, spec_of
from sixtries.environment.episode import Episode
from sixtries.environment.rewards import check_reward
from sixtries.environment.wording import ANSWER, read_answer
from sixtries.errors import needs_extra

with needs_extra("verifiers", "the verifiers taskset"):
    import aiohttp
    import verifiers.v1 as vf
    from verifiers.v1.dialects.chat import message_to_wire

__all__ = ["ChatHarness", "WordleEnv", "WordleTaskset"]


class WordleConfig(vf.TasksetConfig):
    split: str = "test"
    variant: str | None = None
    """By default all four."""
    reward: str = "win"


class WordleData(vf.TaskData):
    env_id: str
    variant: str
    seed: int
    reward: str


class WordleTask(vf.Task[WordleData, vf.State, vf.TaskConfig]):
    pass


class WordleTaskset(vf.Taskset[WordleTask, WordleConfig]):
    def load(self) -> Iterator[WordleTask]:
        reward = check_reward(self.config.reward)
        for each in Catalogue(self.config.variant or ()).split(self.config.split):
            prompt = ANSWER.prompt(each.variant.rules)
            data = WordleData(name=each.id, prompt=prompt, reward=reward, **spec_of(each))
            yield WordleTask(data, self.config.task)


class WordleEnvConfig(vf.EnvConfig):
    # The framework's default is a sandbox in the cloud, and this game runs no code.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class WordleEnv(vf.Env[WordleEnvConfig]):
    """The game answers as the user. A rollout that a limit stops has forfeited."""

    async def run(self, task: WordleTask, agents: Any) -> None:
        data = task.data
        episode = Episode(Catalogue(data.env_id).find({"id": data.id}), data.reward)
        async with agents.agent.interaction(task) as interaction:
            segment = await interaction.turn()
            while not segment.terminated:
                step = await asyncio.to_thread(episode.guess, read_answer(segment.last_reply))
                if step.finished:
                    break
                segment = await interaction.turn(ANSWER.tell(episode, step.result))
        await asyncio.to_thread(episode.stop)
        interaction.trace.record_reward(data.reward, episode.total, 1.0)
        interaction.trace.record_metric("won", float(episode.board.won))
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
