"""The adapters' examples, run as a user would run them."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tomllib
from importlib.util import find_spec

import pytest

from sixtries import load_run, tasks
from sixtries.engine import engine_for
from tests.adapters.drivers.verifiers import vf_eval
from tests.adapters.test_server import process
from tests.support.servers import ROOT, python_of, serving
from tests.support.stand_in import Say

EXAMPLES = ROOT / "examples" / "adapters"


@pytest.fixture
def run(tmp_path):
    def run(needs, name, *arguments, **variables):
        if find_spec(needs) is None:
            pytest.skip(f"needs {needs}: make test-all")
        command = [sys.executable, EXAMPLES / name, *arguments]
        variables = os.environ | {"HF_HUB_OFFLINE": "1"} | variables
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    return run


def test_ors(run):
    pytest.importorskip("ors")
    with serving() as url:
        assert "You lost" in run("ors", "ors_client.py", url)


def test_gymnasium(run):
    assert int(re.search(r"(\d+) wins", run("gymnasium", "gymnasium_masks.py"))[1]) > 800


def test_textarena(run):
    assert run("textarena", "textarena_loop.py").endswith("reward -1.0\n")


def test_trl(run, tmp_path):
    from tests.adapters.drivers.trl import tiny_model, tiny_tokenizer

    model = tiny_model(tokenizer := tiny_tokenizer())  # untrained, so it calls no tool
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path / "model")
    assert "reward 0.0" in run("trl", "trl_grpo.py", "model", "1")


def test_inspect(run, stand_in):
    guess = json.dumps({"word": tasks("test")[0].secret})
    model = stand_in([Say(None, calls=[("guess_word", guess)])])
    arguments = ["inspect_eval.py", "openai-api/local/scripted", model.url]
    printed = run("inspect_ai", *arguments, LOCAL_API_KEY="unused", INSPECT_DISPLAY="none")
    assert printed == "reward 0.125\nwon 0.125\n"


def test_verifiers_plays_one_secret_in_each_group(stand_in, tmp_path):
    model = stand_in([Say(f"ANSWER: {tasks('test')[0].secret}")])
    traces = vf_eval(model.url, str(tmp_path), "@", EXAMPLES / "verifiers.toml")
    ends = sorted((each["info"]["secret"], each["metrics"]["won"]) for each in traces)
    assert ends == sorted(
        (each.secret, n == 0) for n, each in enumerate(tasks("test")[:4]) for _ in "ab"
    )


def test_verifiers_trains_on_train_words_and_plays_no_reply_that_was_cut_off(stand_in, tmp_path):
    first = tasks("positions-train", "Wordle-v0")[0]
    answer = f"ANSWER: {engine_for(first.variant.rules).best_guess(first.board)}"
    model = stand_in([Say(answer, truncated=True), Say(answer)])
    config = EXAMPLES / "verifiers_train.toml"
    (trace,) = vf_eval(
        model.url, str(tmp_path), "@", config, "-n", "1", "--env.taskset.reward", "win"
    )
    assert (trace["info"]["task"], trace["rewards"]["win"]["score"]) == (first.id, 0.95)
    assert "cut off at the token limit" in json.dumps(trace["nodes"])


def test_prime_rl_is_given_the_taskset_that_has_run_in_verifiers():
    tried, given = (
        tomllib.loads((EXAMPLES / name).read_text("utf-8"))
        for name in ("verifiers_train.toml", "prime_rl.toml")
    )
    assert [each["env"] for each in given["orchestrator"]["train"]["source"]] == [tried["env"]]


def test_gepa_shows_the_critique_to_the_model_that_rewrites_the_prompt(stand_in, tmp_path):
    asked = []

    def reply(body):
        if body["messages"][0]["role"] == "system":
            return Say("ANSWER: fuzzy")
        asked.append(json.dumps(body["messages"]))
        return Say("```\nPlay better.\n```")

    command = [python_of("verifiers").with_name("vf-gepa"), "@", EXAMPLES / "verifiers_gepa.toml"]
    command += ["--model", "scripted", "--client.base-url", stand_in(reply).url]
    command += ["--num-train", "3", "--num-val", "1", "--max-total-rollouts", "2"]
    variables = os.environ | {"OPENAI_API_KEY": "unused", "HOME": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert len(re.findall(r"Guess \d, FUZZY, was", asked[0])) == 3


def test_openenv_with_its_client_and_with_trl(tmp_path):
    from tests.adapters.drivers.trl import tiny_model, tiny_tokenizer

    for part in (tokenizer := tiny_tokenizer(), tiny_model(tokenizer)):
        part.save_pretrained(tmp_path / "model")
    python = python_of("openenv")
    # One process runs both examples, since imports are slow. It borrows TRL from the main venv.
    both = f"""if True:
        import runpy, sys
        sys.path.append({sysconfig.get_path("purelib")!r})
        runpy.run_path({str(EXAMPLES / "openenv_client.py")!r})
        sys.argv = ["", "model", sys.argv[1], "1"]
        runpy.run_path({str(EXAMPLES / "openenv_trl.py")!r})
    """
    with process("--protocol", "openenv", "--out", tmp_path / "run", python=python) as (_, url):
        variables = os.environ | {"HF_HUB_OFFLINE": "1"}
        command = [python, "-c", both, url]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert ("You lost" in done.stdout, done.stdout.endswith("reward 0.0\n")) == (True, True)
    assert next(load_run(tmp_path / "run").games()).outcome == "lost"
