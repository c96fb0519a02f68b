"""Lists and share text as people have them, and machines as they are."""

import io
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from sixtries import Board, Row, Rules, load_run, variant
from sixtries.environment.wording import BRACKETS
from sixtries.game.letters import PLAIN
from sixtries.game.notation import FeedbackFormat
from sixtries.game.typed_rows import read_board
from sixtries.report.terminal.board import tiles
from tests.support.stand_in import HANG, Say

SQUARES = "⬛⬛🟨⬛🟨\n⬛🟨🟩🟨🟨\n🟩🟩🟩🟩🟩"
SLACK = {"⬛": ":black_large_square:", "🟨": ":large_yellow_square:", "🟩": ":large_green_square:"}
DISCORD = SLACK | {"🟨": ":yellow_square:", "🟩": ":green_square:"}


@pytest.fixture
def on_list(sixtries_cli, tmp_path):
    def run(text, command, name="words.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return sixtries_cli(*command.split(), "--answers", name, "--guesses", name)

    return run


@pytest.mark.parametrize(
    ("words", "game", "first", "shown"),
    [
        ("KADIN DENİZ KİTAP", "KADIN DENİZ KADIN", "papaa", "DENİZ"),
        ("ΛΟΓΟΣ ΣΩΣΤΑ ΦΙΛΟΣ", "ΛΟΓΟΣ ΣΩΣΤΑ ΛΟΓΟΣ", "paaaa", "ΛΟΓΟΣ"),
        ("limão porta avião", "limão porta limao --ignore-accents", "apaap", "LIMAO"),
    ],
)
def test_review_in_other_alphabets(on_list, words, game, first, shown):
    found = json.loads(on_list(words, f"review --json --secret {game}")[1])
    assert (found["moves"][0]["feedback"], found["score"]) == (first, 2)
    assert shown in "".join(filter(str.isalpha, on_list(words, f"review --secret {game}")[1]))


@pytest.mark.parametrize(
    ("text", "options", "words", "told"),
    [
        ("a\nkot\nlampa\nksiążka\nżółty\ndom", "--length 5", "lampa żółty", "left out 4 of 6"),
        ("город\nча-ча\nветер\nно-но\nлодка", "", "город ветер лодка", "'ча-ча', 'но-но'"),
        ("export const WORDS = [\n  'table',\n  'fleur',\n]\n", "", "table fleur", ""),
        (
            "const a: string[] = [ // it's ours\n'table', /* 'x' */ \"fleur\"];",
            "",
            "table fleur",
            "",
        ),
        ('# a list\nWORDS = [\n    "table",  # wood\n    "fleur"]', "", "table fleur", ""),
        (
            '[{"word": "crane", "is": "a bird // a hoist"}, {"word": "moist"}]',
            "",
            "crane moist",
            "",
        ),
        ('{"word": "crane"}\n{"word": "moist"}\n', "", "crane moist", ""),
        ('{"crane": 0.1, "moist": 0.2}', "", "crane moist", ""),
        ("Date,Puzzle,Answer\n2021-06-20,Wordle #1,REBUT\n,Wordle #2,SISSY", "", "rebut sissy", ""),
        ("Wordle #274 RENEW\nWordle #275 THEIR\nWordle #307 PLANT", "", "renew their plant", ""),
        ("Wordle #274 RENEW\nWordle #275 THEIR", "", "renew their", ""),
        ("lemma,count\ncrane,4\nslate,5", "", "crane slate", "read as a header"),
    ],
)
def test_a_list_loads_to_its_words(on_list, text, options, words, told):
    code, _, err = on_list(text, f"eval --player random --split all --no-grade --out run {options}")
    assert (code, {game.secret for game in load_run("run").games()}) == (0, set(words.split()))
    assert told in err and ("words.txt" in err) == bool(told)


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("PK\x03\x04", "words.xlsx", "cannot be read as a workbook .* save it as CSV"),
        (f'["crane", {"9" * 5000}]', "words.json", "cannot be read as a list"),
        ("a\nkot\nlampa\nksiążka", "words.txt", "give --length"),
        ("crane/S\nslate/DS\nabide", "en.txt", "2 of 3 entries .* put one word on each line"),
        ('var a=["crane"],b=["slate"];', "words.js", "one array, not several"),
    ],
    ids=lambda value: value[:20],
)
def test_a_list_that_cannot_be_used_is_refused_with_the_cause(on_list, text, name, cause):
    code, _, err = on_list(text, "tasks", name)
    assert code == 2 and all(part in err for part in cause.split(" .* "))


