"""What a model says that it read in a picture, in the ways in which models write it."""

import json
import random

import pytest

import sixtries
from sixtries import Row, ScriptedModel
from sixtries.review.seeing import Look, Seeing

SHOWN = (Row("crane", "aapac"), Row("light", "cpaaa"))
NAMES = {"a": "grey", "p": "yellow", "c": "green"}
SQUARES = {"a": "⬛", "p": "🟨", "c": "🟩"}


def seen(text, shown=SHOWN):
    return Look.of(1, shown, text)


def written(form, rows=SHOWN):
    """Write each row in this form, which may use any of the names below."""
    lines = []
    for number, (word, marks) in enumerate(rows, 1):
        word, names = word.upper(), [NAMES[mark] for mark in marks]
        tiles = list(zip(word, names, strict=True))
        said = form.format(
            n=number,
            word=word,
            small=word.lower(),
            spelled=" ".join(word),
            names=" ".join(names),
            commas=", ".join(names),
            dashes="-".join(names).title(),
            series=f"{', '.join(names[:-1])} and {names[-1]}",
            gray=" ".join(names).replace("grey", "dark gray"),
            meanings=", ".join({"a": "absent", "p": "present", "c": "correct"}[m] for m in marks),
            squares="".join(SQUARES[mark] for mark in marks),
            light=" ".join(SQUARES[mark] for mark in marks).replace("⬛", "⬜\ufe0f"),
            brackets=" ".join(f"{letter} ({name})" for letter, name in tiles),
            colons=", ".join(f"{letter}: {name}" for letter, name in tiles),
            before=", ".join(f"{name} {letter}" for letter, name in tiles),
            bullets="".join(f"\n- **{letter}** is {name}" for letter, name in tiles),
            beside=" ".join(c + SQUARES[m] for c, m in zip(word, marks, strict=True)),
            marks=marks,
            gyb=marks.translate(str.maketrans("cpa", "GYB")),
            gyx=" ".join(marks.translate(str.maketrans("cpa", "GYX"))),
            gy_="-".join(marks.translate(str.maketrans("cpa", "GY_"))),
        )
        lines.append(said)
    return "\n".join(lines)


PLAIN_FORMS = [
    "READ: {word} {names}",
    "READ:, {word}, {commas}",
    "read: {small} {names}",
    "READ {word} {names}",
    "**READ:** {word} - {dashes}",
    "- **READ**: `{word}` [{commas}]",
    "_READ:_ {word} — {series}.",
    "READ: {word} {gray}",
    "READ: {word}: {meanings}",
    "READ: {word} {names} (so one letter is yellow, and the rest are grey)",
    "READ: {word} {squares}",
    "READ: {word} → {light}",
    "READ: {beside}",
    "READ: {spelled} | {names}",
    "{n}. Read {n}: {brackets}",
    "READ: {word} ({colons})",
    "READ: {before}",
    "READ: {word}{bullets}",
    "READ: {word}\nColours: {commas}",
    "READ: Row {n}: {word} {names}",
    "READ (row {n}): {word} {names}",
    "Row {n} - READ: {word} {names}",
    "READ: word: {word}, colors: {commas}",
    "READ: {word} -> {marks}",
    "READ: {word} {gyb}",
    "READ: {word} - {gyx}",
    "READ: {word} ({gy_})",
    "Row {n}: {word} {names}",
    "| {n} | {word} | {commas} |",
]


@pytest.mark.parametrize("form", PLAIN_FORMS)
def test_a_perfect_reader_misreads_nothing_however_it_writes(form):
    text = f"Let me read the board. Here is what I read:\n\n{written(form)}\n\nANSWER: lapse"
    for reply in (text, json.dumps({"reasoning": text})):
        assert (seen(reply).read, seen(reply).unparsed) == (SHOWN, 0)


@pytest.mark.parametrize("form", PLAIN_FORMS)
def test_a_wrong_colour_is_found_however_it_is_written(form):
    look = seen(written(form, (SHOWN[0], Row("light", "cpaap"))))
    assert (look.misread(0), look.misread(1)) == ([], [(1, 4)])


