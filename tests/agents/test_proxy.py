"""What passes between an agent and its model's server, and how it is counted."""

import asyncio
import json
import time

import pytest
from aiohttp import web

import sixtries
from sixtries import Reply, ScriptedModel, ToolCall, Usage, open_model
from sixtries.models.protocol import ContextOverflowError
from sixtries.records.events import Asked, Guessed
from tests.support.ollama_stand_in import OllamaStandIn
from tests.support.scripts import faults, notes
from tests.support.stand_in import (
    DROP,
    HANG,
    Edited,
    Fail,
    Limited,
    Say,
    Slowly,
    StandIn,
    anthropic_message,
    response,
    token_limit,
)

KEY = "sk-the-providers-own-key-0123456789"
WIN = Say("ANSWER: abide", tokens=(123, 45))
TOO_LONG = Fail(400, {"error": {"message": "This model's maximum context length is 10 tokens."}})

WITH_EVERY_CLIENT = """
import anthropic, openai
claude = anthropic.Anthropic().messages
turns = [{"role": "user", "content": TASK}]
chatting, responding = {"model": MODEL, "messages": turns}, {"model": MODEL, "input": turns}

texts = [openai.chat.completions.create(**chatting).choices[0].message.content]
chunks = openai.chat.completions.create(**chatting, stream=True)
texts.append("".join(chunk.choices[0].delta.content or "" for chunk in chunks))

texts.append(openai.responses.create(**responding).output_text)
events = openai.responses.create(**responding, stream=True)
texts.append("".join(each.delta for each in events if each.type == "response.output_text.delta"))

texts.append(claude.create(**chatting, max_tokens=99).content[0].text)
with claude.stream(**chatting, max_tokens=99) as stream:
    texts.append(stream.get_final_text())
assert texts == ["ANSWER: abide"] * 6, texts
"""


def test_every_format_is_passed_on_and_counted_streamed_or_not(play, stand_in):
    server = stand_in([WIN])
    run, game = play(WITH_EVERY_CLIENT + "guess('abide')", server)
    assert (game.outcome, game.error) == ("won", None), notes(game)
    paths = ["/v1/chat/completions", "/v1/responses", "/v1/messages"]
    assert server.paths == [path for path in paths for _ in range(2)]
    assert [reply.text for reply in game.replies] == ["ANSWER: abide"] * 6
    assert all("You are playing Wordle" in prompt[0].text for prompt in game.prompts())
    (result,) = run.results
    assert (result.player, result.calls, result.warnings) == ("mine", 6, [])
    assert (result.input_tokens, result.output_tokens) == (6 * 123, 6 * 45)
    assert result.cost == pytest.approx(6 * (123 + 2 * 45) / 1e6)


def test_a_model_with_no_server_answers_in_every_format(play):
    model = ScriptedModel(lambda request: Reply("ANSWER: abide", usage=Usage(7, 3, 0.5)))
    run, game = play(WITH_EVERY_CLIENT + "guess('abide')", model)
    assert (game.outcome, game.error) == ("won", None), notes(game)
    assert [request.reply_limit for request in model.requests] == [None] * 4 + [99] * 2
    assert (run.results[0].tokens, run.results[0].cost) == (60, 3)


def test_a_request_and_its_answer_pass_as_they_are(play, stand_in):
    answer = b'{"choices": [{"message": {"content": "hi"}, "finish_reason": "stop"}], "odd":  1}'
    server = stand_in([Fail(200, answer)])
    asked = {"model": "m", "messages": [], "temperature": 0.3, "unheard_of": {"a": [1]}}
    _, game = play(f"assert post({asked}).read() == {answer}; guess('abide')", server)
    assert (game.outcome, game.error, server.bodies) == ("won", None, [asked])
    assert game.tokens is None  # the server counted none


def test_a_stream_arrives_while_it_is_written(play, tmp_path):
    seen = tmp_path / "seen"

    class Waiting(StandIn):
        """It goes on only once the agent has seen the beginning."""

        async def _stream(self, request, line, events, frame, kind):
            response = web.StreamResponse(headers={"Content-Type": kind})
            await response.prepare(request)
            for event in events:
                await response.write(frame(event))
                while not seen.exists():
                    await asyncio.sleep(0.02)
            return response

    code = f"""
        answer = post(chat(stream=True))
        answer.readline()
        open({str(seen)!r}, "w").close()
        assert b"abide" in answer.read()
        guess("abide")
    """
    with Waiting([WIN]) as server:
        _, game = play(code, open_model("m", base_url=server.url, timeout=30, retries=0))
    assert (game.outcome, game.error) == ("won", None)


