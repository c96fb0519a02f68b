"""Input past a limit is refused, and no input at all makes a reader crash."""

import gzip
import itertools
import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sixtries
from sixtries import InputError, Reply, ScriptedModel, ToolCall, evaluate, limits
from sixtries.cli import main
from sixtries.players.parsing import bracketed_answer
from sixtries.reading.words import read_words
from tests.support.stand_in import ENDLESS, Fail

STORED = Path(__file__).parent / "runs" / "format_1"
FUZZ = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])


def pieced(*pieces):
    """Text made of what a reader looks for, which random characters would never hit."""
    odd = st.characters() | st.sampled_from(["\ud800", "\x00", "\n", "\r", " ", "\t", "İ"])
    return st.lists(st.sampled_from(pieces) | odd, max_size=25).map("".join)


REPLIES = pieced(
    *[
        "ANSWER:",
        "answer",
        "crane",
        "CRANE",
        "**",
        "`",
        "<think>",
        "</think>",
        "\\boxed{",
        "[",
        "]",
        "{",
        "}",
        "(",
        ")",
        ",",
        "-",
        "null",
        "NaN",
    ],
    *[
        '"guess":',
        '"action":',
        '"tool":',
        '"args":',
        '"word":',
        '"guess_word"',
        '"click_word"',
        '"crane"',
        "1e999",
    ],
    '{"action": {"tool": "guess_word", "args": ',
    "[" * 2000,
)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-guesses 1001", "at most 1,000"),
        ("--max-rejections 1001", "at most 1,000"),
        ("--max-steps 10001", "at most 10,000"),
        ("--concurrency 10001", "at most 10,000"),
        ("--length 12", "4 to 11 letters"),
    ],
)
def test_a_setting_past_its_limit_is_refused(sixtries_cli, options, message):
    code, _, err = sixtries_cli("eval", *options.split())
    assert (code, message in err) == (2, True)


def test_a_slip_after_a_tilde_is_a_path_like_any_other(sixtries_cli):
    code, _, err = sixtries_cli("eval", "--secrets=~no-such-user/words.txt")
    assert (code, "cannot read ~no-such-user" in err) == (2, True)


def test_a_list_or_a_word_past_its_limit_is_refused_in_a_short_line(tmp_path):
    words = ["".join(each) for each in itertools.product("abcdefghijklmno", repeat=5)]
    for content, message in (
        ("\n".join(words[: limits.MAX_WORDS + 1]), "may have 500,000"),
        ("crane\n" * 5_000_000, "may have 1,000,000 lines"),
        ("crane " * 5_000_000, "may have 500,000|field larger"),
        ("crane\nslate\n" + "a" * 100_000, "line 3.*100000 letters"),
        ("a" * (limits.MAX_FILE_BYTES + 1), "larger than 32 MB"),
        ("[" * 100_000, "cannot be read as a list"),
    ):
        (tmp_path / "words").write_text(content)
        with pytest.raises(InputError, match=message) as refused:
            read_words(tmp_path / "words")
        assert len(str(refused.value)) < 300
    with pytest.raises(InputError, match="may have 500,000"):
        sixtries.Lexicon.of(words)


def test_a_reply_past_its_limit_errors_its_game_and_is_not_kept(tmp_path, stand_in):
    huge = ScriptedModel([Reply("a" * (limits.MAX_REPLY + 1))])
    endless = sixtries.open_model("endless", base_url=(server := stand_in([ENDLESS])).url)
    run = evaluate("workflow", [huge, endless], limit=1, grade=False, out=tmp_path)
    assert sorted(game.error for game in run.games()) == [
        "the answer is over 64 MB",
        "the reply has over 4,000,000 characters: set --max-tokens",
    ]
    assert len(server.bodies) == 1
    packed = Fail(200, gzip.compress(b" " * (65 << 20), 1), {"Content-Encoding": "gzip"})
    model = sixtries.open_model("packed", base_url=stand_in([packed]).url)
    (game,) = evaluate("workflow", model, limit=1, grade=False, out=tmp_path / "gzip").games()
    assert game.error == "the answer is over 64 MB"
    assert sum(file.stat().st_size for file in tmp_path.glob("*.json*")) < 20_000


