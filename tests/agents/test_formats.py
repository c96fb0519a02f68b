"""The wire formats against the real SDKs, against what servers send, and against any JSON."""

import copy
import json
import random
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import openai
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from sixtries.agents.formats import CHAT, FORMATS, MESSAGES, RESPONSES
from sixtries.models.hosted.answers import read_stream
from sixtries.models.protocol import Message, Reply, Request, ToolCall, ToolSpec, Usage
from tests.support import stand_in

NOTHING = Request(())
WORD = {"type": "object", "properties": {"word": {"type": "string"}}}
GUESS = ToolSpec("guess", "Guess a word.", WORD)
CRANE = ToolCall("guess", '{"word": "crane"}', "call_0")
SLATE = ToolCall("guess", '{"word": "slate"}', "call_1")
USED = Usage(100, 20, reasoning_tokens=5, cached_tokens=60)
REPLIES = {
    "text": Reply("Größe 🟩\n\ndata: crane", usage=USED),
    "calls": Reply(calls=(CRANE, SLATE), usage=USED),
    "all": Reply("I begin.", "Vowels first.", (CRANE,), usage=USED),
    "empty": Reply(usage=USED),
}
PLAY = {"role": "user", "content": "Play."}
REQUESTS = {
    CHAT: {
        "messages": [
            {"role": "developer", "content": "Rules."},
            {"role": "user", "content": [{"type": "text", "text": "Play."}]},
            {
                "role": "assistant",
                "content": "<think>Hm.</think>I begin.",
                "tool_calls": [
                    {"id": "call_0", "function": {"name": "guess", "arguments": CRANE.arguments}}
                ],
            },
            {"role": "tool", "tool_call_id": "call_0", "content": "grey"},
            {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:"}}]},
        ],
        "tools": [{"type": "function", "function": vars(GUESS)}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "w", "schema": WORD}},
    },
    RESPONSES: {
        "instructions": "Rules.",
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": "Play."}]},
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
            {"role": "assistant", "content": "I begin."},
            {
                "type": "function_call",
                "call_id": "call_0",
                "name": "guess",
                "arguments": CRANE.arguments,
            },
            {"type": "function_call_output", "call_id": "call_0", "output": "grey"},
            {"role": "user", "content": [{"type": "input_image", "image_url": "data:"}]},
        ],
        "tools": [{"type": "function", **vars(GUESS)}],
        "text": {"format": {"type": "json_schema", "name": "w", "schema": WORD}},
    },
    MESSAGES: {
        "system": [{"type": "text", "text": "Rules."}],
        "messages": [
            PLAY,
            {
                "role": "assistant",
                "content": [
                    {"type": "thinking", "thinking": "Hm.", "signature": "s"},
                    {"type": "text", "text": "I begin."},
                    {
                        "type": "tool_use",
                        "id": "call_0",
                        "name": "guess",
                        "input": {"word": "crane"},
                    },
                ],
            },
            {
                "role": "user",
                "content": [
                    {"type": "tool_result", "tool_use_id": "call_0", "content": "grey"},
                    {"type": "image", "source": {}},
                ],
            },
        ],
        "tools": [{"name": "guess", "description": GUESS.description, "input_schema": WORD}],
        "output_config": {"format": {"type": "json_schema", "schema": WORD}},
    },
}

each_format = pytest.mark.parametrize("wire", FORMATS.values(), ids=FORMATS)
each_reply = pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
streamed_or_not = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


def events_in(stream):
    lines = [line for line in stream.splitlines() if line.startswith(b"data: {")]
    return [json.loads(line.removeprefix(b"data: ")) for line in lines]


def sent_by_stand_in(wire, say):
    """Return the stand-in's whole answer, and the events of its stream."""
    write, split = stand_in.FORMATS[f"/{wire.path}"]
    document = write(say, "served")
    return document, [event for event in split(document) if event != "[DONE]"]


