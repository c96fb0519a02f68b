import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixtries import Reply
from sixtries.models.thinking import split_thinking
from sixtries.players.parsing import constrained_answer, final_answer, last_line_answer
from sixtries.records.events import Rejected
from tests.support.scripts import play

CASES = (Path(__file__).parent / "reply_cases.jsonl").read_text().splitlines()


@pytest.mark.parametrize("case", list(map(json.loads, CASES)), ids=lambda case: repr(case["reply"]))
def test_reply_cases(case):
    record, _ = play(case["player"], [Reply(case["reply"])], max_steps=1)
    rejections = [event.rejection.kind for event in record.events if isinstance(event, Rejected)]
    assert [row.word for row in record.rows] == ([case["plays"]] if case["plays"] else [])
    assert rejections == ([] if case["plays"] else [case["rejection"]])


@pytest.mark.parametrize(
    "text",
    [
        "Final answer: Crane",
        "Vowels first. answer: crane",
        "Vowels first, so Answer: crane",
        "So here is the answer: crane",
        "So my final answer: crane.",
        "### ANSWER: crane 🎯",
        "**ANSWER**: <crane>",
        "ANSWER: <b>crane</b>",
        "ANSWER: \\boxed{\\text{crane}}",
        "ANSWER：crane",
        "ANSWER: c-r-a-n-e",
        "ANSWER: crane (it tests five common letters)",
        "ANSWER: **CRANE** - a good opener",
        "ANSWER: crane. It tests the vowels.",
        "ANSWER: My guess is CRANE",
        "ANSWER: CRANE because it is good",
        "ANSWER: crane, a good opener",
        "Therefore, my answer: CRANE\nGood luck!",
        "ANSWER:\n\n```text\ncrane\n```",
        "ANSWER: crane\nGood luck to me!",
        "ANSWER: crane\nThis narrows down the answer: nicely\nDone.",
        "ANSWER: slate, no wait. ANSWER: crane",
        "<THINK>ANSWER: slate</THINK>\nANSWER: crane",
        "word " * 2000 + "ANSWER: crane",
    ],
    ids=lambda text: text[-40:],
)
def test_a_clear_final_answer_is_played(text):
    assert final_answer(Reply(text)) == "crane"


@pytest.mark.parametrize(
    "text",
    [
        "ANSWER: crane or slate",
        "ANSWER: crane, slate",
        "ANSWER: crane/slate",
        "ANSWER: CRANE (or SLATE)",
        "ANSWER: not CRANE",
        "ANSWER: Sorry! I meant crane",
        "ANSWER: First (and best) guess is crane",
        "ANSWER: maybe, since I am unsure, CRANE",
        "I will not use this answer: crane",
        "ANSWER: maybe something else",
        "ANSWER: cr4ne",
        "ANSWER: CRAN_",
        "ANSWER: _RANE",
        "ANSWER: C R A N _",
        "ANSWER: crane\nNo. ANSWER: I do not know",
        "ANSWER:",
        "<think>ANSWER: crane",
        "crane",
    ],
)
def test_an_unclear_final_answer_is_not_guessed_at(text):
    assert final_answer(Reply(text)).kind == "unparsable"


@pytest.mark.parametrize(
    "text",
    [
        "SLATE is out.\ncrane",
        "```\nCRANE\n```",
        "Guess: crane",
        "CRANE?",
        "**Guess 3:** crane",
        "I'll go with 'crane', as it's common.",
        "Keeping A and E, I try CRANE",
        "OK, **CRANE**, yes CRANE!",
        "I say “crane”",
        "CRANE\n🟩🟩🟩🟩🟩",
    ],
)
def test_a_clear_last_line_is_played(text):
    assert last_line_answer(Reply(text)) == "crane"


@pytest.mark.parametrize(
    "text",
    [
        "CRANE\nLet me know how it went",
        "CRANE or **slate**",
        "Maybe crane then",
        "**Guess:**",
        "CRANE\nReady?",
        "C R _ N E",
    ],
)
def test_an_unclear_last_line_is_not_guessed_at(text):
    assert last_line_answer(Reply(text)).kind == "unparsable"


def test_a_reply_cut_off_while_reasoning_has_no_answer():
    assert "cut off" in final_answer(Reply("ANSWER: stare\nNo, S is", truncated=True)).reason
    assert "cut off" in last_line_answer(Reply("I could try:\nCRANE", truncated=True)).reason
    assert final_answer(Reply("Hm.\nANSWER: stare", truncated=True)) == "stare"


def test_held_replies():
    held = [
        constrained_answer(Reply(text), ("crane",))
        for text in ("crane", '{"guess": "crane"}', "[1]")
    ]
    assert held == ["crane", "crane", None]


def test_thinking_is_split_off_with_or_without_its_tags():
    assert split_thinking("<think>a</think>b") == split_thinking("a</think> b") == ("a", "b")
    assert split_thinking("b<think>a") == ("a", "b")


PIECES = ["ANSWER:", "crane", "SLATE", "\n", " ", "*", '"', "'", "</think>", "(", "_", "é", "-"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_a_parser_never_invents_a_word(text):
    letters = "".join(filter(str.isalpha, text.lower()))
    for parse in (final_answer, last_line_answer):
        found = parse(Reply(text))
        assert found in letters if isinstance(found, str) else found.kind == "unparsable"