@pytest.mark.parametrize(
    ("depth", "fault"), [(60, "bad_arguments"), (70, "bad_json"), (10**5, "bad_json")]
)
def test_json_past_its_depth_is_bad_json_and_the_game_goes_on(tmp_path, depth, fault):
    arguments = f'{{"word": {"[" * depth}{"]" * depth}}}'
    written = f'{{"action": {{"tool": "guess_word", "args": {arguments}}}}}'
    model = ScriptedModel(lambda _: Reply(written, calls=(ToolCall("guess_word", arguments),)))
    players = ["tools,memory=last,context=json", "tools,calling=prompt"]
    for result in evaluate(players, model, limit=1, max_steps=2, grade=False, out=tmp_path).results:
        assert result.faults == {fault: 2, "never_ended": 1}


@settings(FUZZ, max_examples=80)
@given(text=REPLIES, name=st.sampled_from(["guess_word", "click_word", "", "\ud800"]))
def test_no_reply_errors_a_game_at_any_level(tmp_path_factory, text, name):
    reply = Reply(text, reasoning=text, calls=(ToolCall(name, text, text),))
    players = ["chat", "workflow", "workflow,assist=choices", "router", "tools", "agent-json"]
    players += ["agent,memory=summary,context=json"]
    out = tmp_path_factory.mktemp("run")
    run = evaluate(
        players, ScriptedModel(lambda _: reply), limit=1, max_steps=2, grade=False, out=out
    )
    assert [game.error for game in run.games()] == [None] * len(players)
    assert isinstance(bracketed_answer(text), str | sixtries.Rejection)


@FUZZ
@given(
    text=pieced(
        *[
            "crane",
            "word",
            "secret",
            ",",
            ";",
            "|",
            '"',
            "'",
            "#",
            "//",
            "[",
            "]",
            "{",
            "}",
            ":",
            "1",
            "sep=",
            "```",
            "null",
        ],
        "\n",
    )
)
def test_any_list_is_read_or_refused(tmp_path, text):
    (tmp_path / "words").write_bytes(text.encode(errors="surrogatepass"))
    with suppress(InputError):
        words = read_words(tmp_path / "words")
        assert len({len(word) for word in words}) == 1


@FUZZ
@given(
    rows=st.lists(
        pieced(
            *[
                "crane",
                "slate",
                ":",
                "=",
                "aapac",
                "ccccc",
                "GYX",
                "🟩",
                "🟨",
                "⬛",
                "⬜",
                "01210",
                "-",
            ]
        ),
        max_size=3,
    )
)
def test_any_rows_are_read_or_refused(capsys, rows):
    rows = [row for row in rows if not row.startswith("-")]
    assert main(["hint", "--effort", "0", "crane:accca", *rows]) in (0, 2)
    assert len(capsys.readouterr().err.splitlines()) <= 2


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@settings(FUZZ, max_examples=250)
@given(data=st.data(), file=st.sampled_from(sorted(STORED.iterdir())))
def test_any_damage_to_a_run_is_read_past_or_named(tmp_path_factory, capsys, data, file):
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("damaged") / "run")
    raw = file.read_bytes()
    if data.draw(st.integers(0, 3)):
        many = file.suffix == ".jsonl"
        values = list(map(json.loads, raw.splitlines() if many else [raw]))
        *way, last = data.draw(st.sampled_from(list(places(values))[1:]))
        holder = values
        for key in way:
            holder = holder[key]
        holder[last] = data.draw(st.sampled_from([None, -1, 0, 10**30, "", "zzzzz", "x", [], {}]))
        raw = "".join(f"{json.dumps(value)}\n" for value in values).encode()
    else:
        at = data.draw(st.integers(0, len(raw)))
        raw = (
            raw[:at]
            + data.draw(st.sampled_from([b"", b"\xff", b"\n", b"[" * 9999]))
            + raw[at + 9 :]
        )
    (folder / file.name).write_bytes(raw)
    command = data.draw(st.sampled_from(["grade", "report", "compare", "games"]))
    code, err = main([command, str(folder)]), capsys.readouterr().err
    assert code in (0, 2)
    assert code == 0 or (str(folder) in err and file.name in err)
    assert (folder / file.name).read_bytes() == raw or file.name == "grades.jsonl"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("words-*", '"abide"', '"x"'),
        ("words-*", '"abide"', '"zzzzz"'),
        ("manifest.json", '"words": "1', '"words": "2'),
        ("manifest.json", '"workflow', '"other'),
        ("manifest.json", '"format": 1', '"format": 99'),
    ],
)
def test_damage_that_is_still_valid_json_is_named_too(sixtries_cli, tmp_path, name, old, new):
    (file,) = shutil.copytree(STORED, tmp_path / "run").glob(name)
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    code, _, err = sixtries_cli("games", "run")
    assert code == 2 and file.name in err
