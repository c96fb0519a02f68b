import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixtries import InputError, variant
from sixtries.reading.numbers import read_numbers
from tests.support.importing import save_workbook

WEIGHTS = {"abide": 1, "crane": 2400, "slate": 25}


@pytest.fixture
def save(tmp_path):
    def to_file(text, name="list.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return to_file


def weights_in(path, **options):
    lexicon = variant(weights=path, **options).rules.lexicon
    return dict(zip(lexicon.answers, lexicon.weights, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "word,weight\ncrane,2400\nslate,25\nabide,1",
        "Weight\tWord\n2400\tCRANE\n25\tSlate\n1\tabide",
        "crane,2400\nslate,25\nabide,1",
        "crane 2400\nslate   25\nabide 1  # rare",
        "   2400 crane\n     25 slate\n      1 abide",
        "crane: 2400\nslate: 25\nabide: 1",
        "crane = 1200\nslate = 12.5\nabide = .5",
        "word weight\ncrane 1200\nslate 12,5\nabide 0,5",
        "crane 2,400\nslate 25\nabide 1",
        "crane 2 400\nslate 25\nabide 1",
        "word;weight\ncrane;1.200,0\nslate;12,5\nabide;0,5",
        "crane;1200\nslate;12,5\nabide;0,5",
        'word,count\ncrane,"2,400"\nslate,25\nabide,1',
        "word;count\ncrane;2'400\nslate;25\nabide;1",
        "word;count\ncrane;2\u202f400\nslate;25\nabide;1",
        "word,probability\ncrane,24%\nslate,0.25 %\nabide,0.0001",
        "word,freq\ncrane,2.4E-03\nslate,2.5e-05\nabide,1e-06",
        "rank,word,frequency,part\n1,crane,2400,n\n2,slate,25,n\n3,abide,1,v",
        "1,crane,2400\n2,slate,25\n3,abide,1",
        "| word | weight |\n|---|---|\n| crane | 2400 |\n| slate | 25 |\n| abide | 1 |",
        '{"crane": 2400, "slate": 25, "abide": 1}',
        '{"crane": 2.4, "slate": 0.025, "abide": "0.001"}',
        '{"made": "today", "weights": {"crane": 2400, "slate": 25, "abide": 1}}',
        '[["crane", 2400], ["slate", 25], ["abide", 1]]',
        json.dumps([{"word": word, "weight": weight} for word, weight in WEIGHTS.items()]),
        json.dumps({word: {"id": 7, "count": weight} for word, weight in WEIGHTS.items()}),
        "{'crane': 2400, 'slate': 25, 'abide': 1}",
    ],
)
def test_what_people_save_reads_as_the_clean_file_does(save, text, caplog):
    assert weights_in(save(text)) == WEIGHTS
    assert caplog.text == ""


def test_a_workbook_holds_numbers_and_leaves_no_doubt(tmp_path, caplog):
    rows = [["Word", "Weight"], ["crane", 1.125], ["slate", 9]]
    assert weights_in(save_workbook(tmp_path / "w.xlsx", Sheet1=rows)) == {"crane": 1, "slate": 8}
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("crane,2000\nCrane,400\nslate,25\nabide,1", "added up the weights of 1 word"),
        ("word,part,count\ncrane,n,1200\ncrane,v,1200\nslate,n,25\nabide,v,1", "added up"),
        ("crane,2400\nslate,25\nabide,1\nslate,25", "left out 1 repeated row"),
        ("crane,2400\nslate,25\nabide,1\nTotal,2426", "line 4: 'total' is read as the sum"),
        ("crane,2400\nslate,25\nabide,1\nit's,x", "left out 1 of 4 entries"),
        ("word,weight\ncrane,2400\n,7\nslate,25\nabide,1", "1 row with no word, first at line 3"),
        ("word,Häufigkeit\ncrane,2400\nslate,25\nabide,1", "'Häufigkeit' is read as the weights"),
    ],
)
def test_what_is_left_out_or_joined_is_told(save, caplog, text, said):
    assert weights_in(save(text)) == WEIGHTS
    assert said in caplog.text


def test_total_is_a_word_unless_it_is_the_sum(save):
    assert weights_in(save("crane,3\nslate,2\ntotal,1")) == {"crane": 3, "slate": 2, "total": 1}


def test_a_mark_that_could_be_either_is_told(save, caplog):
    assert weights_in(save("crane;1,234\nslate;1")) == {"crane": 1234, "slate": 1}
    assert "line 1: '1,234' is read as 1234" in caplog.text


