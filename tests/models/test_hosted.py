import asyncio
import json
from urllib.parse import parse_qs

import pytest

import sixtries
from sixtries import (
    ContextOverflowError,
    FatalModelError,
    InputError,
    Message,
    ModelError,
    Request,
    evaluate,
    open_model,
)
from sixtries.models import retries
from sixtries.models.protocol import ToolSpec
from tests.support.real_models import free_port
from tests.support.stand_in import DROP, HANG, SIGNATURE, Fail, Say, chat_completion, gemini_content

OPENAI, CLAUDE, GEMINI = "openai:gpt-5.4", "anthropic:claude-sonnet-4-6", "google:gemini-2.5-flash"
WIRES = {
    OPENAI: "/v1/responses",
    CLAUDE: "/v1/messages",
    GEMINI: "/v1beta/models/gemini-2.5-flash:streamGenerateContent",
    "openrouter:openai/gpt-4.1-mini": "/v1/chat/completions",
    "ollama:qwen3:8b": "/v1/chat/completions",
    "qwen3:8b": "/v1/chat/completions",
}
MAIN = [OPENAI, CLAUDE, GEMINI, "local"]
HELLO = Request((Message("system", "The rules."), Message("user", "Your move.")))
WORD = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
TOOLS = (ToolSpec("guess_word", "Play one guess.", WORD),)


def error(message, **fields):
    return {"error": {"message": message, **fields}}


async def ask(server, name="local", request=HELLO, **settings):
    base_url = server.url.removesuffix("/v1") if name == GEMINI else server.url
    async with open_model(name, base_url=base_url, **settings) as model:
        return await model.complete(request)


@pytest.mark.parametrize(("name", "path"), WIRES.items())
async def test_each_provider_is_spoken_to_in_its_own_format(stand_in, name, path):
    server = stand_in([Say("ANSWER: crane", thinking="Vowels first.")])
    reply = await ask(server, name)
    assert (reply.text, reply.reasoning) == ("ANSWER: crane", "Vowels first.")
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (100, 20)
    assert server.paths[0].partition("?")[0] == path
    sent = json.dumps(server.bodies[0])
    assert "The rules." in sent and "Your move." in sent and "temperature" not in sent


@pytest.mark.parametrize("name", [OPENAI, CLAUDE, GEMINI])
@pytest.mark.parametrize("calls", [[], [("guess_word", '{"word": "crane"}')]])
async def test_signed_thinking_goes_back_whole_also_after_storage(stand_in, name, calls):
    server = stand_in([Say("I guess.", thinking="Hm.", calls=calls)])
    reply = await ask(server, name, Request(HELLO.messages, TOOLS), reasoning_effort="low")
    state = json.loads(json.dumps(reply.state))
    stored = Message("assistant", reply.text, reply.calls, state=state)
    result = Message("tool", "aapap", reply.calls) if calls else Message("user", "aapap")
    await ask(server, name, Request((*HELLO.messages, stored, result), TOOLS))
    assert SIGNATURE in json.dumps(server.bodies[1])


@pytest.mark.parametrize("name", MAIN)
async def test_several_calls_come_in_order_and_each_result_goes_back(stand_in, name):
    calls = [("guess_word", '{"word": "crane"}'), ("guess_word", '{"word": "slate"}')]
    server = stand_in([Say(None, calls=calls)])
    reply = await ask(server, name, Request(HELLO.messages, TOOLS))
    assert [(call.name, call.arguments) for call in reply.calls] == calls
    results = [Message("tool", f"result-{i}", (call,)) for i, call in enumerate(reply.calls)]
    await ask(server, name, Request((*HELLO.messages, reply.as_message(), *results), TOOLS))
    sent = json.dumps(server.bodies[1])
    assert sent.index("result-0") < sent.index("result-1")
    assert sent.count("call_0") == sent.count("call_1") == 2


@pytest.mark.parametrize("name", MAIN)
async def test_no_content_at_the_token_limit_is_an_empty_truncated_reply(stand_in, name):
    server = stand_in([Say(None, truncated=True)])
    reply = await ask(server, name, max_tokens=2048)
    assert (reply.text, reply.truncated, len(server.bodies)) == ("", True, 1)
    assert "2048" in json.dumps(server.bodies[0])


@pytest.mark.parametrize(
    "text", ["<think>ANSWER: wrong</think>Right", "ANSWER: wrong</think>Right"]
)
async def test_thinking_in_the_content_is_reasoning(stand_in, text):
    reply = await ask(stand_in([Say(text)]))
    assert (reply.text, reply.reasoning) == ("Right", "ANSWER: wrong")


