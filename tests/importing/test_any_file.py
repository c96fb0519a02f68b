"""A table comes back as the same games in every form, and no file at all ends in a traceback."""

import csv
import json
import re
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixtries import Rules, import_games, limits, score
from sixtries.importing.logs import Reading
from sixtries.reading.selection import RuleOptions
from tests.support.importing import played, save_workbook
from tests.support.processes import start

# Some of them are also the names of columns, or truth values to a spreadsheet.
WORDS = st.sampled_from([*Rules().lexicon.answers[::150], "guess", "model", "false", "score"])
NOTATIONS = ["cpa", "GYB", "210", "🟩🟨⬛", "GY-"]
NAMES = [
    ("model", "secret", "guesses", "feedback"),
    ("Model Name", "Correct Answer", "Played guesses", "Colours"),
    ("model_id", "targetWord", "guessHistory", "evaluations"),
]


@st.composite
def games(draw):
    secret, tried = draw(WORDS), draw(st.lists(WORDS, min_size=1, max_size=6))
    guesses = tried[: tried.index(secret) + 1] if secret in tried else tried
    if secret not in guesses and draw(st.booleans()):
        guesses[-1] = secret
    return draw(st.sampled_from(["a", 'b, "the best"', "é;1"])), secret, guesses


def rows_of(number, game, layout, names, notation):
    """A game as a table's rows."""
    (model, secret, guesses), (who, what, words, colours) = game, names
    marks = [score(word, secret).translate(str.maketrans("cpa", notation)) for word in guesses]
    pairs, head = list(zip(guesses, marks, strict=True)), {who: model, what: secret}
    if layout == "text":
        return [head | {words: " ".join(guesses).upper(), colours: " ".join(marks)}]
    if layout == "lists":
        return [head | {words: guesses, colours: marks, "won": guesses[-1] == secret}]
    if layout == "objects":
        return [head | {words: [{"word": word, "feedback": shown} for word, shown in pairs]}]
    if layout == "numbered":
        for turn, (word, shown) in enumerate(pairs, 1):
            head |= {f"Guess {turn}": word, f"Feedback {turn}": shown}
        return [head]
    if layout == "chat":
        said = [(f"ANSWER: {word}", f"{word} -> {shown}") for word, shown in pairs]
        roles = ("assistant", "user")
        chat = [
            {"role": r, "content": c} for both in said for r, c in zip(roles, both, strict=True)
        ]
        return [head | {"messages": chat}]
    numbered = enumerate(pairs, 1)
    return [head | {"game": number, "turn": n, "guess": w, "feedback": s} for n, (w, s) in numbered]


def save(rows, form, path):
    if form in ("json", "jsonl", "nested"):
        document = {"run": {"seed": 1, "games": rows}} if form == "nested" else rows
        lines = map(json.dumps, rows if form == "jsonl" else [document])
        path.write_text("\n".join(lines), "utf-8")
        return path
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(name, "") for name in names] for row in rows]
    cells = [[json.dumps(c) if isinstance(c, list) else c for c in row] for row in cells]
    if form == "xlsx":
        return save_workbook(path.with_suffix(".xlsx"), Games=[["My games"], [], names, *cells])
    with path.open("w", encoding="utf-16" if form == "\t" else "utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=form).writerows([names, *cells])
    return path


@settings(max_examples=250)
@given(
    st.lists(games(), min_size=1, max_size=4),
    st.sampled_from(["text", "lists", "objects", "numbered", "chat", "a row for each"]),
    st.sampled_from([",", ";", "\t", "|", "json", "jsonl", "nested", "xlsx"]),
    st.sampled_from(NAMES),
    st.sampled_from(NOTATIONS),
)
def test_a_table_in_any_form_comes_back(tmp_path_factory, games, layout, form, names, notation):
    rows = [r for n, game in enumerate(games) for r in rows_of(n, game, layout, names, notation)]
    reading = Reading(RuleOptions(), None)
    reading.read(save(rows, form, tmp_path_factory.getbasetemp() / "table.txt"))
    assert reading.skipped == []
    (log,), (columns,) = reading.logs, reading.columns
    assert [(g.model, g.secret, [row.word for row in g.verdict.rows]) for g in log.games] == games
    assert not any(game.source.wrong_feedback for game in log.games)
    assert "feedback" in columns.used or layout == "chat"


KEYS = st.sampled_from(
    [
        "secret",
        "word",
        "guesses",
        "guess",
        "feedback",
        "model",
        "date",
        "score",
        "won",
        "mode",
        "turn",
        "valid",
        "messages",
        "role",
        "content",
        "1",
        "2",
        "games",
        "max_guesses",
        "variant",
        "traces",
        "runDate",
        "models",
        "metadata",
        "id",
        "letter",
        "tool_calls",
        "name",
    ]
)
SCALARS = st.sampled_from(
    [
        *("abbey", "crane abbey", "aapap", "", "\ud800", "assistant", "Wordle-v0", "[{", "²", "٣"),
        *("Wordle-99x0-hard-00000000", "99999999999999999999", "1/2/3", "9" * 5000),
        *(None, True, 0, 3, -1, 1e300, 10**30, float("nan")),
    ]
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)
)
ROWS = st.dictionaries(KEYS, VALUES, max_size=4).map(
    lambda odd: {"secret": "abbey", "guesses": ["crane"]} | odd
)


