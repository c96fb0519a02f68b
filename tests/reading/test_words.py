import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixtries import InputError
from sixtries.reading.columns import Named
from sixtries.reading.selection import RuleOptions
from sixtries.reading.words import read_list, read_words
from tests.support.importing import INPUTS, as_workbook, save_workbook

WORDS = ["crane", "slate", "abide"]


@pytest.fixture
def read(tmp_path):
    def from_text(text, encoding="utf-8", **options):
        (tmp_path / "words.txt").write_bytes(text.encode(encoding))
        return read_words(tmp_path / "words.txt", **options)

    return from_text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_unicode_encoding(read, encoding):
    assert read("crane\r\nslate\r\nabide\r\n", encoding) == WORDS


@pytest.mark.parametrize(
    "text",
    [
        "CRANE\rSlate\rabide",
        "\n\n  crane \n\n\tslate\xa0\nabide\u200b\n\n",
        "# my words, all three\ncrane  # the best\n// more\nslate\nabide",
        "word\ncrane\nslate\nabide",
        "Words\ncrane\nslate\nabide",
        "Secret words\ncrane\nslate\nabide",
        "crane, slate, abide",
        "crane,\nslate,\nabide,",
        "crane slate\nabide",
        "crane;slate;abide;",
        '"crane"\n"slate"\n"abide"',
        '["crane", "SLATE",\n"abide"]',
        '// my words\n```json\n["crane", "slate", "abide"]\n```',
        'word,note\ncrane,"a bird\nor a hoist"\nslate,"no. #2"\nabide,stay',
        '{"words": ["crane", "slate", "abide"], "count": 3}',
        '[{"n": 1, "word": "crane"}, {"word": "slate"}, {"word": "abide"}]',
        '{"words": {"crane": 3, "slate": 2, "abide": 1}, "n": 3}',
        '{"data": {"words": ["crane", "slate", "abide"]}}',
        '{"crane": {"n": 3}, "slate": {"n": 2}, "abide": {"n": 1}}',
        '[{"pk": 1, "fields": {"word": "crane"}}, {"word": "slate"}, {"word": "abide"}]',
        'const W = ["crane", "slate", "abide"];\nconst pick = (i) => { return W[i]; };',
        'export default {\n  words: ["crane", "slate", "abide"],\n};',
        'W = [{"word": "crane", "is": ["a]"]}, {"word": "slate"}, {"word": "abide"}]\nW[0]["is"]',
        'const W: Word[] = [{ id: 0, word: "crane" }, { word: "slate" }, { word: "abide" }];',
        "date,puzzle,word\n2021-06-19,0,crane\n2021-06-20,1,slate\n2021-06-21,2,abide",
        "word length;level;word\n5;tough;crane\n5;basic;slate\n5;tough;abide",
        "words,count\ncrane,1\nslate,2\nabide,3",
        "index,words\n0,crane\n1,slate\n2,abide",
        "words,notes\ncrane,birds\nslate,rocks\nabide,stays",
        "#,word\n1,crane\n2,slate\n3,abide",
        "sep=;\nword;n\ncrane;1\n;\nslate;2\nabide;3",
        'My list,\n,\nsecret,note\ncrane,"a bird, or a hoist"\nslate,\nabide,stay',
        "Wort\tAnzahl\ncrane\t10\nslate\t3\nabide\t1",
        "1,crane\n2,slate\n3,abide",
        "crane,1.2e+01\nslate,1e-05\nabide,3",
        "crane,NaN\nslate,inf\nabide,3",
        "1. crane\n2. slate\n3. abide",
        ",word\n0,crane\n1,slate\n2,abide",
        "export const WORDS = `crane\nslate\nabide`.split('\\n')",
        "const words: string = `\r\n  crane\r\n  slate\r\n  abide\r\n`\r\nwords.split(/\\s+/)",
        'const KEYS = "qwert".split("");\nconst list = "crane,slate,abide".split(",");\n',
        'const o = {"lang": "de"};\nconst W = ["crane", "slate", "abide"];',
        "var list = 'crane\\nslate\\nabide'.split('\\n')",
        'import random\n\nWORDS = """\\\ncrane slate\nabide\n""".split()\n',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, text):
    assert read(text) == WORDS


def test_a_first_line_that_could_be_either_is_never_dropped_in_silence(read, caplog):
    assert read("guess\ncrane") == ["guess", "crane"]
    assert read("words\ncrane") == ["crane"]
    assert ["as a word" in m for m in caplog.messages] == [True, False]
    assert read("crane,none\nslate,2\nabide,3") == ["slate", "abide"]
    assert "'crane' is read as a header" in caplog.messages[-1]
    assert read("crane\nwords\nguess") == ["crane", "words", "guess"]
    assert read("guess,crane\nslate,abide") == ["guess", "crane", "slate", "abide"]


@pytest.mark.parametrize(
    "text",
    [
        "crane,12\nslate,11\nwords,10\nguess,9\nabide,3",
        "2021-06-19,0,crane\n2021-06-20,1,slate\n2021-06-21,2,words\n,3,guess\n,4,abide",
        "crane slate\nwords guess\nabide",
        "crane,slate\nwords,guess\nabide,",
    ],
)
def test_a_word_that_names_a_column_is_no_header_below_other_words(read, text):
    assert read(text) == ["crane", "slate", "words", "guess", "abide"]


def test_a_last_row_that_could_be_a_sum_is_never_kept_in_silence(read, caplog):
    assert read("crane,1\nslate,2\nTotal,3") == ["crane", "slate", "total"]
    assert read("word\ncrane\ntotal") == ["crane", "total"]
    assert ["line 3: 'total' is read as a word" in each for each in caplog.messages] == [True]


def test_a_first_row_with_a_count_is_no_header(read):
    assert read("guess,11\ncrane,9\nabide,3") == ["guess", "crane", "abide"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("crane\n\nsl4te\nabide", r"line 3: 'sl4te' is not made of letters"),
        ("crane, sl4te", r"line 1: 'sl4te' is not made of letters"),
        ("crane,slate\n1,abide", r"line 2: '1' is not made of letters"),
        ("cranes\nslate\nabide", r"line 1: 'cranes' has 6 letters, not 5"),
        ('[\n"crane",\n"slate",\n"cat"]', r"line 4: 'cat' has 3 letters"),
        ('["crane", null]', r"'<null>' is not made of letters"),
        ('["crane", "slate"', r"cannot be read as a list: .* line 1"),
        (
            '{"answers": ["crane"], "guesses": ["slate"]}',
            r"one array, not several \('answers', 'guesses'\)",
        ),
        ('{"easy": {"a": 1, "b": 2, "c": 3}, "words": {"d": 1, "e": 2, "f": 3}}', "'easy', 'wo"),
        ('{"words": "crane slate"}', "'crane slate' is not made of letters"),
        ('const A = ["crane"];\nconst B = [...A, "slate"];', "one array, not several"),
        ('W = ["crane"] + ["slate"]', "one array, not several"),
        ('["crane"], "slate"]', "cannot be read as a list"),
        ('W = [{"word": "crane"}, {"word":', "cannot be read as a list"),
        ("# nothing\n\n", "holds no words"),
        ("[" * 100_000, "cannot be read"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_used_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "palabra,pista\nperro,animal\ngatos,bicho\nsilla,mueble",
        '[{"wort": "apfel", "art": "Obst"}, {"wort": "lampe", "art": "Licht"}]',
    ],
)
def test_notes_beside_words_under_an_unknown_name_are_not_taken_for_words(tmp_path, text):
    (path := tmp_path / "words.txt").write_text(text)
    with pytest.raises(InputError, match=r"(header|under) 'word'"):
        read_list(path, 5)


def test_a_legacy_encoding_is_refused_and_not_guessed(read):
    with pytest.raises(InputError, match=r"line 2: .* save it as UTF-8"):
        read("crane\ngröße", "cp1252")


@given(st.text('abwords,;\t\n #"[]{}:1\x00', max_size=40))
def test_any_text_gives_words_or_a_clear_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_text(text)
    with contextlib.suppress(InputError):
        assert all(word.isalpha() for word in read_words(path))


def test_two_strings_of_words_are_refused(read):
    with pytest.raises(InputError, match=r"not several \('answers', 'guesses'\)"):
        read('answers = "crane slate".split()\nguesses = "abide kebab".split()\n')


def test_a_row_with_no_word_is_named(read, caplog):
    assert read("n,word\n1,crane\n2\n3,slate") == ["crane", "slate"]
    assert "left out 1 row with nothing under 'word', first at line 3" in caplog.text


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            "--answers hunspell.dic --guesses hunspell.dic --length 5",
            "apple bread chair mango would",
        ),
        ("--answers dated.txt --guesses dated.txt", "ahead mourn stair"),
        ("--secrets keyed-list.json", "chair frost mango"),
    ],
)
def test_each_kind_of_list_gives_its_tasks(sixtries_cli, monkeypatch, options, expected):
    monkeypatch.chdir(INPUTS)
    split = ["--split", "all"] if "--answers" in options else []
    code, out, _ = sixtries_cli("tasks", *options.split(), *split, "--reveal")
    assert (code, sorted(out.split()[1::2])) == (0, expected.split())