@pytest.mark.parametrize("name", ["ollama:qwen3", "local"])
async def test_local_servers_get_the_token_limit_that_ollama_reads(stand_in, name):
    server = stand_in()
    reply = await ask(server, name, max_tokens=7, temperature=0.5)
    assert (server.bodies[0]["max_tokens"], server.bodies[0]["temperature"]) == (7, 0.5)
    assert reply.dropped == ()


@pytest.mark.filterwarnings("error:Sampling parameters")
@pytest.mark.parametrize(
    ("name", "dropped"), [(OPENAI, "temperature"), ("openai:gpt-4.1-mini", "reasoning_effort")]
)
async def test_a_setting_that_the_model_does_not_take_is_recorded(stand_in, name, dropped):
    reply = await ask(stand_in(), name, temperature=0.5, reasoning_effort="high")
    assert reply.dropped == (dropped,)


@pytest.mark.parametrize("name", MAIN)
async def test_reasoning_effort_reaches_every_provider(stand_in, name):
    server = stand_in()
    budget = ("reasoning_effort low (sent as 2,048 tokens)",)
    assert (await ask(server, name, reasoning_effort="low")).dropped == budget * (name == GEMINI)
    await ask(server, name, reasoning_effort="high")
    assert server.bodies[0] != server.bodies[1]


@pytest.mark.parametrize(
    ("name", "effort", "sent"),
    [
        ("anthropic:claude-haiku-4-5", "high", "1,024 tokens"),
        ("google:gemini-3-pro-preview", "medium", "low"),
        ("openrouter:a/b", "minimal", "low"),
        ("ollama:q", "max", "xhigh"),
    ],
)
async def test_an_effort_that_goes_out_as_another_is_recorded(stand_in, name, effort, sent):
    reply = await ask(stand_in(), name, reasoning_effort=effort, max_tokens=4000)
    assert reply.dropped == (f"reasoning_effort {effort} (sent as {sent})",)


def ending_in(name, reason, text):
    if name == GEMINI:
        body = gemini_content(Say(text), "m")
        body["candidates"][0]["finishReason"] = reason
    else:
        body = chat_completion(Say(text), "a/b")
        body["choices"][0]["finish_reason"] = reason
    return Fail(200, body)


@pytest.mark.parametrize("name", ["local", "openrouter:a/b"])
async def test_a_reply_that_the_provider_broke_off_is_asked_for_again(stand_in, name):
    server = stand_in([ending_in(name, "error", "Let me think about wh"), Say("fine")])
    assert (await ask(server, name)).text == "fine"


@pytest.mark.parametrize(("name", "reason"), [(GEMINI, "SAFETY"), ("local", "content_filter")])
async def test_a_providers_filter_is_not_scored_as_the_models_reply(stand_in, name, reason):
    server = stand_in([ending_in(name, reason, None)])
    with pytest.raises(ModelError, match=f"filter stopped the reply \\({reason}"):
        await ask(server, name)
    assert len(server.bodies) == 1


def test_a_malformed_call_is_the_models_fault_on_gemini_too(stand_in, tmp_path):
    garbled = ending_in(GEMINI, "MALFORMED_FUNCTION_CALL", None)
    server = stand_in([garbled, Say(None, calls=[("guess_word", '{"word": "crane"}')])])
    model = open_model(GEMINI, base_url=server.url.removesuffix("/v1"))
    (result,) = evaluate("tools", model, secrets=["crane"], grade=False, out=tmp_path).results
    assert (result.won, result.legal_rate, result.faults) == (1, 0.5, {"no_action": 1})


async def test_a_limit_on_tokens_a_minute_is_no_overflow(stand_in):
    busy = Fail(429, error("This exceeds the maximum number of tokens for a minute"))
    assert (await ask(stand_in([busy, Say("fine")]))).text == "fine"


@pytest.mark.parametrize("name", MAIN)
async def test_a_query_in_the_base_url_comes_after_the_path(stand_in, name):
    server = stand_in()
    base = server.url.removesuffix("/v1") if name == GEMINI else server.url
    async with open_model(name, base_url=f"{base}?team=a%20b") as model:
        await model.complete(HELLO)
    path, _, query = server.paths[0].partition("?")
    assert path == WIRES.get(name, "/v1/chat/completions") and parse_qs(query)["team"] == ["a b"]