@settings(max_examples=300)
@given(VALUES | st.lists(ROWS | VALUES, max_size=3), st.sampled_from(["json", ","]))
def test_any_file_is_read_or_refused_in_the_users_terms(tmp_path_factory, value, form):
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    is_table = isinstance(value, list) and all(isinstance(each, dict) for each in value)
    with suppress(UnicodeEncodeError):
        save(value, form if is_table else "json", path)
    reading = Reading(RuleOptions(), None)
    reading.read(path)
    assert all(len(why) < 2000 and not re.search(r"\.py|Error", why) for _, why in reading.skipped)


def test_a_broken_line_costs_only_its_own_game(bring):
    game = '{"secret": "abbey", "guesses": "abbey"}\n'
    run = bring(f"{game}\n{game[:20]}\n{game}[1]\n{game}", "games.jsonl")
    assert run.imported == 3
    assert [(each.where, each.why[:20]) for each in run.skipped] == [
        ("games.jsonl, line 3", "it is not valid JSON"),
        ("games.jsonl, line 5", "it has no secret"),
    ]


@pytest.mark.parametrize("date", [1e300, 10**30, "99999-01-01", "1" * 400])
def test_a_date_that_cannot_be_is_unknown(bring, caplog, date):
    (game,) = bring([{"secret": "abbey", "guesses": "abbey", "date": date}]).games_table()
    assert (game["date"], "is no date" in caplog.text) == (None, True)


def test_input_past_a_limit_is_refused_and_the_other_files_are_read(tmp_path):
    (logs := tmp_path / "logs").mkdir()
    (logs / "good.csv").write_text("secret,guesses\nabbey,abbey\nabbey," + "crane " * 300_000)
    (logs / "long.csv").write_text("secret,guesses\n" + "a,b\n" * (limits.MAX_LINES + 1))
    (logs / "wide.csv").write_text("secret,guesses" + ",x" * limits.MAX_COLUMNS)
    with (logs / "stray.json").open("wb") as file:
        file.truncate(400 << 20)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CZ900000"] = "secret"
    book.save(logs / "far.xlsx")
    with zipfile.ZipFile(
        logs / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as packed:
        packed.writestr("xl/sharedStrings.xml", bytes(limits.MAX_UNPACKED_BYTES + 1))
    run = import_games(logs, tmp_path / "run", grade=False)
    causes = {
        "far.xlsx": "a sheet may have 5,000,000 cells",
        "good.csv, line 3": "it has too many guesses: a game may have 2,000",
        "long.csv": "a file may have 1,000,000 lines",
        "packed.xlsx": "it unpacks to over 256 MB",
        "stray.json": "it is larger than 32 MB",
        "wide.csv": "a table may have 2,000",
    }
    assert [where for where, why in run.skipped if causes[where] in why] == list(causes)
    assert played(run) == [("good", "abbey", "abbey")]


def test_a_full_disk_is_named_and_a_second_import_adds_the_rest(tmp_path):
    words = Rules().lexicon.answers[:50]
    (file := tmp_path / "games.csv").write_text("secret,guesses\n" + "abbey,{}\n" * 50)
    file.write_text(file.read_text().format(*words))
    command = ("import", file, "--out", tmp_path / "run", "--no-grade")
    process = start(*command, log=tmp_path / "log", most_bytes=8000)
    process.join()
    said = (tmp_path / "log").read_text("utf-8")
    assert process.exitcode == 1
    assert re.fullmatch(
        r"sixtries: cannot write .*games\.jsonl: .*import again for the rest\n", said
    )
    run = import_games(file, tmp_path / "run", grade=False)
    assert (run.known > 0, [game[2] for game in played(run)]) == (True, list(words))
