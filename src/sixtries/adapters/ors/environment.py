"""The episode as an environment of the ORS SDK."""

import asyncio
from contextvars import ContextVar
from functools import cache
from typing import Any, ClassVar

from ors import Environment, Split, TextBlock, ToolOutput, tool
from pydantic import BaseModel, Field

from sixtries.environment.catalogue import SPLITS, Catalogue, spec_of
from sixtries.environment.episode import Episode
from sixtries.environment.wording import OVER, THE_WORD, TOOL
from sixtries.errors import InputError
from sixtries.game.rules import REJECTION_LIMIT
from sixtries.hosts.remote import ENVIRONMENT

FIELDS = ("id", "env_id", "variant", "seed", "max_rejections")

attempt: ContextVar[int | None] = ContextVar("attempt", default=None)  # of the call in hand


class Guess(BaseModel):
    word: str = Field(description=THE_WORD)


class WordleEnvironment(Environment):
    """The SDK makes one for each game, from the class alone. So each server has a subclass."""

    catalogue: ClassVar[Catalogue]
    reward: ClassVar[str]

    def __init__(self, task_spec: dict[str, Any], secrets: dict[str, str]) -> None:
        super().__init__(task_spec)
        self._episode = self.start(task_spec)
        self._prompt = TOOL.prompt(self._episode.board.rules, self._episode.rejections_left)
        self._one_at_a_time = asyncio.Lock()
        self._attempts = 0
        self._last: tuple[str, ToolOutput] | None = None  # kept for a retry

    @classmethod
    def start(cls, spec: dict[str, Any]) -> Episode:
        if strange := set(spec).difference(FIELDS):
            raise InputError(f"a task has no {min(strange)[:40]!r}: use {', '.join(FIELDS)}")
        limit = spec.get("max_rejections", REJECTION_LIMIT)
        if type(limit) is not int:
            raise InputError("max_rejections must be an integer")
        return Episode(cls.catalogue.find(spec), cls.reward, limit)

    @classmethod
    def name(cls) -> str:
        return ENVIRONMENT

    @classmethod
    def list_splits(cls) -> list[Split]:  # type: ignore[override]
        return [Split(name=name, type="train" if "train" in name else "test") for name in SPLITS]

    @classmethod
    @cache
    def list_tasks(cls, split: str) -> list[dict[str, Any]]:
        return [spec_of(each) for each in cls.catalogue.split(split)]

    @classmethod
    async def num_tasks(cls, split: str) -> int:
        return len(cls.list_tasks(split))

    def get_prompt(self) -> list[TextBlock]:
        return [TextBlock(text=self._prompt)]

    @tool
    async def guess_word(self, params: Guess) -> ToolOutput:
        """Play one guess and get its feedback."""
        number = attempt.get()
        async with self._one_at_a_time:
            if number == self._attempts and self._last and self._last[0] == params.word:
                return self._last[1]
            if number not in (None, self._attempts + 1):
                return self._refuse(f"Error: The next attempt is number {self._attempts + 1}.")
            if self._episode.finished:
                return self._refuse(OVER)
            if self.reward == "skill":  # a search must not hold up the other games
                output = await asyncio.to_thread(self._play, params.word)
            else:
                output = self._play(params.word)
            self._attempts += 1
            self._last = None if number is None else (params.word, output)
            return output

    def _play(self, word: str) -> ToolOutput:
        step = self._episode.guess(word)
        return ToolOutput(
            blocks=[TextBlock(text=TOOL.tell(self._episode, step.result))],
            metadata=self._episode.facts(step.result),
            reward=step.reward,
            finished=step.finished,
        )

    def _refuse(self, text: str) -> ToolOutput:
        """An exception would end the game for the client."""
        return ToolOutput(
            blocks=[TextBlock(text=text)],
            metadata=self._episode.facts() | {"error": text.removeprefix("Error: ")},
            reward=0.0,
            finished=self._episode.finished,
        )