@pytest.mark.parametrize("word", ["green", "black", "first", "bread", "read", "dark", "yellow"])
def test_a_row_may_spell_a_colour_or_a_label(word):
    shown = (Row(word, "apcaap"[: len(word)]),)
    assert seen(written("READ: {word} {names}", shown), shown).read == shown


def test_rows_may_share_a_line_or_a_heading_and_one_colour_may_stand_for_all():
    first, second = written("{word} {names}").split("\n")
    assert seen(f"READ: {first} READ: {second}").read == SHOWN
    assert seen(f"READ: Row 1: {first}; Row 2: {second}").read == SHOWN
    assert seen(f"**READ:**\n1. {first}\n2. {second}").read == SHOWN
    assert seen("READ: CRANE all grey").read == (Row("crane", "aaaaa"),)


@pytest.mark.parametrize(
    "said",
    [
        "G G Y G G",  # of which some are grey and some green
        "GR GR Y GR GN",
        "0 0 1 0 2",
        "all grey except the last, which is green",
        "gris gris jaune gris vert",
        "grey grey yellow green",
        "grey grey yellow grey green green",
        "has a yellow A and a green E, and the rest are grey",
        "",
    ],
)
def test_a_reading_that_is_not_plain_is_counted_apart(said):
    counts = Seeing.of(seen(f"READ: CRANE {said}\nREAD: LIGHT green yellow grey grey grey"))
    assert counts == Seeing(pictures=1, rows=2, rows_read=1, tiles=5, rows_unparsed=1)


def test_a_line_on_an_empty_row_is_not_taken_for_a_row_that_was_left_out():
    look = seen(
        "READ: LIGHT green yellow grey grey grey\nREAD: EMPTY white white white white white"
    )
    assert Seeing.of(look) == Seeing(pictures=1, rows=2, rows_read=1, tiles=5)


def test_a_row_left_out_said_twice_or_out_of_turn_shifts_no_other():
    first, second = written("READ: {word} {names}").split("\n")
    assert (seen(second).places, seen(second).misread(1)) == ((1,), [])
    assert seen(second.replace("LIGHT", "LIGHI")).misread(0) == [(0, 4)]
    assert seen(f"{second}\n{first}").read == seen(f"{first}\n{first}\n{second}").read == SHOWN
    corrected = f"{first.replace('yellow', 'grey')}\n{second}\nWait.\n{first}"
    assert seen(corrected).read == SHOWN


def test_what_a_word_would_show_is_no_reading():
    first, _ = written("READ: {word} {names}").split("\n")
    text = f"{first}\nIf it were ABIDE:\nCRANE grey grey grey grey grey\nMOUSE {'grey ' * 5}"
    assert (seen(text).read, seen(text).unparsed) == (SHOWN[:1], 0)
    assert seen("I already: thought. READ:") == Look(1, SHOWN, (), (), 0)


def test_any_text_gives_counts_that_add_up():
    dice = random.Random(0)
    bits = [*written("READ: Row {n}: {word} {names} {squares} {gyb}").split(), "\n", "\\ud83d", "-"]
    for _ in range(500):
        look = seen(" ".join(dice.choices(bits, k=dice.randrange(30))))
        assert len(look.read) + look.unparsed <= 2
        assert all(len(row.feedback) == 5 for row in look.read)


def test_results_and_the_replay_tell_of_a_reading_that_could_not_be_parsed(sixtries_cli):
    model = ScriptedModel(["ANSWER: crane", "READ: CRANE 0 0 1 0 2\nANSWER: abide"])
    run = sixtries.evaluate("workflow,feedback=image", model, secrets=["abide"], out="run")
    seeing = run.to_json()["results"][0]["seeing"]
    assert (seeing["rows_unparsed"], seeing["tiles"], seeing["misread_colours"]) == (1, 0, 0)
    told = " ".join(sixtries_cli("grade", "run")[1].split())
    assert "1 in a form that could not be parsed" in told and "misread" not in told
    assert "could not be parsed" in sixtries_cli("replay", "run", 1)[1]