def test_a_header_alone_is_no_word(tmp_path):
    for path in (INPUTS / "header-only.csv", as_workbook(INPUTS / "header-only.csv", tmp_path)):
        with pytest.raises(InputError, match="holds no words"):
            read_list(path)


@pytest.mark.parametrize(
    "text",
    [
        "My favourite words\n\ncrane\nslate\nabide",
        "March 3, 2022 #257 CRANE\nMarch 4, 2022 #258 SLATE\nApril 9, 2022 #294 ABIDE",
        "Mon 3 crane\nTue 4 slate\nWed 5 abide",
        "month,Correct Answer,guesses\nMarch,crane,3\nApril,slate,4\nApril,abide,2",
        "crane,a bird\nslate,a rock\nabide,to stay",
        "['crane', 'slate', 'abide']",
        '[["crane", 3], ["slate", 2], ["abide", 1]]',
        '{"crane": "a bird", "slate": "rock", "abide": "stay"}',
        '{"answers": ["crane", "slate", "abide"], "today": {"word": "moist"}}',
        '[{"word": "crane", "like": [{"word": "heron"}]}, {"Word": "slate"}, {"word": "abide"}]',
        'const W = ["crane", "slate", "abide"];\nconst no = "Not a word";\nguess.split("");',
        '{"solution": "moist", "words": ["crane", "slate", "abide"]}',
        '[{"word": "crane", "is": "one\u2028line"}, {"word": "slate"}, {"word": "abide"}]',
        "W = [Word(n=1, word='crane'), Word(n=2, word='slate'), Word(n=3, word='abide')]",
        "WORDS = ('crane', 'slate', 'abide')  # three\nprint(WORDS[0], 'words')",
        'const W = new Set(["crane", "sl\\u0061te", "abide"]);',
    ],
)
def test_lists_with_dates_titles_and_other_matter_around_their_words(read, text):
    assert read(text) == WORDS


