import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixtries import ContextOverflowError, ModelError, Reply, ToolCall
from sixtries.review.protocol_faults import failed_attempts
from tests.support.scripts import (
    CLEAR,
    LOST,
    READ,
    WON,
    as_json,
    call,
    click,
    faults,
    guess,
    play,
    together,
)

WIN = [click("abide"), READ, WON]
JSON_WIN = [as_json(reply) for reply in WIN]
SIX_MISSES = [click("crane"), READ] * 6

DIAGNOSES = [
    ("agent-json", ['{"reasoning": "oops, "action": {"tool": "x"}}', *JSON_WIN], [("bad_json", 1)]),
    ("agent-json", ["{'action': {'tool': 'clear_word'}}", *JSON_WIN], [("bad_json", 1)]),
    ("agent", [Reply(calls=(ToolCall("click_word", '{"wo'),)), *WIN], [("bad_json", 1)]),
    ("agent", [call("type_word", word="crane"), *WIN], [("unknown_tool", 1)]),
    ("agent", [call("click_word", guess="crane"), *WIN], [("bad_arguments", 1)]),
    ("agent", [click(12345), *WIN], [("bad_arguments", 1)]),
    ("agent", [*WIN[:2], call("end_game", status="yay"), WON], [("bad_arguments", 3)]),
    ("agent", ["I would guess CRANE.", *WIN], [("no_action", 1)]),
    ("agent-json", ['{"reasoning": "hm"}', *JSON_WIN], [("no_action", 1)]),
    ("agent", [Reply("", truncated=True), *WIN], [("truncated", 1)]),
    ("workflow", [Reply("Let me", truncated=True), "ANSWER: abide"], [("truncated", 1)]),
    ("agent", [click("crane"), *WIN], [("guessed_without_reading", 2)]),
    (
        "agent",
        [together(click("crane"), READ, click("abide")), READ, WON],
        [("guessed_without_reading", 1)],
    ),
    ("tools", [together(guess("crane"), guess("abide"))], [("guessed_without_reading", 1)]),
    (
        "agent",
        [click("crane"), click("slate"), click("blight"), READ, *WIN],
        [("guessed_without_reading", 2), ("wrong_length", 3)],
    ),
    (
        "agent",
        [click("zzzzz"), READ, click("crane"), CLEAR, *WIN],
        [("not_a_word", 1), ("left_row_uncleared", 3)],
    ),
    ("agent", [*WIN[:2], click("crane"), WON], [("played_on_after_end", 3)]),
    ("agent", [*SIX_MISSES, click("abide"), LOST], [("played_on_after_end", 13)]),
    ("tools", [together(guess("abide"), guess("crane"))], [("played_on_after_end", 1)]),
    ("agent", [*WIN[:2], together(WON, click("crane"))], [("played_on_after_end", 3)]),
    ("agent-json", [JSON_WIN[0].text + JSON_WIN[1].text, *JSON_WIN], [("bad_json", 1)]),
    ("agent-json", [JSON_WIN[0].text + ' for {"result": ...}', *JSON_WIN[1:]], []),
    ("agent", [*SIX_MISSES, WON], [("false_claim", 13)]),
    ("agent", [click("crane"), READ, WON], [("false_claim", 3)]),
    ("agent", [*WIN[:2], LOST], [("false_claim", 3)]),
    ("agent", [click("crane"), READ, LOST], [("stopped_early", 3)]),
    ("router", ["GIVE UP"], [("stopped_early", 1)]),
    ("agent", [click("abide"), *[READ] * 49], [("never_ended", 50)]),
    ("router", ["SHOW CLUES"] * 50, [("never_ended", 50)]),
    ("chat", ["CRANE", ContextOverflowError("too long")], [("context_overflow", 2)]),
    ("chat", ["no idea at all", "ABIDE"], [("unparsable", 1)]),
]


@pytest.mark.parametrize(("player", "script", "diagnosis"), DIAGNOSES, ids=lambda v: str(v)[:40])
def test_each_fault_gets_exactly_its_diagnosis(player, script, diagnosis):
    record, asked = play(player, script)
    assert faults(record) == diagnosis
    assert len(asked) == len(script)


def test_breaking_hard_mode_is_a_fault_and_leaves_the_word_in_its_row():
    script = [click("crane"), READ, click("moist"), READ, CLEAR, *WIN]
    record, asked = play("agent", script, variant="Wordle-v0-hardcore")
    assert faults(record) == [("breaks_hard_mode", 3)]
    assert asked[4].messages[-1].text.endswith("MOIST -> uuuuu")


@pytest.mark.parametrize("player", ["chat", "workflow", "router"])
def test_a_faultless_text_player_gets_no_fault(player):
    record, _ = play(player, ["ANSWER: crane", "ANSWER: abide"])
    assert (record.outcome, faults(record)) == ("won", [])


@pytest.mark.parametrize(
    ("calling", "memory", "context"),
    list(
        itertools.product(
            ["native", "schema", "prompt"], ["full", "last", "summary"], ["text", "json"]
        )
    ),
)
def test_a_faultless_tool_user_gets_no_fault_under_any_settings(calling, memory, context):
    for player, script, outcome in [
        ("tools", [guess("crane"), guess("abide")], "won"),
        ("agent", [click("crane"), READ, *WIN], "won"),
        ("agent", [*SIX_MISSES, LOST], "lost"),
    ]:
        spoken = script if calling == "native" else list(map(as_json, script))
        record, _ = play(f"{player},calling={calling},memory={memory},context={context}", spoken)
        assert (record.outcome, faults(record)) == (outcome, [])


def test_only_what_might_have_been_a_guess_counts_against_the_legal_rate():
    script = ["Hm.", click(1), call("clear_word", row=1), *WIN[:2], "I won!", WON]
    assert failed_attempts(play("agent", script)[0]) == 2


def test_reading_in_the_same_reply_as_the_click_is_no_fault():
    script = [together(click("crane"), READ), together(click("abide"), READ), WON]
    assert faults(play("agent", script)[0]) == []


@pytest.mark.parametrize(
    "fumble",
    [[LOST], [READ] * 49, [click("blight")] * 49, [ModelError("down")], [ContextOverflowError("")]],
    ids=lambda script: str(script[0])[:40],
)
def test_a_win_on_the_board_stays_a_win(fumble):
    assert play("agent", [click("abide"), *fumble])[0].outcome == "won"


JUNK = st.one_of(
    st.text('{}[]":,actionlrgs \ud800', max_size=30),
    st.sampled_from([READ, CLEAR, click("crane"), click("zzzzz"), click(""), click("\ud800abcd")]),
    st.sampled_from(["[" * 5000, '{"action":' * 5000, '{"action": {"tool": [], "args": 1}}']),
    st.builds(
        lambda name, arguments: Reply(calls=(ToolCall(name, arguments),)),
        st.sampled_from(["click_word", "guess_word", "end_game", ""]),
        st.sampled_from(["", "null", "[]", '"x"', '{"word": null}', '{"game": 1}', "[" * 5000]),
    ),
)


@settings(max_examples=60)
@given(
    st.sampled_from(["tools", "agent", "agent-json", "agent,memory=summary,context=json", "chat"]),
    st.lists(JUNK, min_size=6, max_size=6),
)
def test_no_reply_crashes_a_game(player, script):
    record, _ = play(player, script, max_steps=6)
    assert record.error is None and record.outcome in ("lost", "forfeited")
