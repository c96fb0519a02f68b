"""Plays through either official client. Run as a program, it uses `openreward`'s.

That one has a venv with nothing of ours in it. It reads a request a line, and answers a line.
"""

import asyncio
import dataclasses
import json
import sys


async def play_one(environment, tasks, words):
    result = {"told": [], "visible": [], "reward": 0.0, "steps": [], "credits": []}
    async with environment.session(tasks) as session:
        for word in words:  # the first call comes before the prompt, which is then read often
            output = await session.call_tool("guess_word", {"word": word})
            result["prompt"] = (await session.get_prompt())[0].text
            result["told"].append(output.blocks[0].text)
            result["visible"].append(output.metadata)
            result["steps"].append([output.reward, output.finished])
            result |= {"won": output.metadata["won"], "reward": output.metadata["total_reward"]}
            if output.metadata["move_reward"] is not None:
                result["credits"].append(output.metadata["move_reward"])
            result["critique"] = output.metadata["critique"]
    return result


class Desk:
    """The client's calls, by name and on plain data."""

    def __init__(self, environment):
        self.environment, self.tasks, self.sessions = environment, {}, {}

    async def list_tasks(self, split):
        listed = await self.environment.list_tasks(split)
        self.tasks |= {each.task_spec["id"]: each for each in listed}
        return [each.task_spec for each in listed]

    async def get_tasks(self, split, index, start, stop):
        found = [await self.environment.get_task(split, index)]
        found += await self.environment.get_task_range(split, start, stop)
        self.tasks |= {each.task_spec["id"]: each for each in found}
        return [each.task_spec["id"] for each in found]

    async def secrets(self, specs):
        """The secret of each task of the caller's own making, or else the error."""
        sample, told = next(iter(self.tasks.values())), []
        for spec in specs:
            own = dataclasses.replace(sample, task_spec=spec | {"max_rejections": 1})
            try:
                told.append((await play_one(self.environment, own, ["?"]))["visible"][0]["secret"])
            except Exception as error:
                told.append(str(error))
        return told

    async def play(self, task, words):
        return await play_one(self.environment, self.tasks[task], words)

    async def open(self, task):
        self.sessions[task] = await self.environment.session(self.tasks[task]).__aenter__()
        return (await self.sessions[task].get_prompt())[0].text

    async def guess(self, task, word):
        output = await self.sessions[task].call_tool("guess_word", {"word": word})
        if output.finished:
            await self.sessions.pop(task).__aexit__(None, None, None)
        return output.blocks[0].text, output.reward, output.finished


async def main(client):
    if client == "openreward":
        from openreward import AsyncOpenReward

        environments = AsyncOpenReward(api_key="unused").environments
    else:
        from ors.client import AsyncORS

        environments = AsyncORS(client).environments
    desk = Desk(environments.get("wordle"))
    while line := await asyncio.to_thread(sys.stdin.readline):
        name, *arguments = json.loads(line)
        print(json.dumps(await getattr(desk, name)(*arguments)), file=answers, flush=True)


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr  # the clients log to stdout
    asyncio.run(main(sys.argv[1]))