@pytest.mark.parametrize(
    ("text", "doubt", "column"),
    [
        ("1 noun crane\n2 stone slate\n3 verbs abide", r"2 \('noun'\), 3 \('crane'\)", "3"),
        ("Wort,Art\ncrane,Vogel\nslate,Stein\nabide,Verb", "could hold the words", "wort"),
        ('{"La": ["crane", "slate", "abide"], "Ta": ["aahed"]}', "'La', 'Ta'", "La"),
        ('A = ["moist"]\nB = ["crane", "slate", "abide"]', "'A', 'B'", "B"),
    ],
)
def test_a_doubt_is_refused_with_the_option_that_settles_it(read, text, doubt, column):
    with pytest.raises(InputError, match=f"{doubt}.*--column word="):
        read(text)
    assert read(text, named=Named.of(f"word={column}")) == WORDS


def test_a_column_that_the_table_lacks_is_refused_and_a_plain_list_needs_none(read):
    with pytest.raises(InputError, match="has no column 'lema': it has 'word', 'lemma'"):
        read("word,lemma\ncranes,crane", named=Named.of("word=lema"))
    assert read("crane\nslate\nabide", named=Named.of("word=lemma")) == WORDS


def test_answers_and_guesses_from_two_sheets_of_one_workbook(sixtries_cli, tmp_path):
    sheets = {"Easy": [["word"], ["crane"], [False]], "All": [["aahed"], ["slate"]]}
    book = save_workbook(tmp_path / "words.xlsx", **sheets)
    assert "one sheet, not several ('Easy', 'All')" in sixtries_cli("tasks", "--answers", book)[2]
    options = RuleOptions(answers=book, guesses=book, column=("secret=Easy", "guesses=All"))
    lexicon = options.resolve().rules.lexicon
    assert (lexicon.answers, len(lexicon.guesses)) == (("crane", "false"), 4)


def test_a_dictionary_whose_nouns_have_capitals_keeps_them(tmp_path):
    (path := tmp_path / "de.dic").write_text("3\n\tA remark\nApfel/S\nLampe/N po:noun\nlesen/V")
    assert read_list(path) == ["Apfel", "Lampe", "lesen"]
