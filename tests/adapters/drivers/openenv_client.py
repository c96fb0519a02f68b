"""Runs in OpenEnv's venv. For each line it serves our application on a port, and answers a line."""

import json
import socket
import sys
import threading
from contextlib import contextmanager

import httpx
import uvicorn
from openenv import GenericEnvClient

from sixtries.adapters.openenv import make_app


@contextmanager
def serving(options):
    server = uvicorn.Server(uvicorn.Config(make_app(**options), log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def play(url, scripts):
    results = []
    with GenericEnvClient(url).sync() as client:
        for script in scripts:
            result = {"told": [], "visible": [], "steps": [], "credits": []}
            result["prompt"] = client.reset(**script["task"]).observation["text"]
            for word in script["words"]:
                step = client.step({"word": word})
                result["told"].append(step.observation["text"])
                result["visible"].append([step.observation, client.state()])
                result["steps"].append([step.reward, step.done])
                result |= {"won": step.metadata["won"], "reward": step.metadata["total_reward"]}
                if step.metadata["move_reward"] is not None:
                    result["credits"].append(step.metadata["move_reward"])
                result["critique"] = step.metadata["critique"]
                result["secret"] = step.metadata["secret"]
            results.append(result)
    return results


def reset(url, requests, headers=None):
    """The task that each request begins, or else the error."""
    answers = []
    try:
        with GenericEnvClient(url, headers=headers).sync() as client:
            for request in requests:
                try:
                    answers.append(client.reset(**request).metadata["task"])
                except RuntimeError as error:
                    answers.append(str(error))
    except ConnectionError as error:
        answers.append(str(error))
    return answers


def post(url, path, body):
    answer = httpx.post(url + path, json=body, trust_env=False)
    return answer.status_code, answer.json()


if __name__ == "__main__":
    for line in sys.stdin:
        options, name, *arguments = json.loads(line)
        with serving(options) as url:
            answer = globals()[name](url, *arguments)
        print(json.dumps(answer), flush=True)
