"""The episode as an environment of the ORS SDK."""

import asyncio
from contextvars import ContextVar
from functools import cache
from typing import Any, ClassVar

from ors import Environment, Split, TextBlock, ToolOutput, tool
from pydantic import BaseModel, Field

from sixtries.environment.course import Course
from sixtries.environment.serving import Answer, Service
from sixtries.environment.wording import THE_WORD
from sixtries.hosts.remote import ENVIRONMENT

attempt: ContextVar[int | None] = ContextVar("attempt", default=None)  # of the call in hand


class Guess(BaseModel):
    word: str = Field(description=THE_WORD)


class WordleEnvironment(Environment):
    """The SDK makes one for each game, from the class alone. So each server has a subclass."""

    service: ClassVar[Service]

    def __init__(self, task_spec: dict[str, Any], secrets: dict[str, str]) -> None:
        super().__init__(task_spec)
        self._game = self.service.start(task_spec)
        self._one_at_a_time = asyncio.Lock()
        self._attempts = 0
        self._last: tuple[str, Answer] | None = None  # kept for a retry

    @classmethod
    def name(cls) -> str:
        return ENVIRONMENT

    @classmethod
    @cache
    def list_splits(cls) -> list[Split]:
        names = cls.service.config.catalogue.splits
        return [Split(name=name, type="train" if "train" in name else "test") for name in names]

    @classmethod
    @cache
    def list_tasks(cls, split: str) -> list[dict[str, Any]]:
        return cls._course(split).specs()

    @classmethod
    async def num_tasks(cls, split: str) -> int:
        return len(cls._course(split))

    @classmethod
    async def get_task(cls, split: str, index: int) -> dict[str, Any]:
        return cls._course(split).spec_at(index)

    @classmethod
    @cache
    def _course(cls, split: str) -> Course:
        return cls.service.config.catalogue.course(split)

    def get_prompt(self) -> list[TextBlock]:
        return [TextBlock(text=self._game.prompt())]

    def teardown(self) -> None:
        self._game.close()

    @tool
    async def guess_word(self, params: Guess) -> ToolOutput:
        """Play one guess and get its feedback."""
        number = attempt.get()
        async with self._one_at_a_time:
            text, facts, reward, finished = await self._answer(params.word, number)
        blocks = [TextBlock(text=text)]
        return ToolOutput(blocks=blocks, metadata=facts, reward=reward, finished=finished)

    async def _answer(self, word: str, number: int | None) -> Answer:
        if number == self._attempts and self._last and self._last[0] == word:
            return self._last[1]
        if number not in (None, self._attempts + 1):
            due = f"Error: The next attempt is number {self._attempts + 1}."
            return await self._game.refuse(due)
        answer = await self._game.guess(word)
        if answer.reward is not None:
            self._attempts += 1
            self._last = None if number is None else (word, answer)
        return answer