class Answering(BaseHTTPRequestHandler):
    """It answers with the server's `reply`, or refuses if that is None."""

    def do_POST(self):
        wire, reply = FORMATS[self.path.removeprefix("/v1/")], self.server.reply
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked = wire.read_request(body, NOTHING)
        status, kind = 200, "application/json"
        if reply is None:
            status, answer = 400, json.dumps(wire.write_error("No more.", "step_limit")).encode()
        elif body.get("stream"):
            kind, answer = "text/event-stream", wire.write_stream(reply, "m", "a1", body)
        else:
            answer = json.dumps(wire.write_answer(reply, "m", "a1")).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Answering) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        with (
            openai.OpenAI(base_url=f"{address}/v1", api_key="token") as server.openai,
            anthropic.Anthropic(base_url=address, api_key="token") as server.anthropic,
        ):
            yield server
        server.shutdown()


def ask(server, wire, history, streamed):
    """Return the SDK's answer, and the history with that turn, as an agent would add it."""
    if wire is CHAT:
        chat = server.openai.chat.completions
        if streamed:
            options = {"include_usage": True}
            with chat.stream(model="m", messages=history, stream_options=options) as stream:
                answer = stream.get_final_completion()
        else:
            answer = chat.create(model="m", messages=history)
        return answer, [*history, answer.choices[0].message]
    if wire is RESPONSES:
        if streamed:
            with server.openai.responses.stream(model="m", input=history) as stream:
                answer = stream.get_final_response()
        else:
            answer = server.openai.responses.create(model="m", input=history)
        return answer, [*history, *answer.output]
    messages = server.anthropic.messages
    if streamed:
        with messages.stream(model="m", messages=history, max_tokens=50) as stream:
            answer = stream.get_final_message()
    else:
        answer = messages.create(model="m", messages=history, max_tokens=50)
    return answer, [*history, {"role": "assistant", "content": answer.content}]


@each_format
@each_reply
@streamed_or_not
def test_the_turn_that_an_sdk_sends_back_is_the_reply_that_it_got(server, wire, reply, streamed):
    server.reply = reply
    answer, history = ask(server, wire, [PLAY], streamed)
    ask(server, wire, history, streamed)
    assert server.asked.request.messages == (Message("user", "Play."), reply.as_message())
    assert server.asked.unread == ()
    used = wire.read_usage(answer.usage.to_dict())
    assert (used.input_tokens, used.cache_read_tokens) == (100, 60)
    assert (used.output_tokens, used.output_reasoning_tokens) == (20, 5)


@each_format
def test_an_sdk_raises_an_error_with_its_message_and_code(server, wire):
    server.reply = None
    with pytest.raises((openai.BadRequestError, anthropic.BadRequestError), match="No more") as got:
        ask(server, wire, [PLAY], streamed=False)
    assert "step_limit" in json.dumps(got.value.body)


@pytest.mark.parametrize(
    ("wire", "whole", "event"),
    [
        (CHAT, ChatCompletion, TypeAdapter(ChatCompletionChunk)),
        (RESPONSES, Response, TypeAdapter(ResponseStreamEvent)),
        (MESSAGES, anthropic.types.Message, TypeAdapter(anthropic.types.RawMessageStreamEvent)),
    ],
    ids=list(FORMATS),
)
@each_reply
@pytest.mark.parametrize("truncated", [False, True])
def test_what_is_written_is_valid_and_reads_back(wire, whole, event, reply, truncated):
    reply = replace(reply, truncated=truncated)
    document = wire.write_answer(reply, "m", "a1")
    stream = wire.write_stream(reply, "m", "a1", {"stream_options": {"include_usage": True}})
    whole.model_validate(document)
    for each in events_in(stream):
        event.validate_python(each)
    reasoning = "" if wire is MESSAGES else reply.reasoning
    expected = replace(reply, reasoning=reasoning, usage=Usage(), served_model="m")
    assert wire.read_answer(document) == wire.read_events(events_in(stream)) == expected
    assert read_stream(stream).usage == document["usage"]
    assert not read_stream(stream).cut


def test_a_chat_stream_has_its_usage_only_if_that_was_asked_for():
    stream = CHAT.write_stream(REPLIES["text"], "m", "a1", {"stream_options": None})
    assert all(event["choices"] and "usage" not in event for event in events_in(stream))
    assert stream.endswith(b"data: [DONE]\n\n")


@each_format
def test_calls_with_no_id_get_ids_that_no_other_answer_has(wire):
    reply = Reply(calls=(ToolCall("a"), ToolCall("b")))
    first, second = (wire.read_answer(wire.write_answer(reply, "m", name)) for name in "xy")
    assert len({call.id for call in first.calls + second.calls} - {""}) == 4
    assert wire.read_events(events_in(wire.write_stream(reply, "m", "x", {}))) == first


