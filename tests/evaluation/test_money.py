"""Rates, caps and estimates, against a stand-in on loopback."""

import asyncio
import itertools
import json
import random
import socket
import time

import pytest

from sixtries import (
    Message,
    ModelError,
    Reply,
    Request,
    ScriptedModel,
    Usage,
    evaluate,
    load_run,
    open_model,
)
from sixtries.models.encoding import BYTES_A_TOKEN, size_of
from sixtries.models.settings import ModelSettings
from tests.support.processes import start
from tests.support.scripts import solve
from tests.support.stand_in import CUT, DROP, HANG, Edited, Fail, Say, chat_completion, response

ASK = Request((Message("user", "Go."),))


async def test_the_rate_counts_retries_and_every_entry_of_one_model(stand_in):
    times = []

    def reply(body):
        times.append(time.monotonic())
        return Fail(500) if len(times) % 3 == 0 else Say()

    url = stand_in(reply).url
    cold, warm = (open_model("m", base_url=url, temperature=t, max_rate=1200) for t in (0, 1))
    async with cold, warm:
        started = time.monotonic()
        await asyncio.gather(*(model.complete(ASK) for model in (cold, warm) for _ in range(7)))
    assert len(times) == 20
    # A slow machine makes a request later, never earlier.
    assert all(at - started >= number / 20 for number, at in enumerate(times))


async def test_under_429s_fewer_calls_go_at_once_and_afterwards_more_again(stand_in):
    room, refused = 8, []

    def reply(body):
        refused.append(server.in_flight >= room)
        return Fail(429) if refused[-1] else Say()

    async def calls(count):
        async def one_after_another():
            for _ in range(count):
                await model.complete(ASK)

        await asyncio.gather(*(one_after_another() for _ in range(64)))

    server = stand_in(reply, delay=0.1)
    async with open_model("m", base_url=server.url, retries=8) as model:
        await calls(3)
        # Were all 64 to go on trying, seven in eight would be refused, and most would give up.
        assert any(refused)
        assert sum(refused[-100:]) < 25
        room, server.most_in_flight, server.delay = 1000, 0, 0.4
        await calls(3)
    assert server.most_in_flight > 12


async def test_one_retry_after_holds_back_the_other_calls_too(stand_in):
    server = stand_in([Fail(429, headers={"Retry-After": "1"}), Say()])
    async with open_model("m", base_url=server.url, retries=0) as model:
        started = time.monotonic()
        await asyncio.gather(model.complete(ASK), return_exceptions=True)
        await model.complete(ASK)
    assert time.monotonic() - started >= 1


class Billing:
    """A model that counts what it was paid. Its calls wait for one another, to be many at once."""

    def __init__(self, max_tokens):
        self.settings = ModelSettings(max_tokens=max_tokens, price=(1, 4))
        self.dice, self.spent = random.Random(0), Usage(cost=0.0)
        self.flying = self.most_flying = 0

    async def complete(self, request):
        self.flying += 1
        self.most_flying = max(self.most_flying, self.flying)
        seen = None
        while seen != (seen := self.flying):
            for _ in range(5):
                await asyncio.sleep(0)
        # The replies all jump to their limit at the worst moment.
        limit = self.settings.max_tokens or min(2000, request.reply_limit)
        written = limit if self.most_flying == 256 else self.dice.randint(10, 60)
        usage = Usage(150, written, self.settings.cost(150, written))
        self.flying, self.spent = self.flying - 1, self.spent + usage
        return Reply("ANSWER: zzzzz", usage=usage)


@pytest.mark.parametrize(
    ("max_tokens", "cap", "limit"),
    [
        (2000, "max_cost", 3.5),
        (2000, "max_tokens_total", 1_300_000),
        (None, "max_cost", 3.5),
        (None, "max_tokens_total", 1_300_000),
    ],
)
def test_a_cap_holds_with_256_games_at_once_and_across_a_resume(tmp_path, max_tokens, cap, limit):
    model, options = Billing(max_tokens), {"split": "all", "variant": "Wordle-v0", "grade": False}
    options |= {"concurrency": 256, "max_rejections": 2, "out": tmp_path}
    for allowed in (limit, limit, 1.1 * limit):
        run = evaluate("workflow", model, **options, **{cap: allowed})
        spent = model.spent.cost if cap == "max_cost" else model.spent.tokens
        assert 0.95 * allowed < spent <= allowed
        assert run.stopped.startswith(f"--{cap.replace('_', '-')}")
        assert run.results[0].cost == pytest.approx(model.spent.cost)
    assert model.most_flying == 256