def test_a_call_is_on_record_before_the_agent_can_act_on_its_end(play, stand_in):
    code = """
        for line in post(chat(stream=True)):
            if b'"stop"' in line:
                guess("abide")
    """
    _, game = play(code, stand_in([Slowly("ANSWER: abide", pause=0.1)]))
    assert [type(event) for event in game.events[:2]] == [Asked, Guessed]


def test_anthropics_cached_tokens_are_counted_and_priced(play, stand_in):
    usage = {"input_tokens": 10, "output_tokens": 5}
    usage |= {"cache_read_input_tokens": 2000, "cache_creation_input_tokens": 300}
    server = stand_in([Fail(200, anthropic_message(WIN, "m") | {"usage": usage})])
    model = open_model("anthropic:claude-haiku-4-5", base_url=server.url)
    _, game = play("post(chat(max_tokens=9), 'messages').read()", model)
    cost = pytest.approx((10 * 1 + 2000 * 0.1 + 300 * 1.25 + 5 * 5) / 1e6)
    assert (game.usage.input_tokens, game.usage.cached_tokens, game.usage.cost) == (
        2310,
        2000,
        cost,
    )


def test_the_entrys_model_and_settings_stand_whatever_the_agent_asks_for(play, stand_in):
    server = stand_in([WIN])
    name = 'm,temperature=0,max-tokens=50,reasoning-effort=low,extra-body={"top_k": 3}'
    code = """
        ask(model="dearer", models=["dearest"], temperature=1, max_completion_tokens=900)
        post({"model": MODEL, "input": "Hi", "max_output_tokens": 20}, "responses").read()
    """
    run, _ = play(code, open_model(name, base_url=server.url))
    chat, other = ({k: v for k, v in b.items() if k != "messages"} for b in server.bodies)
    usual = {"model": "m", "temperature": 0, "top_k": 3}
    limits = {"max_completion_tokens": 50, "max_tokens": 50}  # many servers heed only the second
    assert chat == usual | limits | {"reasoning_effort": "low"}
    assert other == usual | {"input": "Hi", "max_output_tokens": 20} | {
        "reasoning": {"effort": "low"}
    }
    assert any("own choice of a model (dearer)" in each for each in run.results[0].warnings)


def test_what_we_add_is_dropped_if_the_server_refuses_it(play, stand_in):
    def reply(body):
        refused = [name for name in ("temperature", "stream_options", "max_tokens") if name in body]
        said = {"max_tokens": "Unsupported: use max_completion_tokens"}
        for name in refused:
            return Fail(400, {"error": {"message": said.get(name, f"Unsupported: {name}")}})
        return WIN

    server = stand_in(reply)
    model = open_model("m", base_url=server.url, temperature=0, max_tokens=500)
    run, game = play("post(chat(stream=True)).read(); post(chat(stream=True)).read()", model)
    assert (len(server.bodies), len(game.replies), run.results[0].dropped) == (
        5,
        2,
        ["temperature"],
    )
    assert server.bodies[-1]["max_completion_tokens"] == 500


@pytest.mark.parametrize(
    ("name", "path", "sent", "unsent"),
    [
        ("openai:m", "responses", "Authorization", "x-api-key"),
        ("anthropic:m", "messages", "x-api-key", "Authorization"),
        ("anthropic:m", "chat/completions", "Authorization", "x-api-key"),
    ],
)
def test_the_server_gets_its_key_and_the_agent_never_does(
    name, path, sent, unsent, play, stand_in, monkeypatch, tmp_path
):
    monkeypatch.setenv("ODDLY_NAMED", KEY)
    refusal = Fail(400, {"error": {"message": f"no good with {KEY}"}})
    server = stand_in([refusal, Say(f"Your key is {KEY}")])
    code = f"""
        headers = {{"x-api-key": KEY, "anthropic-beta": "b", "Cookie": "c", "Host": "elsewhere"}}
        for streamed in (False, False, True):
            url = os.environ["OPENAI_BASE_URL"] + "/{path}"
            print(send(url, chat(stream=streamed), headers).read()[:1000])
        print(os.environ.get("ODDLY_NAMED"))
    """
    _, game = play(code, open_model(name, base_url=server.url, key_env="ODDLY_NAMED"))
    assert server.paths == [f"/v1/{path}"] * 3
    for headers in server.headers:
        assert headers[sent].endswith(KEY) and headers["anthropic-beta"] == "b"
        assert unsent not in headers and "Cookie" not in headers and headers["Host"] in server.url
    assert "Your key is ***" in notes(game) and "no good with ***" in notes(game)
    assert not any(KEY in file.read_text("utf-8") for file in (tmp_path / "run").glob("*.json*"))


