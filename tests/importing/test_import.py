"""Games that were played elsewhere become a run, whose grades take any string for a guess."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sixtries
from sixtries import Board, Engine, InputError, Lexicon, Row, Rules, load_run, score
from sixtries.review.grades import grade_game
from tests.support.importing import games_in

CLEAN = (
    "model,secret,guesses,date\nm,abbey,crane kebab abbey,2024-02-01\nm,moist,crane,2024-02-13\n"
)
READ = [
    ("abbey", "crane:aapap kebab:apcpp abbey:ccccc", "won", "2024-02-01"),
    ("moist", "crane:aaaaa", "forfeited", "2024-02-13"),
]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffMy games;;;\r\n;;;\r\nDate;Model;Secret;Guesses\r\n01.02.2024;m;ABBEY;CRANE, KEBAB,"
        " ABBEY\r\n;;;\r\n\r\n13.02.2024;m;MOIST ;CRANE\r\n",
        "Day\tModel\tAnswer\tGuesses\tGuess 1\tGuess 2\tGuess 3\n"
        "2/1/2024\tm\tabbey\t3\tcrane\tkebab\tabbey\n2/13/2024\tm\tmoist\t1\tcrane\t-\n",
        ",model,word,guesses,date\n0,m,abbey,\"['crane', 'kebab', 'abbey']\",45323\n"
        "1,m,moist,['crane'],\"Feb 13, 2024\"",
        '[{"model": "m", "secret": "abbey", "guesses": ["crane", "kebab", "abbey"], '
        '"date": "2024-02-01T09:00:00Z", "feedback": ["⬛⬛🟨⬛🟨", "bygyy"]},\n'
        '{"model": "m", "secret": "moist", "guesses": "crane", "date": "13 February 2024"}]',
        '{"model": "m", "secret": "abbey", "guesses": "crane kebab abbey", "date": "2024/02/01"}\n'
        '{"model": "m", "secret": "moist", "guesses": ["crane"], "date": "2024/02/13"}\n',
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(bring, text):
    run = bring(text)
    assert (games_in(run), run.skipped, run.wrong_feedback) == (READ, [], 0)
    assert [(each.entry, each.partial, each.tokens, each.cost) for each in run.results] == [
        ("m", False, None, None)
    ]


def test_a_date_that_could_be_two_days_is_not_guessed(bring, caplog):
    (game,) = bring("secret,guesses,date\nabbey,abbey,01/02/2024").games_table()
    assert (game["date"], game["player"]) == (None, "games")
    assert "'01/02/2024' could be two days" in caplog.text


def test_each_kind_of_game_gets_its_treatment_and_the_rest_go_on(bring):
    rows = {
        "abbey,,": "errored",
        "abbey,crane,": "forfeited",
        f"abbey,{'crane ' * 6}abbey,": "lost",
        "abbey,abbey crane,": "won",
        "abbey,cat abbey,": "'cat' has not 5 letters",
        "qqqqq,crane,": "could never be guessed",
        ",crane,": "no secret",
        "abbey,crane,xyz": "cannot read 'xyz'",
        "abbey,crane,aapap aapap": "2 rows of colours for 1",
    }
    run, expected = bring("\n".join(["secret,guesses,feedback", *rows])), list(rows.values())
    assert [game.outcome for game in run.games()] == expected[:4]
    assert [each.where for each in run.skipped] == [f"games.csv, line {n}" for n in range(6, 11)]
    assert all(why in each.why for each, why in zip(run.skipped, expected[4:], strict=True))


def test_a_game_in_wrong_colours_is_counted_marked_and_not_graded(bring):
    text = "secret,guesses,feedback\nabbey,kebab abbey,ppcpp\nabbey,crane abbey,aapap"
    run = bring(text, grade=True)
    misled, sound = run.games_table()
    assert (run.wrong_feedback, misled["wrong_feedback"], misled["loss"]) == (1, 1, None)
    (result,) = run.results
    assert (result.won, result.loss_per_game) == (2, sound["loss"])
    assert "wrong colours in 1 game" in result.warnings[0]


def test_a_file_twice_adds_nothing_and_games_that_are_alike_are_kept(bring):
    head, game = "model,secret,guesses\n", "m,abbey,crane abbey\n"
    assert bring(head + game * 2).imported == 2
    assert bring(head + game * 2).imported == bring(head + game * 2, "copy.csv").imported == 0
    assert bring(head + game * 3).imported == 1
    other = bring(head + game + "m,moist,moist\n", "next-week.csv")
    assert (other.imported, other.results[0].won) == (2, 5)


def test_an_import_is_a_run_that_can_be_grown_compared_and_reported(sixtries_cli, tmp_path):
    (tmp_path / "games.csv").write_text(CLEAN + "m,abbey,cat,\n")
    code, out, err = sixtries_cli("import", "games.csv", "--out", "run", "--json")
    found = json.loads(out)
    assert (code, found["imported"], found["wrong_feedback"]) == (0, 2, 0)
    assert found["skipped"][0]["where"] == "games.csv, line 4" and "1 skipped" in err
    grow = "eval --player entropy --secrets run/imported-secrets.txt --out run"
    assert sixtries_cli(*grow.split())[0] == 0
    assert [(each.entry, each.played) for each in load_run("run").results] == [
        ("m", 2),
        ("entropy", 2),
    ]
    assert sixtries.compare("run")[0].games == 2
    assert sixtries_cli("replay", "run", "1")[0] == sixtries_cli("report", "run")[0] == 0


def test_entries_with_no_secret_in_common_are_reported_and_the_others_compared(bring):
    run = bring("model,secret,guesses\na,abbey,abbey\nb,abbey,crane abbey\nc,moist,moist")
    assert sixtries.write_report(run.folder).exists()
    assert [(pair.a, pair.b) for pair in sixtries.compare(run.folder)] == [("a", "b")]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("PK", "games.xlsx", "save it as CSV"),
        ("a,b\n1,2", "games.csv", "columns secret and guesses"),
        ('[{"secret": "abbey"', "games.json", "malformed"),
        ("secret,score\nabbey,3", "games.csv", "name their column guesses"),
    ],
)
def test_a_file_with_no_game_is_refused_and_leaves_nothing(bring, tmp_path, content, name, cause):
    with pytest.raises(InputError, match=cause):
        bring(content, name)
    assert not (tmp_path / "run").exists()


SMALL = Rules().lexicon.answers[::60]


@settings(max_examples=25)
@given(st.text("aeirstñ", min_size=5, max_size=5), st.sampled_from(SMALL))
def test_any_string_is_valued_as_it_would_be_if_it_were_a_word(word, secret):
    lacking, having = Rules(Lexicon.of(SMALL)), Rules(Lexicon.of(SMALL, [word]))
    rows = [Row(word, score(word, secret)), Row(secret, "ccccc")]
    game = grade_game(Engine(lacking), rows)
    assert game.par + game.loss - game.luck == pytest.approx(2)
    as_played = Engine(lacking).evaluate(Board(lacking), word, as_played=True)
    assert as_played.total == Engine(having).evaluate(Board(having), word).total


def test_a_slip_a_word_off_the_list_a_weak_guess_and_a_probe_are_told_apart():
    def last_but_one(guesses):
        move = sixtries.review_game(guesses, guesses.split()[-1], variant="Wordle-v0").moves[-2]
        return move.cause, move.off_list, move.probe, "missed_sure_win" in move.faults

    assert last_but_one("tripe moist frist wrist") == ("off_list", True, False, False)
    assert last_but_one("tripe frisk grist wrist") == ("weak", True, False, False)  # it is rarer
    assert last_but_one("tripe frisk crane wrist") == ("logic", False, False, False)  # GRIST fits
    assert last_but_one("tripe frisk grist crane wrist") == ("logic", False, False, True)
    assert last_but_one("light might night") == ("weak", False, False, False)
    probe = sixtries.hint("light:acccc", top=1, variant="Wordle-v0")[0].word
    assert last_but_one(f"light {probe} night") == (None, False, True, False)


def test_the_loss_is_split_by_cause_and_perfect_play_has_no_fault(tmp_path):
    run = sixtries.evaluate(["optimal", "random"], variant="Wordle-v0", limit=20, out=tmp_path)
    optimal, other = run.results
    parts = (other.logic_loss, other.off_list_loss, other.weak_loss, other.stopping_loss)
    assert (optimal.faults, sum(parts)) == ({}, pytest.approx(other.loss_per_game))
    assert any(move["probe"] for move in run.moves_table())
    frame = pytest.importorskip("pandas").DataFrame(run.moves_table())
    assert frame.groupby("entry").loss.sum()["random"] == pytest.approx(20 * other.loss_per_game)
