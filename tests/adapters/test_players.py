"""`eval --player FRAMEWORK` sends a model what the real framework sends it."""

import json
from importlib import import_module

import pytest

from sixtries import Reply, ScriptedModel, ToolCall, evaluate, tasks
from sixtries.environment.course import spec_of
from sixtries.environment.player import TOOLS
from tests.adapters.drivers import with_decoys

TASK = tasks("test", "Wordle-v0-lying")[0]
WORDS = ["zzzzz", "crane", "cat", TASK.secret]
SCRIPTS = [{"task": spec_of(TASK), "words": WORDS}]
SETTINGS = {
    "max_rejections": 3,
    "prompt": "Be brief. {{ rules }} {{ max_rejections }} slips end it.",
}


def driver(name):
    return import_module(f"tests.adapters.drivers.{name}")


def last_request(name, replies, folder):
    """What the model is sent before its last reply, which must win."""
    (file := folder / "own.jinja").write_text(SETTINGS["prompt"])
    asked, said = [], iter(replies)

    def reply(request):
        asked.append(request)
        return next(said)

    options = {"variant": TASK.variant.id, "limit": 1, "max_rejections": 3, "grade": False}
    run = evaluate(name, ScriptedModel(reply), prompt=file, out=folder / "run", **options)
    assert (run.results[0].won, run.results[0].entry) == (1, f"{name},prompt=own.jinja@scripted")
    return asked[-1]


def calls():
    return [Reply(calls=(ToolCall("guess_word", json.dumps({"word": word})),)) for word in WORDS]


def test_trl_to_the_last_token_of_the_chat_template(tmp_path):
    from sixtries.models.local.chat_format import rendered

    trl = driver("trl")
    scripts = [{"task": spec_of(TASK), "words": WORDS[:-1]}]
    (game,) = trl.play(scripts, "win", variant=TASK.variant.id, **SETTINGS)
    request = last_request("trl", calls(), tmp_path)
    assert rendered(trl.tiny_tokenizer(), request, None)[0] == game["read"]


def test_verifiers(tmp_path):
    (game,) = driver("verifiers").play(SCRIPTS, "win", variant=TASK.variant.id, **SETTINGS)
    request = last_request("verifiers", [with_decoys(w, "ANSWER: {}") for w in WORDS], tmp_path)
    assert [{"role": each.role, "content": each.text} for each in request.messages] == game["read"]


def test_textarena(tmp_path):
    env = driver("textarena").ta.make(f"sixtries/{TASK.variant.id}", split="test", **SETTINGS)
    replies = ["I try [zzzzz]", "crane", "no idea", f"[{TASK.secret}]"]
    env.reset(1, TASK.seed)
    for reply in replies:
        observation = env.get_observation()[1]
        env.step(reply)
    assert [each.text for each in last_request("textarena", replies, tmp_path).messages] == [
        observation
    ]


def test_inspect(tmp_path):
    inspect = driver("inspect_ai")
    (game,) = inspect.play(SCRIPTS, "win", variant=TASK.variant.id, **SETTINGS)
    request = last_request("inspect", calls(), tmp_path)
    told = [each.text for each in request.messages if each.role != "assistant"]
    assert told == [game["prompt"], *game["told"][:-1]]
    ((theirs,), (ours,)) = inspect.OFFERED, request.tools
    schema = theirs.parameters.model_dump(exclude_none=True)
    assert json.dumps([theirs.description, schema]) == json.dumps(
        [ours.description, ours.parameters]
    )


def test_ors_offers_the_tool_that_the_server_lists():
    pytest.importorskip("ors", reason="needs the serve extra: make test-all")
    from sixtries.adapters.ors.environment import WordleEnvironment

    (listed,) = WordleEnvironment.list_tools().tools
    assert (listed.description, listed.input_schema) == (
        TOOLS["ors"].description,
        TOOLS["ors"].parameters,
    )


def test_a_reply_with_no_call_ends_the_game_and_a_bad_call_costs_nothing(tmp_path):
    bad = [ToolCall("guess", "{}"), ToolCall("guess_word", "{"), ToolCall("guess_word", "[]")]
    model = ScriptedModel([Reply(calls=tuple(bad)), Reply("I stop."), *calls()])
    (result,) = evaluate("trl", model, limit=1, max_rejections=1, out=tmp_path, grade=False).results
    assert (result.forfeited, result.calls) == (1, 2)
    assert {"unknown_tool", "bad_json", "bad_arguments", "no_action"} <= result.faults.keys()


def test_trls_spec_for_a_server_offers_the_same_tool_as_our_adapter():
    driver("trl")
    from transformers.utils import get_json_schema
    from trl.experimental.openreward.environment import _bind_tool_method

    listed = TOOLS["ors"]
    spec = {"name": listed.name, "description": listed.description}
    _bind_tool_method(
        rollout := type("Rollout", (), {}), spec | {"input_schema": listed.parameters}
    )
    offered = get_json_schema(rollout().guess_word)["function"]
    assert json.dumps(offered) == json.dumps(vars(TOOLS["trl"]))
