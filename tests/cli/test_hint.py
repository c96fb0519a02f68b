import json
from pathlib import Path

import pytest

import sixtries


@pytest.fixture
def hint(sixtries_cli):
    def run(arguments):
        code, out, _ = sixtries_cli("hint", *arguments.split(), "--json")
        assert code == 0
        found = json.loads(out)
        return [found[name] for name in ("candidates", "best", "total", "expected", "exact")]

    return run


def test_the_empty_board_is_answered_from_the_book(hint):
    assert hint("--lexicon nyt") == [2309, "tarse", 7883, 7883 / 2309, True]
    assert hint("--lexicon original --mode hard --must-win")[1:3] == ["salet", 8122]


def test_rule_options_and_any_notation_reach_the_engine(hint):
    assert hint("ADIEU=BBGYB --lexicon original")[::2] == [52, 136, True]
    assert hint("adieu 00210 --lexicon original --mode hard --must-win --threads 2")[2] == 147


def test_with_a_guess_the_figures_describe_that_move(hint):
    assert hint("--guess CRANE --fresh --lexicon nyt") == [2309, "crane", 7902, 7902 / 2309, True]


def test_where_no_win_can_be_forced_the_figures_are_null(hint, sixtries_cli):
    assert hint("night:acccc --mode hard --must-win") == [9, None, None, None, True]
    _, out, _ = sixtries_cli("hint", "night:acccc", "--mode", "hard", "--must-win")
    assert "No sure win can be forced" in out


def test_the_terminal_shows_the_words_and_five_moves(sixtries_cli):
    _, out, _ = sixtries_cli("hint", "crane:apaac", "--lexicon", "nyt")
    assert "39 words left: dirge eerie" in out and "~" not in out
    assert [line.split()[-1] for line in out.splitlines()[-5:]] == ["93", "94", "95", "95", "95"]


def test_what_is_not_proven_is_marked(hint, sixtries_cli):
    assert hint("mamma:aaaaa --effort 0 --fresh")[4] is False
    _, out, _ = sixtries_cli("hint", "mamma:aaaaa", "--effort", "0", "--fresh")
    assert out.count("~") == 7 and "not proven" in out


def test_a_wider_list_is_announced(sixtries_cli):
    _, out, _ = sixtries_cli("hint", "crane:aacca", "piano:aaccc", "--lexicon", "nyt")
    assert "No word of the answer list fits" in out and "guano" in out


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ("", 51),
        ("--mode hard", 51),
        ("--max-guesses 8", 51),
        ("--past past.txt", 51),
        ("--variant Wordle-v0", 39),
        ("--lexicon nyt --past past.txt", 39),
        ("--answers past.txt", 2),
    ],
)
def test_everyday_words_count_unless_a_variant_or_a_list_is_named(hint, options, left):
    Path("past.txt").write_text("dirge\nhorse\n")
    assert hint(f"crane:apaac {options}")[0] == left


def test_the_advice_to_make_a_book_names_the_list_that_the_hint_used(sixtries_cli):
    _, _, err = sixtries_cli("hint", "--length", 4, "--max-guesses", 3, "--effort", 0, "--json")
    assert "`sixtries book --lexicon everyday` and the same rule options" in err


def test_python_has_the_same_default(hint):
    (best,) = sixtries.hint("crane:apaac", top=1)
    assert [best.candidates, best.word, best.total, best.expected, True] == hint("crane:apaac")
    assert sixtries.hint("crane:apaac", variant="Wordle-v0")[0].candidates == 39


def test_the_likeliest_words_come_first_with_their_odds(sixtries_cli):
    rows = ("tripe:pccaa", "frisk:accca")
    found = json.loads(sixtries_cli("hint", *rows, "--json")[1])
    assert (found["words"], found["weights"]) == (["wrist", "grist"], [40, 6])
    assert (found["candidates"], found["weight"], found["total"]) == (2, 46, 40 + 2 * 6)
    assert (found["best"], found["expected"], found["everyday"]) == ("wrist", 52 / 46, None)
    out = sixtries_cli("hint", *rows)[1]
    assert "2 words left: wrist (87%), grist (13%)" in out
    assert ["WRIST", "1.1304", "87%"] in map(str.split, out.splitlines())


def test_a_used_answer_gives_way_to_a_rarer_word(hint):
    Path("past.txt").write_text("wrist\n")
    assert hint("tripe:pccaa frisk:accca --past past.txt")[1] == "grist"


def test_an_obscure_best_move_comes_with_the_best_everyday_word(sixtries_cli, hint):
    found = json.loads(sixtries_cli("hint", "crane:aapaa", "--json")[1])
    expected = hint("crane:aapaa --guess toils")[3]
    loss = expected - found["expected"]
    assert found["best"] == "dolts" and loss > 0
    toils = {"guess": "toils", "expected": expected, "loss": loss, "exact": True}
    assert found["everyday"] == toils
    said = f"The best everyday word is TOILS, {loss:.3f} guesses behind DOLTS."
    assert said in sixtries_cli("hint", "crane:aapaa")[1]
    assert "everyday" not in sixtries_cli("hint", "crane:aapaa", "--guess", "dolts")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("crane:apaac slate:aaaaa", "row 1 (crane:apaac) and row 2 (slate:aaaaa) contradict"),
        ("crane:ccccc", "the game is over"),
        ("crane:apaac --mode hard --guess sport", "5th letter must be E"),
        ("--top 0", "1 or more"),
        ("--effort -1", "0 or more"),
        ("--bogus", "unknown option --bogus"),
        ("\x1b[31m[red]:apaac", "cannot read"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(sixtries_cli, arguments, message):
    code, out, err = sixtries_cli("hint", *arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err and "\x1b" not in err
