"""The real `vf-eval`, in its own venv, against a stand-in for the model's server."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from tests.adapters.drivers import with_decoys
from tests.support.servers import python_of
from tests.support.stand_in import Fail, Say, StandIn

ENDS_BY_ITSELF = True  # no word can follow the end, whose feedback is in the trace alone
TOO_LONG = {"error": {"message": "maximum context length", "code": "context_length_exceeded"}}


def vf_eval(url, folder, *options):
    command = [python_of("verifiers").with_name("vf-eval"), *options]
    command += ["--model", "scripted", "--client.base-url", url, "--client.api-key-var", "NO_KEY"]
    command += ["--no-push", "--no-rich", "--output-dir", folder]
    variables = os.environ | {"NO_KEY": "unused", "HOME": folder}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    (file,) = Path(folder).rglob("traces.jsonl")
    return [json.loads(line)["traces"][0] for line in file.read_text("utf-8").splitlines()]


def play(scripts, reward, split="test", **given):
    waiting, words, asked, last = iter(scripts), [], [], {}

    def reply(body):
        if len(body["messages"]) == 1:
            words[:] = next(waiting)["words"]
            asked.append(None)
        last[len(asked)] = body["messages"]
        asked[-1] = [each["content"] for each in body["messages"] if each["role"] == "user"]
        return Say(with_decoys(words.pop(0), "ANSWER: {}")) if words else Fail(400, TOO_LONG)

    ids = [each["task"]["id"] for each in scripts]
    with StandIn(reply) as model, tempfile.TemporaryDirectory() as folder:
        options = ["sixtries-wordle", "--select.include.ids", json.dumps(ids)]
        if split == "positions-train":  # verifiers looks for no id in an endless taskset
            options[1:] = ["--select.include.idx", json.dumps([s["task"]["seed"] for s in scripts])]
        for name, value in (given | {"reward": reward, "split": split}).items():
            options += [f"--env.taskset.{name.replace('_', '-')}", str(value)]
        traces = vf_eval(model.url, folder, *options, "--max-concurrent", "1")
    for trace, (prompt, *told), read in zip(traces, asked, last.values(), strict=True):
        info = trace["info"]
        if info["outcome"] != "forfeited":
            told.append("{} -> {}".format(info["rows"][-1][0].upper(), info["rows"][-1][1]))
        yield {
            "prompt": prompt,
            "read": read,
            "told": told,
            "visible": [trace["task"]] * len(told),
            "won": trace["metrics"]["won"],
            "credits": info["move_rewards"] or [],
            "critique": info["critique"],
            "reward": trace["rewards"][reward]["score"],
        }


def task_ids(split=None):
    given = {} if split is None else {"split": split}
    code = f"""if True:
        from verifiers.v1.utils.loaders import load_taskset, taskset_config_type
        config = taskset_config_type("sixtries-wordle")(id="sixtries-wordle", **{given!r})
        print(*(task.data.id for task in load_taskset(config)))
    """
    return subprocess.check_output([python_of("verifiers"), "-c", code], text=True).split()