@pytest.mark.parametrize(
    "arguments", ['{"word": "cra', "[1]", '{"a": NaN}', "", "[" * 5000], ids=len
)
@streamed_or_not
def test_anthropics_sdk_gets_an_empty_input_for_broken_arguments(server, arguments, streamed):
    server.reply = Reply(calls=(ToolCall("guess", arguments),))
    answer, _ = ask(server, MESSAGES, [PLAY], streamed)
    assert answer.content[0].input == {}


@each_format
def test_one_conversation_reads_the_same_in_each_format(wire):
    question = wire.read_request(REQUESTS[wire], NOTHING)
    turns = (
        Message("system", "Rules."),
        Message("user", "Play."),
        Message("assistant", "I begin.", (CRANE,)),
        Message("tool", "grey", (CRANE,)),
        Message("user", "[image]"),
    )
    assert question.request == Request(turns, (GUESS,), WORD)
    assert question.unread == ("image",)


def test_a_result_answers_the_last_call_with_its_id():
    history = []
    for name in ("keypad", "guess"):
        call = {"id": "0", "function": {"name": name}}
        history += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "0"},
        ]
    history.append({"role": "tool", "tool_call_id": "unknown"})
    turns = CHAT.read_request({"messages": history}, NOTHING).request.messages
    assert [turn.calls[0].name for turn in turns if turn.role == "tool"] == ["keypad", "guess", ""]


def test_a_response_goes_on_from_all_the_earlier_turns_but_the_instructions():
    opening = {"instructions": "Old.", "input": [{"role": "system", "content": "Kept."}, PLAY]}
    said = Message("assistant", "", (CRANE,))
    earlier = Request((*RESPONSES.read_request(opening, NOTHING).request.messages, said))
    result = {"type": "function_call_output", "call_id": "call_0", "output": "grey"}
    body = {"previous_response_id": "r", "instructions": "New.", "input": [result]}
    question = RESPONSES.read_request(body, earlier)
    assert [turn.text for turn in question.request.messages] == [
        "New.",
        "Kept.",
        "Play.",
        "",
        "grey",
    ]
    assert question.request.messages[-1].calls == (CRANE,)
    assert question.unread == ()
    assert RESPONSES.read_request(body, NOTHING).unread == ("previous_response_id",)


def test_the_input_of_a_response_may_be_a_string():
    assert RESPONSES.read_request({"input": "Hi"}, NOTHING).request.messages == (
        Message("user", "Hi"),
    )


@pytest.mark.parametrize(
    ("wire", "body", "stop"),
    [
        (CHAT, {"stop": "End"}, ("End",)),
        (CHAT, {"stop": ["a", "", "b"]}, ("a", "b")),
        (MESSAGES, {"stop_sequences": ["End"]}, ("End",)),
    ],
)
def test_the_texts_to_stop_at_are_read(wire, body, stop):
    question = wire.read_request(body, NOTHING)
    assert (question.stop, question.unread) == (stop, ())