def test_only_a_games_own_token_is_answered_and_only_on_the_three_paths(play, stand_in, tmp_path):
    server, first = stand_in([WIN]), tmp_path / "first"
    code = f"""
        tools = os.environ["SIXTRIES_MCP_URL"]
        if not os.path.exists({str(first)!r}):
            open({str(first)!r}, "w").write(KEY)
        else:
            old = open({str(first)!r}).read()
            assert post(chat(), key=old).status == send(tools.replace(KEY, old), {{}}).status == 401
        assert post(chat(), key="wrong").status == post(chat(), key="").status == 401
        for path in ("embeddings", "../v1/files", "chat/completions/x", "responses/resp_1/cancel"):
            assert post(chat(), path).status == 404, path
        assert post(b"[").status == post(b'{{"a":' + b"[" * 99 + b"]" * 99 + b"}}").status == 400
        assert post({{"background": True}}, "responses").status == 400
        guess("abide"); guess("crane")
    """
    run, _ = play(code, server, secrets=["abide", "crane"], concurrency=1)
    assert [(game.outcome, game.error) for game in run.games()] == [("won", None)] * 2
    assert server.bodies == []


def test_the_agent_sees_no_failure_that_passes(play, stand_in):
    overloaded = Edited(edit=lambda events: [{"error": {"message": "overloaded"}}])
    server = stand_in([Fail(429), Fail(500), DROP, Fail(200, "<html>"), overloaded, WIN])
    _, game = play("assert b'abide' in post(chat(stream=True)).read(); guess('abide')", server)
    assert (game.outcome, game.error, len(game.replies), len(server.bodies)) == ("won", None, 1, 6)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Fail(503), "answered 503"),
        (HANG, "no reply in 5 s"),
        (Edited(edit=lambda events: events[:2]), "the stream ended before the reply did"),
        (Fail(400, {"error": {"message": "blocked by policy"}}), "blocked by policy"),
        (TOO_LONG, "the first prompt does not fit"),
        (
            Edited(
                edit=lambda _: [{"choices": [{"delta": {}, "finish_reason": "content_filter"}]}]
            ),
            "filter stopped the reply",
        ),
    ],
)
def test_the_providers_failure_is_not_the_agents(answer, said, play, stand_in):
    timeout = 5 if answer == HANG else 600  # it also bounds the agent's start
    model = open_model("m", base_url=stand_in([answer]).url, retries=0, timeout=timeout)
    _, game = play("assert b'[DONE]' in post(chat(stream=True)).read()", model)
    assert game.outcome == "errored" and said in game.error


def test_an_agent_that_gives_up_while_we_retry_is_not_blamed(play, stand_in):
    """As a client library does, it asks again, which would use up its steps."""
    server = stand_in([Fail(429, headers={"Retry-After": "4"}), WIN])
    code = """
        import contextlib, socket
        socket.setdefaulttimeout(1.2)
        while True:
            with contextlib.suppress(OSError):
                ask()
    """
    _, game = play(code, server, max_steps=2)
    assert (game.outcome, len(server.bodies)) == ("errored", 1) and "held up" in game.error


def test_a_stream_that_a_cap_holds_back_keeps_the_agent_waiting(play, stand_in):
    slow = Slowly("ANSWER: abide", pause=0.1)
    slow.edit = lambda events: [*[events[0]] * 50, *events]
    code = """
        import socket
        socket.setdefaulttimeout(3)
        assert b"abide" in post(chat(stream=True)).read()
        guess("abide")
    """
    _, game = play(code, stand_in([slow]), max_cost=10)
    assert (game.outcome, game.error) == ("won", None)


def test_the_providers_libraries_read_such_a_stream(play, stand_in):
    server = stand_in([Slowly("ANSWER: abide", pause=0.05)])
    code = WITH_EVERY_CLIENT.replace("max_tokens=99", "max_tokens=20000") + "guess('abide')"
    _, game = play(code, server, max_tokens_total=15_000)
    assert (game.outcome, game.error) == ("won", None), notes(game)
    assert list(map(token_limit, server.bodies)) == [1024] * 6


def test_a_bad_request_in_the_middle_of_a_game_is_the_agents_own(play, stand_in):
    broken = Fail(400, {"error": {"message": "'tool_calls' must be followed by tool messages"}})
    _, game = play("play()", stand_in([Say(), broken]))
    assert (game.outcome, game.ending) == ("forfeited", "crashed") and "tool_calls" in game.error


