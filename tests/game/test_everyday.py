"""The `everyday` lexicon: the default answers, and other plain words at lower weights."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sixtries.game.lexicon import (
    LENGTHS,
    LISTED_WEIGHT,
    everyday_extras,
    familiar_words,
    load_lexicon,
)
from sixtries.game.rules import Rules

SCRIPTS = Path(__file__).parents[2] / "scripts"


def extras() -> set[str]:
    return {word for length in LENGTHS for word in everyday_extras(length)}


@pytest.mark.parametrize("length", LENGTHS)
def test_the_default_answers_have_full_weight_and_the_guesses_are_the_same(length: int) -> None:
    default, everyday = load_lexicon(None, length), load_lexicon("everyday", length)
    assert everyday.guesses == default.guesses
    assert set(everyday.weights_of(default.answers)) == {LISTED_WEIGHT}
    assert set(everyday.weights_of(everyday_extras(length))) == {35, 6, 2}
    assert len(everyday.answers) == len(default.answers) + len(everyday_extras(length))
    assert everyday.shipped


def test_the_words_and_weights_are_those_that_the_books_were_made_from() -> None:
    checksums = "".join(load_lexicon("everyday", length).checksum for length in LENGTHS)
    assert hashlib.sha256(checksums.encode()).hexdigest()[:16] == "27d1a22c35830fdf"


def test_words_with_an_accent_or_a_variant_spelling_are_in_it() -> None:
    everyday = load_lexicon("everyday")
    assert everyday.weights_of(["wrist", "blase", "grist", "jello"]) == [40, 35, 6, 6]


@pytest.mark.parametrize(
    "words",
    [
        pytest.param("ahint filon tarse", id="obscure"),
        pytest.param("toils tacos airmen alumni larvae phyla", id="plurals"),
        pytest.param("baked reran overpaid abler", id="other inflections"),
        pytest.param("agora fibre lynch pupal slave wench", id="removed by the Times"),
    ],
)
def test_some_accepted_words_are_no_answers(words: str) -> None:
    for word in words.split():
        everyday = load_lexicon("everyday", len(word))
        assert word in everyday.accepted
        assert not everyday.is_answer(word)


@pytest.mark.parametrize("label", ["inflected", "nonwords", "offensive"])
def test_no_excluded_word_is_added(label: str) -> None:
    files = list((SCRIPTS / "lexicon_labels").rglob(f"{label}.txt"))
    assert len(files) == 2
    for file in files:
        assert extras().isdisjoint(re.sub("#.*", "", file.read_text("ascii")).split())


def test_the_fit_follows_the_trend_and_never_sees_2026(tmp_path: Path) -> None:
    years = {2024: "grist crane slate abide moist", 2025: "blase crane slate", 2026: "ahint okapi"}
    rows = [f"{year}-01-01,{word}" for year, words in years.items() for word in words.split()]
    history = tmp_path / "history.csv"
    history.write_text("\n".join(["date,word", *rows]))
    command = [sys.executable, SCRIPTS / "fit_everyday.py", history]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    # Odds of 1/4 and then 1/2 lead to even odds, and half of those go to each of two levels.
    size = list(everyday_extras(5).values()).count(40)
    assert f"level 40: {LISTED_WEIGHT * 2309 / 2 / size:.2f}," in shown
    assert "level 60: 0.00," in shown
    assert "nyt holds 0\n  everyday holds 1" in shown


@pytest.mark.parametrize(
    ("words", "known"),
    [
        ("south blase toils began cats boxes walking children", True),
        ("filon tarse salet sprog sough carnet raped", False),
    ],
)
def test_familiar_words_are_the_likelier_answers_and_inflections(words: str, known: bool) -> None:
    assert {word in familiar_words(len(word)) for word in words.split()} == {known}


def test_weights_and_a_past_change_no_word_of_the_rules_that_a_model_reads() -> None:
    everyday = load_lexicon("everyday")
    lexicons = (
        load_lexicon(),
        everyday,
        everyday.after(["crane"]),
        load_lexicon().after(["crane"]),
    )
    first, *others = (Rules(lexicon).facts() for lexicon in lexicons)
    assert first["english"] and first["common"] and others == [first] * 3
