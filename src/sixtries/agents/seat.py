"""An agent's seat at one game: all that its token lets it do, and how its play ends."""

import asyncio
import signal
import time
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar, cast

from sixtries.agents.call import AgentCall
from sixtries.agents.process import AgentProcess
from sixtries.agents.proxy import GAVE_UP, Proxy
from sixtries.formatting import one_line
from sixtries.game.endings import Ending
from sixtries.limits import MAX_OUTPUT_BYTES
from sixtries.models.protocol import ContextOverflowError, ModelError, Request, ToolCall
from sixtries.players.agent import Agent
from sixtries.players.presets import ModelPlayer
from sixtries.players.protocol import Forfeit, RefereedGame, StopPlay, ToolUse
from sixtries.players.tools import ToolCaller

T = TypeVar("T")

TOOL_CALLS_A_STEP = 10  # so that the step limit also bounds an agent that calls no model
MOST_QUOTED = 200  # characters of the output's last line, in the cause


class Seat:
    """The agent gets the prompt and the tools of one of our levels, and runs the loop itself."""

    def __init__(self, game: RefereedGame, level: ModelPlayer, proxy: Proxy, steps: int) -> None:
        self._game, self._proxy = game, proxy
        self._level = cast(ToolCaller | Agent, level.dialogue())
        self.opening = Request(())  # with the tools, once it is open
        self._tool_calls_left, self._one_tool_at_a_time = TOOL_CALLS_A_STEP * steps, asyncio.Lock()
        self._jobs: set[asyncio.Task[Any]] = set()
        self._last_active = time.monotonic()
        self._stop: asyncio.Future[BaseException] = asyncio.get_running_loop().create_future()
        self._closed = self._guessed = False
        self.reached = False  # the agent has come as far as to send us anything

    async def open(self) -> str:
        """Return the task, as the agent reads it."""
        self.opening = await self._level.start(self._game)
        turns = self.opening.messages
        if all(turn.role != "assistant" for turn in turns):
            return "\n\n".join(turn.text for turn in turns) + "\n"
        first, *example, last = turns
        said = [f"{turn.role.capitalize()}: {turn.text}" for turn in example]
        return "\n\n".join([first.text, "An example:", *said, "Now the task:", last.text]) + "\n"

    def call_model(self, call: AgentCall) -> None:
        """Begin to answer. That goes on if the agent hangs up, since it is paid for."""
        self._begin(self._proxy.answer(call)).add_done_callback(lambda _: call.close())

    def hung_up(self, call: AgentCall) -> None:
        """Note that the agent has stopped waiting. What follows from our delay is not its play."""
        call.abandoned = True
        if call.held_up:
            self._halt(ModelError(GAVE_UP))

    def _halt(self, why: BaseException) -> None:
        if not self._stop.done():
            self._stop.set_result(why)

    async def use_tool(self, call: ToolCall) -> ToolUse | None:
        """Return what the agent is told, or None if play is over."""
        job = self._begin(self._use_tool(call))
        await asyncio.wait([job])
        return None if job.cancelled() else job.result()

    async def _use_tool(self, call: ToolCall) -> ToolUse:
        async with self._one_tool_at_a_time:
            if not self._tool_calls_left:
                raise Forfeit(Ending.STEP_LIMIT, "the agent used all its tool calls")
            self._tool_calls_left -= 1
            is_guess = call.name == self.opening.tools[0].name
            self._guessed |= is_guess
            was_over = (await self._game.board()).over
            use = await self._level.conversation.carry_out(self._game, call, [])
            # At this level our code ends the game, so the agent has to be told.
            if isinstance(self._level, ToolCaller) and is_guess and not was_over:
                board = await self._game.board()
                if board.over:
                    row = use.result.partition("\n")[0]
                    end = f"The game is over: you {'won' if board.won else 'lost'}."
                    use = replace(use, result=f"{row}\n{end}")
            self._game.note(use)
            return use

    def _begin(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T | None]:
        """Do some work for the agent. What it raises ends the play, and not the server's task."""

        async def guarded() -> T | None:
            try:
                return None if self._closed or self._stop.done() else await work
            except (Exception, StopPlay) as stop:
                self._halt(stop)
                return None
            finally:
                work.close()
                self._last_active = time.monotonic()

        job = asyncio.create_task(guarded())
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)
        return job

    async def watch(self, process: AgentProcess, timeout: float, token: str) -> None:
        """Wait for the end of the agent's play, and raise whatever ended it but a proper exit."""
        try:
            hung = not await self._wait(process, timeout)
            self._closed = True
            process.stop()
            await process.gone.wait()
            if self._jobs:  # a call that it left behind is paid for, and may show a failure
                await asyncio.wait(self._jobs)
        finally:
            self._closed = True
            for job in self._jobs:
                job.cancel()
        output = process.output.replace(token, "***")
        try:
            if self._stop.done():
                raise self._stop.result()
            await self._judge_exit(process, timeout if hung else None, output)
        except (Exception, StopPlay):
            if output:
                self._game.note(f"The end of the agent's output:\n{output}")
            raise

    async def _wait(self, process: AgentProcess, timeout: float) -> bool:
        """Return false if the agent asked nothing of us for too long."""
        self._last_active = time.monotonic()
        ended = asyncio.ensure_future(process.ended.wait())
        either: list[asyncio.Future[Any]] = [ended, self._stop]
        try:
            while not (ended.done() or self._stop.done()):
                left = timeout if self._jobs else self._last_active + timeout - time.monotonic()
                if left <= 0:
                    return False
                await asyncio.wait(either, timeout=left, return_when=asyncio.FIRST_COMPLETED)
            return True
        finally:
            ended.cancel()

    async def _judge_exit(self, process: AgentProcess, silence: float | None, output: str) -> None:
        over, setback = (await self._game.board()).over, self._proxy.setback
        quoted = _last_line(output)
        if not over and isinstance(setback, ModelError):
            raise setback
        if not over and isinstance(setback, ContextOverflowError):
            raise Forfeit(Ending.CONTEXT_OVERFLOW, str(setback))
        if process.flooded:
            raise Forfeit(Ending.FLOODED, f"the agent printed over {MAX_OUTPUT_BYTES >> 20} MB")
        if silence is not None:
            cause = f"the agent called neither a tool nor its model for {silence:g} s"
            raise Forfeit(Ending.HUNG, cause + quoted)
        if process.status is None:
            raise ModelError(f"the process that kept the agent was ended from outside{quoted}")
        if process.status and not self.reached:  # a missing library says nothing of its play
            raise ModelError(f"the agent {_exited(process.status)} as it started{quoted}")
        if process.status:
            raise Forfeit(Ending.CRASHED, f"the agent {_exited(process.status)}{quoted}")
        if not over:
            when = "before the game was over" if self._guessed else "without a guess"
            raise Forfeit(Ending.RETURNED, f"the agent stopped {when}{quoted}")


def _last_line(output: str) -> str:
    line = one_line(output.rpartition("\n")[2])
    shown = line if len(line) <= MOST_QUOTED else f"{line[:MOST_QUOTED]}…"
    return f"; it last printed: {shown}" if line else ""


def _exited(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