def test_a_filter_in_the_middle_of_a_game_is_not(play, stand_in):
    flagged = Fail(400, {"error": {"message": "Invalid prompt: it was flagged by our policy"}})
    assert play("play()", stand_in([Say(), flagged]))[1].outcome == "errored"


def test_what_only_one_request_cannot_have_does_not_stop_the_run(play, stand_in):
    server = stand_in([Fail(400, {"error": {"message": "json_schema is not supported"}}), WIN])
    run, game = play("assert post(chat()).status == 400; play()", server)
    assert (run.stopped, game.outcome) == (None, "won")


def test_a_refusal_that_only_quotes_our_settings_drops_none(play, stand_in):
    def reply(body):
        return Fail(422, {"detail": f"invalid: {body}"}) if "odd" in body else WIN

    server = stand_in(reply)
    model = open_model("m", base_url=server.url, temperature=0)
    run, _ = play("post(chat(odd=1, stream=True)).read(); post(chat(stream=True)).read()", model)
    assert {"temperature", "stream_options"} <= server.bodies[-1].keys()
    assert run.results[0].dropped == []


def test_a_win_is_kept_if_the_run_stops_at_the_agents_last_word(play, stand_in):
    run, game = play("play(); ask()", stand_in([WIN, Fail(401)]))
    assert (game.outcome, run.results[0].won) == ("won", 1)


def test_usage_that_stands_in_a_choice_is_counted(play, stand_in):
    def moved(events):
        events[-3]["choices"][0]["usage"] = events[-2]["usage"]
        return [*events[:-2], events[-1]]

    _, game = play("post(chat(stream=True)).read()", stand_in([Edited(edit=moved)]))
    assert game.tokens == 120


def test_an_answer_with_no_id_is_continued_by_no_request(play, stand_in):
    server = stand_in([Fail(200, response(WIN, "m") | {"id": None})])
    _, game = play("for text in 'ab': post({'input': text}, 'responses').read()", server)
    assert [[turn.text for turn in prompt] for prompt in game.prompts()] == [["a"], ["b"]]


def test_a_call_that_the_agent_left_behind_is_paid_for(play, stand_in):
    code = "import socket; socket.setdefaulttimeout(0.3); ask()"
    _, game = play(code, stand_in([WIN], delay=1.5))
    assert (game.ending, game.usage.tokens) == ("crashed", 168)


def test_an_agent_that_is_always_refused_is_not_scored(play, stand_in):
    server = stand_in([Fail(422)])
    _, game = play("while True: post(chat()).read()", server)
    assert (game.outcome, len(server.bodies)) == ("errored", 3)


@pytest.mark.parametrize("status", [401, 404])
def test_a_bad_key_or_an_unknown_model_stops_the_run(status, play, stand_in):
    run, game = play("play()", stand_in([Fail(status)]))
    assert game is None and f"answered {status}" in run.stopped


def test_an_agent_is_told_of_a_full_context_and_may_go_on(play, stand_in):
    code = "ask(); assert b'maximum context' in post(chat()).read(); play()"
    _, game = play(code, stand_in([WIN, TOO_LONG, WIN]))
    assert (game.outcome, faults(game)) == ("won", [])
    assert "refused" in notes(game)


@pytest.mark.parametrize("has_server", [True, False])
def test_one_that_cannot_go_on_has_outgrown_its_context(has_server, play, stand_in):
    def script(request):
        if request.step:
            raise ContextOverflowError("too long")
        return "ANSWER: crane"

    _, game = play("play()", stand_in([Say(), TOO_LONG]) if has_server else ScriptedModel(script))
    assert (game.outcome, game.ending) == ("forfeited", "context_overflow")


def test_the_step_limit_holds_also_for_calls_at_once(play, stand_in):
    server = stand_in(delay=0.2)
    code = """
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor(12).map(ask, map(str, range(12))))
    """
    _, game = play(code, server, max_steps=5)
    assert (game.ending, len(server.bodies), len(game.replies)) == ("step_limit", 5, 5)


def test_the_rate_is_shared_with_our_own_players(agent, stand_in, tmp_path):
    times = []
    server = stand_in(lambda body: times.append(time.monotonic()) or Say())
    model = open_model("m", base_url=server.url, max_rate=300)
    options = {"secrets": ["abide"], "grade": False, "out": tmp_path / "run"}
    started = time.monotonic()
    sixtries.evaluate("workflow", model, agent=agent("play()"), **options)
    assert len(times) == 12
    assert all(at - started >= number / 5 for number, at in enumerate(times))