async def test_settings_that_the_server_refuses_are_dropped_or_renamed(stand_in):
    def picky(body):
        if "temperature" in body:
            return Fail(400, error("Unsupported value: 'temperature' does not support 0.5"))
        if "max_tokens" in body:
            return Fail(400, error("'max_tokens' is not supported. Use 'max_completion_tokens'."))
        return Say()

    server = stand_in(picky)
    reply = await ask(server, temperature=0.5, max_tokens=9, retries=0)
    assert (reply.dropped, server.bodies[-1]["max_completion_tokens"]) == (("temperature",), 9)


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize(
    "failure",
    [
        *(Fail(status) for status in (408, 429, 500, 503, 529)),
        DROP,
        Fail(200, error("upstream is busy")),
        Fail(200, "<html>Bad gateway</html>"),
    ],
    ids=str,
)
async def test_a_passing_failure_is_retried_by_one_loop_alone(stand_in, name, failure):
    server = stand_in([failure, failure, Say("fine")])
    assert (await ask(server, name)).text == "fine"
    assert len(server.bodies) == 3
    server = stand_in([failure])
    with pytest.raises(ModelError) as raised:
        await ask(server, name, retries=1)
    assert len(server.bodies) == 2 and not isinstance(raised.value, FatalModelError)


async def test_a_call_that_hangs_times_out_and_is_retried(stand_in):
    assert (await ask(stand_in([HANG, Say("fine")]), timeout=1)).text == "fine"
    with pytest.raises(ModelError, match=r"no reply in 0\.2 s"):
        await ask(stand_in([HANG]), timeout=0.2, retries=0)


async def test_retry_after_is_obeyed(stand_in):
    server = stand_in([Fail(429, headers={"Retry-After": "3600"})])
    with pytest.raises(ModelError, match="asked to wait 3600 s"):
        await ask(server)
    assert len(server.bodies) == 1


async def test_waits_grow_with_jitter_on_top_of_retry_after(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    async def attempt():
        raise retries.TransientError("busy", retry_after=7)

    monkeypatch.setattr(retries.asyncio, "sleep", sleep)
    with pytest.raises(ModelError):
        await retries.with_retries(attempt, 8)
    longest = [0.5, 1, 2, 4, 8, 16, 30, 30]
    assert all(7 + most / 2 <= wait <= 7 + most for wait, most in zip(waits, longest, strict=True))
    assert waits[-1] != waits[-2]


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize(
    "failure",
    [
        Fail(429, error("Provider says no", code="insufficient_quota", type="insufficient_quota")),
        Fail(429, error("Provider says no: you have reached your spend limit")),
        Fail(400, error("Provider says no: API key not valid")),
        Fail(400, error("Provider says no: x is not a valid model ID")),
        *(Fail(status, error("Provider says no")) for status in (401, 402, 403, 404)),
    ],
    ids=str,
)
async def test_a_final_failure_is_not_retried_and_keeps_the_message(stand_in, name, failure):
    server = stand_in([failure])
    with pytest.raises(FatalModelError, match="Provider says no"):
        await ask(server, name)
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("name", "body"),
    [
        (OPENAI, error("Your input exceeds the window", code="context_length_exceeded")),
        (CLAUDE, error("prompt is too long: 210000 tokens > 200000", type="invalid_request_error")),
        (GEMINI, error("The input token count (9) exceeds the maximum number of tokens allowed")),
        ("local", error("request exceeds the available context size")),
    ],
)
async def test_an_overlong_prompt_is_an_overflow_and_not_an_error(stand_in, name, body):
    server = stand_in([Fail(400, body)])
    with pytest.raises(ContextOverflowError):
        await ask(server, name)
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("name", "settings", "cost"),
    [
        ("openai:gpt-4.1-mini", {}, 100 * 0.4e-6 + 20 * 1.6e-6),
        ("openai:not-yet-released", {}, None),
        ("gpt-4.1-mini", {}, None),
        ("local", {"price": (2, 10)}, 400e-6),
    ],
)
async def test_cost_is_the_list_price_or_the_given_one_or_unknown(stand_in, name, settings, cost):
    assert (await ask(stand_in(), name, **settings)).usage.cost == pytest.approx(cost)


@pytest.mark.parametrize(
    ("name", "sent"), [(OPENAI, 500), (CLAUDE, 250), (GEMINI, 80), ("local", 600)]
)
async def test_choices_go_as_an_enum_and_a_cut_is_recorded(stand_in, name, sent):
    server, words = stand_in([Say('{"guess": "choice0"}')]), tuple(f"choice{i}" for i in range(600))
    reply = await ask(server, name, Request(HELLO.messages, choices=words))
    body = json.dumps(server.bodies[0])
    assert '"enum"' in body and sum(f'"{word}"' in body for word in words) == sent
    assert reply.dropped == ((f"choices beyond {sent}",) if sent < 600 else ())