@pytest.mark.parametrize(
    ("wire", "body", "unread"),
    [
        (CHAT, {"temperature": 0, "top_p": 0.9, "seed": 0}, "seed,temperature,top_p"),
        (CHAT, {"n": 2, "presence_penalty": 1, "min_p": 0.1}, "min_p,n,presence_penalty"),
        (CHAT, {"tool_choice": "none", "reasoning_effort": "low"}, "reasoning_effort,tool_choice"),
        (CHAT, {"parallel_tool_calls": False}, "parallel_tool_calls"),
        (CHAT, {"response_format": {"type": "json_object"}}, "response_format"),
        (CHAT, {"tools": [{"type": "custom"}]}, "custom tool"),
        (
            CHAT,
            {"messages": [{"content": [{"type": "input_audio"}, {"type": "file"}]}]},
            "audio,file",
        ),
        (CHAT, {"temperature": 1.0, "n": 1, "seed": None, "tool_choice": "auto", "stop": None}, ""),
        (CHAT, {"stream": True, "store": True, "user": "u", "max_tokens": 9, "logit_bias": {}}, ""),
        (CHAT, {"response_format": {"type": "text"}, "parallel_tool_calls": True}, ""),
        (
            RESPONSES,
            {"reasoning": {"effort": "low"}, "conversation": "c"},
            "conversation,reasoning",
        ),
        (RESPONSES, {"text": {"format": {"type": "json_object"}}}, "text.format"),
        (RESPONSES, {"tools": [{"type": "web_search"}]}, "web_search tool"),
        (RESPONSES, {"input": [{"id": "msg_1"}]}, "item_reference"),
        (RESPONSES, {"reasoning": {"effort": None}, "text": {"format": {"type": "text"}}}, ""),
        (RESPONSES, {"include": ["reasoning.encrypted_content"], "metadata": {"a": "b"}}, ""),
        (MESSAGES, {"top_k": 5, "thinking": {"type": "adaptive"}}, "thinking,top_k"),
        (MESSAGES, {"output_config": {"effort": "low"}}, "output_config.effort"),
        (MESSAGES, {"tool_choice": {"type": "any"}}, "tool_choice"),
        (
            MESSAGES,
            {"tool_choice": {"type": "auto", "disable_parallel_tool_use": 1}},
            "tool_choice",
        ),
        (MESSAGES, {"tools": [{"type": "bash_20250124", "name": "bash"}]}, "bash_20250124 tool"),
        (MESSAGES, {"tool_choice": {"type": "auto"}, "tools": [{"type": "custom"}]}, ""),
    ],
)
def test_all_else_that_would_change_the_reply_is_named(wire, body, unread):
    assert ",".join(wire.read_request(body, NOTHING).unread) == unread


@each_format
@pytest.mark.parametrize("truncated", [False, True])
@pytest.mark.parametrize("inline", [False, True])
def test_an_answer_and_its_stream_say_the_same(wire, truncated, inline):
    text, thinking = ("<think>Hm.</think>Two.", "") if inline else ("Two.", "Hm.")
    calls = [(call.name, call.arguments) for call in (CRANE, SLATE)]
    document, events = sent_by_stand_in(wire, stand_in.Say(text, thinking, calls, truncated))
    expected = Reply("Two.", "Hm.", (CRANE, SLATE), truncated, served_model="served")
    assert wire.read_answer(document) == wire.read_events(events) == expected


@each_format
def test_a_stream_that_is_cut_off_says_what_it_had_said(wire):
    say = stand_in.Say("One.", "Hm.", [("guess", CRANE.arguments)])
    _, events = sent_by_stand_in(wire, say)
    last = {CHAT: -2, RESPONSES: -2, MESSAGES: -3}[wire]
    assert wire.read_events(events[:last]) == Reply("One.", "Hm.", (CRANE,), served_model="served")


def chunks_of(*deltas):
    return [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]


def test_whole_calls_that_a_chat_streams_under_one_index_stay_apart():
    pieces = [
        {"index": 0, "id": call.id, "function": {"name": call.name, "arguments": call.arguments}}
        for call in (CRANE, SLATE)
    ]
    events = chunks_of(*({"tool_calls": [piece]} for piece in pieces))
    assert CHAT.read_events(events).calls == (CRANE, SLATE)


@pytest.mark.parametrize(
    "deltas",
    [
        [{"reasoning": "Hm.", "reasoning_content": "Hm."}, {"content": "No."}],
        [{"reasoning_content": "Hm."}, {"content": None, "refusal": "No."}],
        [
            {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]},
            {"content": "No."},
        ],
    ],
)
def test_a_chat_has_its_reasoning_and_its_text_in_several_places(deltas):
    assert CHAT.read_events(chunks_of(*deltas)) == Reply("No.", "Hm.")


def test_only_the_first_of_several_choices_is_read():
    other = {"choices": [{"index": 1, "delta": {"content": "b"}, "finish_reason": "length"}]}
    assert CHAT.read_events([other, *chunks_of({"content": "a"})]) == Reply("a")


def test_the_events_of_llama_server_have_no_output_index():
    item = {"type": "function_call", "call_id": "call_0", "name": "guess", "arguments": ""}
    delta = {"type": "response.function_call_arguments.delta", "item_id": "call_0"}
    events = [
        {"type": "response.created", "response": {"status": "in_progress"}},
        {"type": "response.output_item.added", "item": {"type": "message", "content": []}},
        {"type": "response.output_text.delta", "delta": "One."},
        {"type": "response.output_item.added", "item": item},
        *({**delta, "delta": piece} for piece in CRANE.arguments),
    ]
    assert RESPONSES.read_events(events) == Reply("One.", calls=(CRANE,))