def test_weights_too_small_to_hold_are_raised_and_told(save, caplog):
    assert weights_in(save("crane,1e9\nslate,3")) == {"crane": 20_000, "slate": 1}
    assert "raised 1 weight to 1/20,000 of the heaviest" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,weight\ncrane,3\nslate,-1", "line 3: 'slate' has the negative weight -1"),
        ("crane 3\nslate −0,5", "line 2: 'slate' has the negative weight"),
        ("word,weight\ncrane,0\nslate,0.0", "every weight is 0"),
        ("word,weight\ncrane,3\nslate,NaN", "line 3: 'slate' has the weight 'NaN', which is no"),
        ("crane,3\nslate,1e999\nabide,1", "line 2: 'slate' has the weight '1e999', which is no"),
        ("crane,3\nslate,often\nabide,1", "line 2: 'slate' has the weight 'often'"),
        ("word,weight\ncrane,high\nslate,low", "line 2: 'crane' has the weight 'high'"),
        ("word,weight\ncrane,3\nslate,", "line 3: 'slate' has no weight"),
        ("crane,3\nslate", "line 2: 'slate' has no weight"),
        ('{"crane": 3,\n"slate": true}', "line 2: 'slate' has the weight '<true>'"),
        ("crane;0.5\nslate;0,5\nabide;0.25", "line 2: 'slate' .* use one decimal mark"),
        ("word,weight\ncrane,1,234\nslate,5", "line 2: it has more cells than the header"),
        ("crane,0,5\nslate,0,25", "several columns could hold the weights"),
        ("word,books,films\ncrane,3,1\nslate,1,9", "'books', 'films'; .* --column weight=films"),
        ("rank,word\n1,crane\n2,slate", "no column is called weight"),
        ("1,crane\n2,slate\n3,abide", "no column is called weight"),
        ("date,puzzle,word\n2021-06-19,0,cigar\n2021-06-20,1,rebut", "no column is called weight"),
        ("word,zipf\ncrane,3.1\nslate,3.4", "--column weight=zipf"),
        ("word,weight\n,3\n,4", "its column 'word' is empty"),
        ("crane\nslate", "has no weights: .* --answers"),
        ("crane slate abide", "has no weights: .* --answers"),
        ('const W = [{ word: "crane", weight: 1/3 }];', "is source code: save its numbers as JSON"),
        ("[{}]", "holds no words"),
        ("word,weight", "holds no words"),
        ("", "holds no words"),
    ],
)
def test_bad_weights_are_refused_with_their_place(save, text, message):
    with pytest.raises(InputError, match=message):
        variant(weights=save(text))


def test_columns_can_be_named(save):
    path = save("lemma,form,books,films\ncrane,slate,3,1\nabide,abode,1,9")
    assert weights_in(path, column=["word=form", "weight=4"]) == {"slate": 1, "abode": 9}
    with pytest.raises(InputError, match="has no column 'plays'"):
        variant(weights=path, column=["word=form", "weight=plays"])


def test_a_length_picks_from_a_list_of_all_lengths(save):
    path = save("the 900\nplanet 6\ncrane 5\nsystem 9\nof 800")
    assert weights_in(path, length=6) == {"planet": 2, "system": 3}


def test_spellings_of_one_word_are_added_up(save):
    path = save("pêche 0.1\npéché 0.2\nporte 0.9")
    assert weights_in(path, ignore_accents=True) == {"peche": 1, "porte": 3}


@given(st.text('crane,;: \n\t0123.%-e{}[]"#', max_size=60))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any-weights.txt"
    path.write_text(text, "utf-8")
    with contextlib.suppress(InputError):
        assert min(weights_in(path).values()) >= 1


@given(st.lists(st.integers(1, 10**11), min_size=1), st.sampled_from([".,", ",.", ", ", ".'"]))
def test_a_column_with_two_decimals_is_read_in_any_notation(cents, marks):
    cells = [f"{each / 100:,.2f}".translate(str.maketrans(".,", marks)) for each in cents]
    assert read_numbers(cells) == ([each / 100 for each in cents], None)


@pytest.mark.parametrize(
    "text",
    [
        "cigar\nREBUT\ncigar\nzzzzz",
        "date,puzzle,word\n2021-06-19,0,cigar\n2021-06-20,1,rebut\n2026-02-02,1689,cigar",
        '{"2021-06-19": "cigar", "2021-06-20": "rebut"}',
    ],
)
def test_the_past_is_a_list_or_a_table_with_repeats_and_other_words(save, text):
    assert variant(past=save(text)) == variant(past=["rebut", "cigar"]) != variant()


@pytest.mark.parametrize("text", ["", "# none yet\n", "date,puzzle,word\n", "[]"])
def test_an_empty_past_changes_nothing(save, text):
    assert variant(past=save(text)) == variant()


def test_a_past_of_another_game_is_told(save, caplog):
    with pytest.raises(InputError, match="no word of 7 letters"):
        variant("Wordle-v0-long", past=save("cigar\nrebut"))
    assert variant(past=save("zzzzz")) == variant()
    assert "none of its words is an answer" in caplog.text


@pytest.mark.parametrize("rows", ["crane,1.250\nslate,2\nabide,1.125", "crane;1.200\nslate;350"])
def test_a_number_that_may_be_a_thousand_times_as_much_is_refused(tmp_path, rows):
    (tmp_path / "odds.csv").write_text(rows)
    with pytest.raises(InputError, match=r"line 1: '1\.2.0' could be 1\.2.* or a thousand times"):
        variant(weights=tmp_path / "odds.csv")


def test_weights_whose_sum_is_too_large_for_a_number_are_refused():
    with pytest.raises(InputError, match="give a finite number"):
        variant(weights={"crane": 1e308, "CRANE": 1.5e308})


def test_a_list_of_guesses_alone_sets_the_length():
    assert variant(guesses=["planet", "garden"]).rules.length == 6
