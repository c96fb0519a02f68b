"""The shipped word lists, read straight from their files."""

import hashlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WORDS = ROOT / "src" / "sixtries" / "game" / "words"
LABELS = ROOT / "scripts" / "lexicon_labels"

ENGLISH = [f"english-{length}" for length in range(4, 12)]
LEXICONS = ["original-5", "nyt-5", *ENGLISH]

# Seeds index into these lists, so a change to one changes the tasks and every recorded result.
PINS = """
original-5-answers   2315 f40e47975cf360ff9febe7d49c8e285054d8fa3fb9644cea575922060951d6ee
original-5-guesses  12972 feacc549249b5dcb43e2799fbbcda14ebc33d55904fb15d043779104e60c1579
nyt-5-answers        2309 c495f6cbc36475358a89e30ac16bd5c0c05073c8c7647bb6c35dd01f7bae6e32
nyt-5-guesses       14855 ba86911aea83d038d53c0999fe6cbe310c8f59d2b79626c73bd0cd0773adc320
english-4-answers    1421 f6cd9ec009f7aece5c7e506c2c2ec0119b7ac274d59266efe963237fe1255e47
english-4-guesses    4925 b2a51a698502f7716edfb16fd74dacb3a5c27f984eaa3f75105154f79e289f90
english-5-answers    1904 92eb0178195081d3ca3884a5f28763f61a863c895601e0791bb8cc5eb52affe1
english-5-guesses   11087 25bf20d15754bac2e8cd48f4d39f0f9d5cc1a65405a339d0f4988ac829a0329f
english-6-answers    2496 90c55af53ae0bf9fe51f32edb30b9835fd767d3fbdf892715fa60f85c96e3bf9
english-6-guesses   19631 6c9c10a289a623c036764727381bfa64ab6b90b38990cb7e5ee73cbd3a390e42
english-7-answers    2388 085a2bca4731e207604f9dc04d6ad53bacb6d1213315157900af63f7367797c6
english-7-guesses   29560 f0ee70bfb4c01eb7ec8570ae3fe0b72fc7abdfc38d05b2c4feb0d98352e955f7
english-8-answers    2201 57e2d0060a54e14ac9ad94ae3f86324091877691549cb499f35e241ffe629e30
english-8-guesses   36614 31599a4a3fa983b6a6642bc7a7ed824ab98d52e86c8e302e144ae94dfdbda1d8
english-9-answers    2069 062d891e97155b29365e2c1702c2ad3660300ce6b5c6d35febad91009b1487c0
english-9-guesses   35735 a597d8a75330a5869c694e2b0933a1a445fde9af3b1fa774f8479925a29b5485
english-10-answers   1595 235572cf192328972486cbaee698a49f2001e8e5a07ce057ff104ef07f039686
english-10-guesses  31128 692324e1213b9e403ee6451b6dd9aa28bfde3483a67e7d547e26e1fbe1b7505f
english-11-answers   1031 4f2ecb53152862e2550a22c2c3e9f30c38d013b18c697e62ecf0a3d432e70281
english-11-guesses  24388 8d9eff5123ed6393f8e117963cc8293e6d3a1ef975e1ba89705122124289dd07
"""
PINNED = {
    name: (int(size), sha256) for name, size, sha256 in map(str.split, PINS.strip().splitlines())
}


def read(name: str) -> list[str]:
    return (WORDS / f"{name}.txt").read_text("ascii").split()


def english(part: str) -> set[str]:
    return {word for lexicon in ENGLISH for word in read(f"{lexicon}-{part}")}


def labelled(label: str) -> set[str]:
    return set(re.sub("#.*", "", (LABELS / f"{label}.txt").read_text("ascii")).split())


def test_every_shipped_list_is_pinned() -> None:
    everyday = {f"everyday-{n}-{part}" for n in range(4, 12) for part in ("extras", "forms")}
    assert {path.stem for path in WORDS.glob("*.txt")} == set(
        PINNED
    ) | everyday  # see test_everyday


@pytest.mark.parametrize("name", PINNED)
def test_a_list_has_its_pinned_size_and_checksum(name: str) -> None:
    data = (WORDS / f"{name}.txt").read_bytes()
    assert (data.count(b"\n"), hashlib.sha256(data).hexdigest()) == PINNED[name]


@pytest.mark.parametrize("name", PINNED)
def test_a_list_is_sorted_lines_of_distinct_words_of_its_length(name: str) -> None:
    length = int(name.split("-")[1])
    assert re.fullmatch(rb"(?:[a-z]{%d}\n)+" % length, (WORDS / f"{name}.txt").read_bytes())
    words = read(name)
    assert words == sorted(set(words))


@pytest.mark.parametrize("lexicon", LEXICONS)
def test_every_answer_is_an_accepted_guess(lexicon: str) -> None:
    assert set(read(f"{lexicon}-answers")) < set(read(f"{lexicon}-guesses"))


def test_nyt_removes_six_answers_and_only_adds_guesses() -> None:
    removed = {"agora", "fibre", "lynch", "pupal", "slave", "wench"}
    assert set(read("nyt-5-answers")) == set(read("original-5-answers")) - removed
    assert set(read("nyt-5-guesses")) > set(read("original-5-guesses"))


@pytest.mark.parametrize(
    "words",
    [
        pytest.param("cats boxes cities menus taxis decides", id="regular -s"),
        pytest.param("children feet knives firemen cacti crises", id="irregular plurals"),
        pytest.param("walked baked stopped carried agreed died", id="regular past"),
        pytest.param("brought went forgave waylaid written", id="irregular past"),
        pytest.param("walking baking running dying panicking", id="-ing"),
        pytest.param("bigger happier nearest carefuller", id="comparison"),
    ],
)
def test_an_inflection_is_a_guess_but_never_an_answer(words: str) -> None:
    assert set(words.split()) <= english("guesses") - english("answers")


@pytest.mark.parametrize(
    "words",
    [
        pytest.param("address species physics canvas chaos bonus basis famous news", id="-s"),
        pytest.param("hundred breed indeed naked sacred seed wicked talented", id="-ed"),
        pytest.param("found ground left wound thought", id="also irregular past"),
        pytest.param("thing string ceiling morning wedding nothing", id="-ing"),
        pytest.param("teacher number stranger forest honest earnest", id="-er and -est"),
    ],
)
def test_a_word_that_only_looks_inflected_is_an_answer(words: str) -> None:
    assert set(words.split()) <= english("answers")


def test_every_labelled_lookalike_is_an_answer() -> None:
    assert labelled("lookalikes") <= english("answers")


@pytest.mark.parametrize("label", ["inflected", "nonwords", "offensive"])
def test_an_excluded_word_is_a_guess_but_never_an_answer(label: str) -> None:
    assert labelled(label)
    assert labelled(label) <= english("guesses") - english("answers")