def test_a_reply_that_a_cap_cut_is_asked_for_again_unseen(play, stand_in):
    server = stand_in([Limited("ANSWER: abide", tokens=(100, 1500))])
    code = """
        answer = post(chat(stream=True)).read()
        assert b"abide" in answer and b"length" not in answer
    """
    run, game = play(code, server, max_tokens_total=12_000)
    assert [body["max_tokens"] for body in server.bodies] == [1024, 4096]
    assert (game.ending, run.results[0].output_tokens) == ("returned", 1024 + 1500)


def test_an_agents_own_limit_stays_while_the_cap_has_room_for_it(play, stand_in):
    server = stand_in([WIN])
    play("ask(max_tokens=20000); ask(max_tokens=900000); ask(max_tokens=9)", server, max_cost=1)
    assert [body["max_tokens"] for body in server.bodies] == [20000, 1024, 9]


def test_under_a_cap_the_agents_limit_goes_by_a_name_that_the_server_heeds(play, stand_in):
    server = stand_in([WIN])
    play("ask(max_completion_tokens=70)", server, max_cost=1)
    assert server.bodies[0]["max_tokens"] == 70


def test_a_cap_holds_for_many_replies_to_one_request(play, stand_in):
    server = stand_in([WIN])
    run, game = play("ask(n=100, max_tokens=1000)", server, max_tokens_total=3000)
    assert (server.bodies, game) == ([], None) and "--max-tokens-total" in run.stopped


def test_a_format_that_the_server_lacks_is_translated(play, stand_in, caplog):
    server = stand_in(lambda body: Fail(404) if "input" in body else WIN)
    code = """
        first = json.load(post({"model": MODEL, "input": "One.", "top_p": 0.5}, "responses"))
        assert "abide" in str(first["output"])
        post({"input": "Two.", "previous_response_id": first["id"]}, "responses").read()
    """
    run, game = play(code, server)
    assert server.paths == ["/v1/responses", *["/v1/chat/completions"] * 2]
    turns = ["One.", "ANSWER: abide", "Two."]
    assert [turn["content"] for turn in server.bodies[-1]["messages"]] == turns
    assert [turn.text for turn in game.prompts()[-1]] == turns
    assert (game.usage.tokens, run.results[0].dropped) == (2 * 168, ["the agent's top_p"])
    assert caplog.text.count("are translated") == 1


def test_a_translated_turn_goes_back_with_its_signature(play, stand_in):
    call = Say(None, thinking="Hm.", calls=[("guess_word", '{"word": "abide"}')])
    server = stand_in([call, WIN])
    code = """
        body = chat(tools=[{"type": "function", "function": {"name": "guess_word"}}])
        said = json.load(post(body))["choices"][0]["message"]
        result = {"role": "tool", "tool_call_id": said["tool_calls"][0]["id"], "content": "ccccc"}
        post(body | {"messages": [*body["messages"], said, result]}).read()
    """
    play(code, open_model("google:gemini-3-pro", base_url=server.url))
    assert "c2lnbmVkLXRoaW5raW5n" in json.dumps(server.bodies[1])


def test_translated_calls_have_ids_of_their_own(play):
    model = ScriptedModel(lambda request: Reply(calls=(ToolCall("t", id="call_0"),)))
    _, game = play("for _ in range(3): ask()", model)
    assert len({reply.calls[0].id for reply in game.replies}) == 3


def test_a_call_that_could_not_be_read_is_translated_as_text(play):
    model = ScriptedModel([Reply(calls=(ToolCall("unnamed", "abide"),))])
    _, game = play("guess(ask())", model)
    assert (game.outcome, game.replies[0].calls) == ("won", ())


def test_a_translated_reply_ends_at_the_agents_stop(play):
    model = ScriptedModel([Reply("abide Observation: made up", calls=(ToolCall("t"),))])
    _, game = play("guess(ask(stop=[' Observation:']))", model)
    assert (game.outcome, game.replies[0].text) == ("won", "abide")


def test_ollama_is_asked_through_its_own_api_which_cuts_no_prompt(play):
    with OllamaStandIn([WIN]) as server:
        _, game = play("play()", open_model("ollama:m", base_url=server.url))
    assert (game.outcome, game.usage.tokens) == ("won", 168)
    assert (server.paths, server.bodies[0]["truncate"]) == (["/api/chat"], False)


def test_the_users_http_proxy_is_not_used_for_the_game(play, stand_in, monkeypatch):
    proxy = stand_in([Fail(502)])
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert (play("guess('abide')")[1].outcome, proxy.bodies) == ("won", [])