def test_with_a_limit_on_replies_not_even_the_first_call_passes_a_cap(tmp_path):
    model = Billing(max_tokens=2000)
    run = evaluate("workflow", model, limit=3, max_tokens_total=2000, grade=False, out=tmp_path)
    assert (model.spent.tokens, run.results[0].played, run.stopped is None) == (0, 0, False)


BILLED = Say(None, tokens=(100, 5000))
COMPLETION = chat_completion(BILLED, "m")
FAILURES = {
    "an error in place of the reply": (
        "m",
        Fail(
            200, COMPLETION | {"choices": [COMPLETION["choices"][0] | {"finish_reason": "error"}]}
        ),
    ),
    "no choices": ("m", Fail(200, COMPLETION | {"choices": []})),
    "a failed response": (
        "openai:m",
        Fail(200, response(BILLED, "m") | {"status": "failed", "error": {"code": "server_error"}}),
    ),
    "a time-out": ("m", HANG),
    "a reply that breaks off": ("m", CUT),
    "a connection that drops before any answer": ("m", DROP),
    "a gateway's time-out": ("m", Fail(504)),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_attempts_that_give_no_reply_count_towards_a_cap(stand_in, tmp_path, failure):
    name, line = FAILURES[failure]
    server, waiting = stand_in([line]), {"timeout": 3} if line == HANG else {}
    model = open_model(name, base_url=server.url, max_tokens=5000, price=(1, 1), **waiting)
    options = {"limit": 30, "max_tokens_total": 21_000, "grade": False, "out": tmp_path}
    run = evaluate("workflow", model, **options)
    assert (len(server.bodies), "--max-tokens-total" in run.stopped) == (3, True)
    # Only what the provider counted is in the results, but a resume knows of all.
    counted = isinstance(line, Fail) and line.status == 200
    assert run.results[0].cost == pytest.approx(3 * 5100 / 1e6 if counted else 0)
    evaluate("workflow", model, **options)
    assert len(server.bodies) == 3


def test_replies_that_a_resume_cannot_use_again_stay_in_the_cost(tmp_path):
    paid, calls = [], itertools.count()

    class NeverAsksTheSame:
        async def play(self, game):
            for word in ("slate", "crane"):
                await game.model.complete(Request((Message("user", str(next(calls))),)))
                await game.guess(word)

    def reply(request):
        if request.step == 1 and len(paid) < 3:
            return ModelError("down")
        paid.append(2 ** len(paid))
        return Reply(usage=Usage(1, 1, paid[-1]))

    options = {"secrets": ["crane"], "grade": False, "out": tmp_path}
    for won in (0, 0, 1, 1):
        (result,) = evaluate(NeverAsksTheSame, ScriptedModel(reply), **options).results
        assert (result.won, result.cost) == (won, sum(paid))
    assert paid == [1, 2, 4, 8]


def test_a_price_beside_a_listed_model_is_for_the_one_that_has_none(sixtries_cli, stand_in):
    def costs(*models):
        options = ["--base-url", stand_in().url, "--price", 0, 0, "--limit=1", "--max-steps=1"]
        out = sixtries_cli("eval", *models, *options, "--no-grade", "--json")[1]
        return [result["cost"] for result in json.loads(out)["results"]]

    listed = "--model=openai:gpt-4.1-mini"
    assert costs(listed, "--model=ollama:q") == pytest.approx([100 * 0.4e-6 + 20 * 1.6e-6, 0])
    assert costs(listed) == [0]


def test_a_corrected_price_holds_the_cap_for_earlier_calls_too(stand_in, tmp_path, caplog):
    server = stand_in([Say("ANSWER: zzzzz", tokens=(1000, 0))])
    options = {"limit": 30, "max_rejections": 1, "grade": False, "out": tmp_path}
    for price, caps in ((1e-3, {"max_tokens_total": 10_000}), (1000, {"max_cost": 15})):
        evaluate(
            "workflow", open_model("m", base_url=server.url, price=(price, 0)), **options | caps
        )
    assert 10 < len(server.bodies) <= 15  # at a dollar each
    assert [message.startswith("the price of") for message in caplog.messages] == [True]


def test_a_time_out_counts_as_all_that_its_call_was_allowed_also_on_a_resume(stand_in, tmp_path):
    server = stand_in([Say("ANSWER: zzzzz", tokens=(900, 100)), HANG])
    model = open_model("m", base_url=server.url, timeout=3)
    for _ in range(2):
        run = evaluate("workflow", model, limit=1, max_tokens_total=5000, grade=False, out=tmp_path)
        assert len(server.bodies) == 2  # the second may have used 3,000 tokens or so
        assert "held for calls that broke off" in run.stopped


class Thinker:
    """A stand-in's script that bills as a provider does, and keeps to the request's limit.

    `length` gives the tokens that the reply to the nth call needs.
    """

    def __init__(self, length, price=(1.25, 10)):
        self.length, self.price, self.calls, self.cut, self.spent = length, price, 0, 0, 0.0
        self.begun, self.ended, self.most_games = 0, [], 0

    def __call__(self, body):
        wanted, self.calls = self.length(self.calls), self.calls + 1
        written = min(wanted, body.get("max_tokens") or wanted)
        self.spent += (300 * self.price[0] + written * self.price[1]) / 1e6
        self.cut += written < wanted
        self.begun += "round 1," in body["messages"][-1]["content"] and written == wanted
        self.most_games = max(self.most_games, self.begun - len(self.ended))
        said = solve(body["messages"][-1]["content"]) if written == wanted else "Let me see"
        return Say(said, truncated=written < wanted, tokens=(300, written))


def think(stand_in, out, script, **options):
    server = stand_in(script, delay=0.02)
    model = open_model("m", base_url=server.url, price=script.price)
    options |= {"variant": "Wordle-v0", "on_game": script.ended.append}
    return evaluate("workflow", model, grade=False, out=out, **options), server


@pytest.mark.parametrize("long", [3000, 30_000, 300_000])
def test_a_cap_holds_when_replies_grow_long_in_mid_run(stand_in, tmp_path, long):
    script = Thinker(lambda call: 40 if call < 150 else long)
    run, _ = think(stand_in, tmp_path, script, split="test-full", max_cost=2)
    (result,) = run.results
    assert script.most_games > 8 and run.stopped.startswith("--max-cost")
    assert script.spent <= 2 and result.cost == pytest.approx(script.spent)
    assert (result.faults, result.forfeited, result.errored) == ({}, 0, 0)


def test_a_reply_that_the_cap_cut_is_asked_again_and_the_game_is_the_same(stand_in, tmp_path):
    free, capped = (Thinker(lambda call: 40 if call < 5 else 20_000) for _ in "ab")
    options = {"limit": 4, "concurrency": 1}
    plain, server = think(stand_in, tmp_path / "free", free, **options)
    assert not any("max_tokens" in body for body in server.bodies)
    run, _ = think(stand_in, tmp_path / "capped", capped, max_cost=50, **options)
    assert (capped.cut, run.stopped, run.results[0].faults) == (1, None, {})
    assert [game.replies for game in run.games()] == [game.replies for game in plain.games()]
    assert run.results[0].cost == pytest.approx(capped.spent) and capped.spent > free.spent


def test_a_game_that_the_cap_cut_off_goes_on_under_a_higher_one(stand_in, tmp_path):
    script = Thinker(lambda call: 40 if call < 2 else 60_000)
    server = stand_in(script)
    model = open_model("m", base_url=server.url, price=script.price)
    options = {"secrets": ["vivid", "crane"], "grade": False, "out": tmp_path}
    (first,) = evaluate("workflow", model, max_cost=0.5, **options).results
    assert (first.unplayed, script.spent <= 0.5) == (2, True)  # nor is the short one played alone
    (second,) = evaluate("workflow", model, max_cost=20, **options).results
    assert (second.won, second.faults, second.cost) == (2, {}, pytest.approx(script.spent))


def test_a_reply_that_the_models_own_limit_cut_is_still_its_fault(stand_in, tmp_path):
    server = stand_in([Say("Let me", truncated=True, tokens=(300, 4096))])
    model = open_model("m", base_url=server.url, price=(1, 1))
    run = evaluate("workflow", model, limit=1, max_steps=3, max_cost=2, grade=False, out=tmp_path)
    assert (len(server.bodies), run.results[0].faults["truncated"]) == (3, 3)


@pytest.mark.parametrize("price", [(0.4, 1.6), (3, 15)])
def test_an_ordinary_capped_run_plays_as_many_games_at_once_as_any(stand_in, tmp_path, price):
    script = Thinker(lambda call: 60 + 37 * call % 200, price)
    run, _ = think(stand_in, tmp_path, script, max_cost=2)
    assert (run.stopped, script.cut, script.most_games) == (None, 0, 16)


def test_a_cap_holds_for_a_router_that_bills_a_model_with_no_list_price(stand_in, tmp_path):
    script = Thinker(lambda call: 40 if call < 60 else 30_000)

    def billed(body):
        before = script.spent
        limit = body.get("max_completion_tokens") or body.get("max_tokens")
        said = script({"max_tokens": limit, "messages": [{"content": ""}]})
        cost = {"cost": script.spent - before}

        def with_cost(events):
            for event in events:
                if isinstance(event, dict) and event.get("usage"):
                    event["usage"] |= cost
            return events

        return Edited(**vars(said), edit=with_cost)

    model = open_model("openrouter:new/unlisted", base_url=stand_in(billed, delay=0.02).url)
    run = evaluate("workflow", model, max_cost=2, grade=False, out=tmp_path)
    assert 1 < script.spent <= 2 and run.results[0].cost == pytest.approx(script.spent)


def test_a_cap_holds_where_the_limit_does_not_cover_reasoning(stand_in, tmp_path):
    script = Thinker(lambda call: 40 if call < 60 else 60_000)
    server = stand_in(lambda body: script({"messages": body["messages"]}), delay=0.02)
    model = open_model("xai:unlisted", base_url=server.url, price=script.price)
    run = evaluate("workflow", model, split="test-full", max_cost=2, grade=False, out=tmp_path)
    assert run.stopped.startswith("--max-cost") and 1 < script.spent <= 2


@pytest.mark.parametrize("name", ["m", "google:m"])
def test_a_cap_does_not_trust_a_limit_in_the_extra_body(stand_in, tmp_path, name):
    server, unheeded = stand_in([Say("ANSWER: crane")]), {"max_output_tokens": 500}
    url = server.url.removesuffix("/v1")
    model = open_model(name, base_url=url, price=(1, 1), extra_body=unheeded)
    evaluate("workflow", model, secrets=["crane"], max_cost=2, grade=False, out=tmp_path)
    (body,) = server.bodies
    assert (body.get("max_tokens") or body["generationConfig"]["maxOutputTokens"]) == 8192


def test_a_cap_holds_for_an_own_model_that_states_its_costs(tmp_path):
    script = Thinker(lambda call: 40 if call < 150 else 30_000)

    class Own:
        async def complete(self, request):
            before = script.spent
            said = script({"max_tokens": request.reply_limit, "messages": [{"content": ""}]})
            usage = Usage(*said.tokens, script.spent - before)
            await asyncio.sleep(0.01)
            return Reply(said.text, truncated=said.truncated, usage=usage)

    run = evaluate("workflow", Own(), max_cost=2, grade=False, out=tmp_path)
    assert run.stopped.startswith("--max-cost") and 1 < script.spent <= 2


def test_an_own_models_free_and_truncated_reply_is_not_asked_for_again(tmp_path):
    model = ScriptedModel([Reply("Let me", truncated=True, usage=Usage(cost=0.0))] * 3)
    run = evaluate("workflow", model, limit=1, max_steps=3, max_cost=2, grade=False, out=tmp_path)
    assert (len(model.requests), run.results[0].faults["truncated"]) == (3, 3)


def test_a_call_that_the_cap_broke_off_is_not_the_models_garble(stand_in, tmp_path):
    said = "max completion tokens reached before generating a valid document"
    garbled = Fail(400, {"error": {"code": "json_validate_failed", "failed_generation": said}})
    server = stand_in(lambda body: garbled if body["max_tokens"] < 9000 else Say("ANSWER: abide"))
    model = open_model("m", base_url=server.url, price=(1, 1))
    run = evaluate("workflow", model, secrets=["abide"], max_cost=50, grade=False, out=tmp_path)
    assert (run.results[0].won, run.results[0].faults, len(server.bodies)) == (1, {}, 2)


def test_a_budget_for_thinking_is_held_back_once_and_not_four_times(stand_in, tmp_path):
    server = stand_in([Say("ANSWER: crane")])
    model = open_model("anthropic:claude-sonnet-4-5", base_url=server.url, reasoning_effort="high")
    run = evaluate("workflow", model, limit=3, max_cost=0.4, grade=False, out=tmp_path)
    assert (run.stopped, run.results[0].played) == (None, 3)


def test_an_answer_that_is_thrown_away_needs_the_caps_leave_to_be_asked_again(stand_in, tmp_path):
    def uncounted(events):
        return [each for each in events if not (isinstance(each, dict) and each.get("usage"))]

    server = stand_in([Edited("word " * 3500, edit=uncounted)])
    model = open_model("m", base_url=server.url, max_tokens=5000)
    run = evaluate("workflow", model, limit=1, max_tokens_total=8000, grade=False, out=tmp_path)
    assert (len(server.bodies), run.results[0].unplayed) == (1, 1)


async def test_a_call_that_reached_no_server_counts_for_nothing():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        with pytest.raises(ModelError) as raised:
            await open_model("m", base_url=url, retries=0).complete(ASK)
    assert raised.value.wasted == ()


def test_calls_that_a_kill_broke_off_count_towards_the_cap(stand_in, tmp_path):
    server = stand_in([HANG])
    command = ["eval", "--model=m", "--base-url", server.url, "--max-tokens=5000", "--no-grade"]
    command += ["--max-tokens-total=16000", "--out", tmp_path / "run"]
    for call in (1, 2):
        process = start(*command, log=tmp_path / "log")
        while len(server.bodies) < call:
            assert process.is_alive()
            time.sleep(0.01)
        process.kill()
        process.join()
    (process := start(*command, log=tmp_path / "log")).join()
    assert (process.exitcode, len(server.bodies)) == (1, 2)


def test_a_free_model_gets_no_limit_from_a_cap_on_cost(stand_in, tmp_path):
    server = stand_in()
    model = open_model("m", base_url=server.url, price=(0, 0))
    evaluate("workflow", model, limit=1, max_cost=1, grade=False, out=tmp_path)
    assert server.bodies and not any("max_tokens" in body for body in server.bodies)


def test_a_dry_run_calls_nothing_writes_nothing_and_shows_the_real_first_prompt(
    sixtries_cli, stand_in, tmp_path
):
    server = stand_in([Say("ANSWER: zzzzz")])
    options = ["--player=workflow", "--player=agent", "--player=random", "--limit=8", "--repeats=2"]
    options += ["--model=openai:gpt-4.1-mini", "--base-url", server.url, "--max-tokens=500"]
    code, out, _ = sixtries_cli("eval", *options, "--dry-run", "--json")
    workflow, agent, baseline = json.loads(out)["estimates"]
    shown = sixtries_cli("eval", *options, "--dry-run")[1]
    assert (code, server.bodies, list(tmp_path.iterdir())) == (0, [], [])
    assert all(words in shown for words in ("You are playing Wordle", "tool click_word", "$0."))
    assert (baseline["games"], baseline["calls"], baseline["long"]["cost"]) == (16, 0, 0)
    assert agent["calls"] == 2 * workflow["calls"] + 16  # click and read, and then end
    assert workflow["long"]["input_tokens"] == workflow["short"]["input_tokens"]
    assert agent["long"]["input_tokens"] > 2 * agent["short"]["input_tokens"]  # it rereads itself
    for each in (workflow, agent):
        used = each["long"]
        assert used["output_tokens"] == 500 * each["calls"] < 500 * each["most_calls"]
        listed = (0.4 * used["input_tokens"] + 1.6 * used["output_tokens"]) / 1e6
        assert each["short"]["cost"] < used["cost"] == pytest.approx(listed)

    sixtries_cli("eval", *options, "--max-steps=1", "--no-grade", "--concurrency=1", "--out=run")
    sent = [game.prompts()[0] for game in load_run("run").games() if game.model][:2]
    assert [[message.text for message in prompt] for prompt in sent] == [
        [message["text"] for message in each["first_request"]["messages"]]
        for each in (workflow, agent)
    ]


def test_the_estimate_of_tokens_is_near_a_real_tokenizers(sixtries_cli, smollm2):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(smollm2, local_files_only=True)
    options = ["--player=workflow", "--player=agent-json", f"--model=hf:{smollm2}", "--dry-run"]
    for each in json.loads(sixtries_cli("eval", *options, "--json")[1])["estimates"]:
        said = [Message(one["role"], one["text"]) for one in each["first_request"]["messages"]]
        chat = [{"role": message.role, "content": message.text} for message in said]
        counted = len(tokenizer.apply_chat_template(chat)["input_ids"])
        assert size_of(Request(tuple(said))) / BYTES_A_TOKEN == pytest.approx(counted, rel=0.2)