def test_lines_of_a_file_are_words():
    lines = io.StringIO("crane\r\nSlate\n\n").readlines()
    assert variant(answers=lines).rules.lexicon.answers == ("crane", "slate")


@pytest.mark.parametrize(
    "pasted",
    [
        f"Wordle 1,402 3/6\n\n{SQUARES.translate(str.maketrans(SLACK))}",
        f"Wordle 1,402 3/6\n\n{SQUARES.translate(str.maketrans(DISCORD))}",
        f"hello wordl 3/6\n{SQUARES}",
        f"Wordle 1,402 3/6\n\n{SQUARES}\n\nWordleBot\nSkill 88/99\nLuck 61/99",
        f"Wordle 1,402 3/6\n\n{SQUARES} close one",
        f"Hello\nMorning all! 💚\n#wordle 3/6\n{SQUARES}\ngreat\nhttps://example.org/a?b=c #daily",
        f"Le Mot (@WordleFR) #12 3/6 {SQUARES.replace(chr(10), ' ')}",
    ],
)
def test_share_text_as_it_is_pasted(sixtries_cli, monkeypatch, pasted):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pasted.encode())))
    code, out, err = sixtries_cli("review", "-", "crane", "kebab", "abbey", "--json")
    assert (code, err) == (0, "") and json.loads(out)["score"] == 3


ROW = Row("crane", "apaac")


@pytest.mark.parametrize(
    "typed",
    [
        *("crane ⬛ 🟨 ⬛ ⬛ 🟩", "crane b y b b g", "1. crane bybbg", "Row 1: CRANE -> apaac"),
        *(f"Round 1: {written.beside(ROW, PLAIN)}" for written in FeedbackFormat),
        BRACKETS.show(ROW, PLAIN),
        tiles(ROW, colour=False).plain,
    ],
)
def test_a_row_in_any_form_that_is_printed(typed):
    assert read_board(typed, Rules()) == Board(Rules(), (ROW,))


def start(server, tmp_path, before=None, **streams):
    options = f"eval --model m --base-url {server.url} --limit 3 --concurrency 1 --no-grade"
    command = [sys.executable, "-m", "sixtries", *options.split(), "--out", tmp_path, "--watch"]
    return subprocess.Popen(command, preexec_fn=before, **streams)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize(("name", "in_background"), [("SIGTERM", True), ("SIGHUP", False)])
def test_a_signal_ends_a_run_as_ctrl_c_does(stand_in, tmp_path, name, in_background):
    def as_a_shell_starts_it():
        signal.signal(signal.SIGINT, signal.SIG_IGN if in_background else signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    server = stand_in([Say()] * 7 + [HANG])
    with start(server, tmp_path, as_a_shell_starts_it, stderr=subprocess.PIPE) as process:
        while len(server.bodies) < 8 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        said = process.communicate()[1].decode()
    assert process.returncode == 1 and "interrupted; to go on" in said and "Traceback" not in said
    assert load_run(tmp_path).results[0].played == 1 and (tmp_path / "report.html").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="its pipes break otherwise")
@pytest.mark.parametrize("before", [None, lambda: os.close(1)], ids=["unread", "closed"])
def test_output_that_nobody_reads_costs_no_game_and_no_report(stand_in, tmp_path, before):
    reader, writer = os.pipe()
    os.close(reader)
    start(stand_in(), tmp_path, before, stdout=writer, stderr=writer).wait()
    os.close(writer)
    assert load_run(tmp_path).results[0].played == 3 and (tmp_path / "report.html").exists()


def test_a_resume_clears_the_drafts_that_a_kill_left(sixtries_cli, tmp_path):
    command = ["eval", "--player=random", "--limit=1", "--no-grade", "--out=."]
    sixtries_cli(*command)
    for name in (".report.html.4242", ".manifest.json.7", ".report.html.mine"):
        (tmp_path / name).write_text("half")
    assert sixtries_cli(*command)[0] == 0
    assert [each.name for each in tmp_path.glob(".*.*.*")] == [".report.html.mine"]