async def test_a_server_that_ignores_the_choices_is_found_out(stand_in):
    server = stand_in([Say('{"guess": "xylyl"}')])
    reply = await ask(server, request=Request(HELLO.messages, choices=("crane",)))
    assert reply.dropped == ("choices (the server did not hold the decoding)",)


@pytest.mark.parametrize(
    ("name", "obeyed"),
    [(OPENAI, True), (CLAUDE, True), (GEMINI, False), ("openai:o3", False), ("ollama:q", True)],
)
async def test_thinking_is_turned_off_or_that_is_recorded_as_dropped(stand_in, name, obeyed):
    server = stand_in()
    reply = await ask(server, name, reasoning_effort="none")
    assert reply.dropped == (() if obeyed else ("reasoning_effort",))
    assert name != "ollama:q" or server.bodies[0]["reasoning_effort"] == "none"


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_model_outlives_its_event_loop(stand_in):
    model = open_model("local", base_url=stand_in().url, retries=0)
    assert asyncio.run(model.complete(HELLO)) == asyncio.run(model.complete(HELLO))


async def test_more_than_100_calls_can_be_in_flight(stand_in):
    async def hold_until_all_arrived(server):
        while server.most_in_flight < 150:
            await asyncio.sleep(0.01)

    server = stand_in([HANG])
    async with open_model(GEMINI, base_url=server.url.removesuffix("/v1")) as model:
        calls = asyncio.gather(*(model.complete(HELLO) for _ in range(150)))
        await asyncio.wait_for(hold_until_all_arrived(server), 60)
        calls.cancel()
        with pytest.raises(asyncio.CancelledError):
            await calls


async def test_a_key_goes_to_its_own_provider_alone_and_into_no_message(stand_in, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up-for-this-test")
    server = stand_in([Say(), Fail(401, error("Incorrect key: sk-made-up-for-this-test"))])
    await ask(server, "local")
    with pytest.raises(FatalModelError, match=r"Incorrect key: \*\*\*"):
        await ask(server, OPENAI)
    assert ["sk-made-up" in each["Authorization"] for each in server.headers] == [False, True]


async def test_an_unreachable_server_is_named_without_its_credentials():
    port = free_port()
    model = open_model("local", base_url=f"http://me:hunter22@127.0.0.1:{port}/v1?key=hunter22")
    with pytest.raises(InputError, match=f"cannot reach http://127.0.0.1:{port}/v1: start"):
        await model.__aenter__()


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize("thinking", ["", "Hm \ud800."])
def test_half_a_surrogate_pair_is_a_bad_guess_and_no_failure_of_the_provider(
    stand_in, tmp_path, name, thinking
):
    word = "cr\ud800ne"
    action = {"guess": word, "action": {"tool": "guess_word", "args": {"word": word}}}
    call = ("guess_word", json.dumps({"word": word}))
    server = stand_in(
        lambda body: Say(json.dumps(action), thinking, calls=[call] * bool(body.get("tools")))
    )
    base_url = server.url.removesuffix("/v1") if name == GEMINI else server.url
    model = open_model(name, base_url=base_url, max_tokens=4000)
    players = ["tools", "tools,calling=prompt,memory=last,context=json", "workflow,assist=choices"]
    options = {"limit": 1, "max_rejections": 2, "max_tokens_total": 10**6, "grade": False}
    run = evaluate(players, model, out=tmp_path, **options)
    assert [game.error for game in run.games()] == [None] * 3
    assert [result.faults for result in run.results] == [{"not_a_word": 2}] * 3


def test_a_router_keeps_its_branches_when_the_choices_are_thinned(stand_in, tmp_path):
    server = stand_in([Say('{"guess": "GIVE UP"}')])
    model = sixtries.open_model("openrouter:a/b", base_url=server.url)
    run = sixtries.evaluate("router,assist=choices", model, limit=1, out=tmp_path, grade=False)
    offered = server.bodies[0]["response_format"]["json_schema"]["schema"]["properties"]["guess"]
    first, *words, last = offered["enum"]
    assert (first, len(words), last) == ("SHOW CLUES", 78, "GIVE UP")
    assert next(run.games()).ending == "gave_up"