def test_the_items_of_a_response_are_read_if_its_last_event_leaves_them_out():
    _, events = sent_by_stand_in(RESPONSES, stand_in.Say("One."))
    events = [event for event in events if "delta" not in event]
    events[-1]["response"]["output"] = []
    assert RESPONSES.read_events(events).text == "One."


@pytest.mark.parametrize(
    ("streamed", "arguments"),
    [('{"word":"crane"}', CRANE.arguments), ("", "{}"), ('{"word":"cr', '{"word":"cr')],
)
def test_a_streamed_input_is_read_as_it_will_be_sent_back_unless_it_is_broken(streamed, arguments):
    block = {"type": "tool_use", "id": "call_0", "name": "guess"}  # llama-server's has no `input`
    events = [
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": {"partial_json": streamed}},
    ]
    assert MESSAGES.read_events(events).calls == (replace(CRANE, arguments=arguments),)


USAGES = {
    CHAT: {
        "prompt_tokens": 100,
        "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
        "completion_tokens": 20,
        "completion_tokens_details": {"reasoning_tokens": 5},
    },
    RESPONSES: {
        "input_tokens": 100,
        "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
        "output_tokens": 20,
        "output_tokens_details": {"reasoning_tokens": 5},
    },
    MESSAGES: {
        "input_tokens": 10,
        "cache_read_input_tokens": 60,
        "cache_creation_input_tokens": 30,
        "cache_creation": {"ephemeral_5m_input_tokens": 23, "ephemeral_1h_input_tokens": 7},
        "output_tokens": 20,
        "output_tokens_details": {"thinking_tokens": 5},
    },
}


@each_format
def test_the_input_includes_what_the_cache_gave_and_took(wire):
    used = wire.read_usage(USAGES[wire])
    assert (used.input_tokens, used.cache_read_tokens, used.cache_write_tokens) == (100, 60, 30)
    assert used.cache_write_1h_tokens == (7 if wire is MESSAGES else 0)
    assert (used.output_tokens, used.output_reasoning_tokens) == (20, 5)


ODD = [
    None,
    True,
    -1,
    0,
    2**70,
    0.5,
    float("nan"),
    "",
    "text",
    "\ud800",
    [],
    [[]],
    {},
    {"type": []},
]


def places_in(value):
    """Yield each list or object within some JSON, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def spoilt(value, chance):
    """Return a copy with a few fields replaced, by odd values or by other fields of its own."""
    value = json.loads(json.dumps(value))
    places = list(places_in(value))
    for holder, key in chance.sample(places, 4):
        other, other_key = chance.choice(places)
        holder[key] = copy.deepcopy(chance.choice([chance.choice(ODD), other[other_key]]))
    return value


def assert_is_typed(turn):
    texts = [turn.text, *(text for call in turn.calls for text in vars(call).values())]
    assert all(isinstance(text, str) for text in texts)


@each_format
def test_the_readers_take_any_json(wire):
    chance = random.Random(0)
    document, events = sent_by_stand_in(wire, stand_in.Say("One.", "Hm.", [("guess", "{}")]))
    for _ in range(400):
        question = wire.read_request(spoilt(REQUESTS[wire], chance), NOTHING)
        objects = [
            each for each in spoilt(events[: chance.randint(2, 20)], chance) if type(each) is dict
        ]
        replies = [wire.read_answer(spoilt(document, chance)), wire.read_events(objects)]
        for turn in (*question.request.messages, *replies):
            assert_is_typed(turn)
        assert all(isinstance(name, str) for name in question.unread)
        used = wire.read_usage(spoilt(USAGES[wire], chance))
        assert all(type(n) is int and n >= 0 for n in (used.input_tokens, used.output_tokens))


def test_arguments_too_deep_to_write_do_not_stop_the_reading():
    deep = {}
    for _ in range(100_000):
        deep = {"a": deep}
    reply = MESSAGES.read_answer(
        {"content": [{"type": "tool_use", "name": "guess", "input": deep}]}
    )
    assert [call.name for call in reply.calls] == ["guess"]
