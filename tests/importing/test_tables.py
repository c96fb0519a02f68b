"""Tables of games as people and programs keep them: read rightly, or refused with the cure."""

import json
from datetime import datetime

import pandas
import pytest

import sixtries
from sixtries import InputError, import_games
from tests.support.importing import INPUTS, as_workbook, games_in, played, save_workbook

TABLES = {
    "column-names.csv": [("column-names", 2, 2, 2.5)],
    "model-column.csv": [("big", 2, 2, 2.5), ("small", 2, 0, 7)],
    "row-per-guess.csv": [("row-per-guess", 2, 2, 2)],
    "cells-past-header.csv": [("cells-past-header", 2, 2, 2.5)],
    "numbered-feedback.csv": [("numbered-feedback", 2, 2, 2)],
    "diary.csv": [("diary", 2, 2, 2)],
    "zero-width.csv": [("zero-width", 3, 0, 7)],
}
LOGS = {
    "guess-objects.json": [("toy", 1, 1, 3)],
    "transcript.json": [("toy", 1, 1, 3)],
    "nyt-state.json": [("nyt-state", 1, 1, 3)],
    "own-outcome.json": [("own-outcome", 2, 2, 2.5)],
    "clem-other-games": [("toy-7b", 1, 1, 3)],
    "clem-older": [("toy-7b", 1, 1, 3)],
}
TWO = [("abbey", "crane kebab abbey"), ("moist", "slate moist")]
ABBEY = {"secret": "abbey", "guesses": ["crane", "kebab", "abbey"]}
MOIST = {"secret": "moist", "guesses": ["slate", "moist"]}


def figures(run):
    return [(each.entry, each.played, each.won, each.mean_score) for each in run.results]


@pytest.mark.parametrize(("name", "expected"), (TABLES | LOGS).items())
def test_each_kind_of_file_gives_its_figures(tmp_path, name, expected):
    run = import_games(INPUTS / name, tmp_path / "run", grade=False)
    assert (figures(run), run.skipped) == (expected, [])


@pytest.mark.parametrize("name", TABLES)
def test_a_workbook_reads_as_its_csv(tmp_path, name):
    text = import_games(INPUTS / name, tmp_path / "csv", grade=False)
    book = import_games(as_workbook(INPUTS / name, tmp_path), tmp_path / "xlsx", grade=False)
    assert (games_in(book), figures(book)) == (games_in(text), TABLES[name])
    assert book.wrong_feedback == text.wrong_feedback


def test_a_workbook_has_a_player_in_each_sheet_and_its_dates_and_noughts_come_back(tmp_path):
    head = ["Date", "Answer", "Try 1", "Try 2", "Colours 1", "Colours 2"]
    ann = [["Ann's games"], [], head, [datetime(2024, 2, 1), False, "crane", False, 102, 22222]]
    sheets = {"Ann": ann, "Ben": [head, [None, "abbey", "abbey"]], "Notes": [["Have fun"]]}
    run = import_games(save_workbook(tmp_path / "a.xlsx", **sheets), tmp_path / "run", grade=False)
    assert played(run) == [("Ann", "false", "crane false"), ("Ben", "abbey", "abbey")]
    assert (games_in(run)[0][3], run.wrong_feedback) == ("2024-02-01", 0)
    assert [each.why[:16] for each in run.skipped] == ["Notes is no log "]


def test_numbered_colours_are_audited_and_a_flag_is_the_mode(tmp_path):
    games = list(import_games(INPUTS / "numbered-feedback.csv", tmp_path, grade=False).games())
    assert [(game.rules.mode, game.misled) for game in games] == [("normal", True), ("hard", False)]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("guess-objects.json", "aacaa", "aapaa"),
        ("transcript.json", "BBYBB", "BBGBB"),
        ("nyt-state.json", '"present"', '"absent"'),
    ],
)
def test_colours_are_audited_wherever_they_are_kept(bring, name, right, wrong):
    text = (INPUTS / name).read_text()
    assert bring(text, name).wrong_feedback == 0
    assert bring(text.replace(right, wrong, 1), name).wrong_feedback == 1


def test_games_that_agree_give_no_interval_of_no_width(tmp_path):
    (result,) = import_games(INPUTS / "zero-width.csv", tmp_path).results
    assert (round(result.adjusted_score, 2), result.adjusted_score_ci) == (6.78, None)


@pytest.mark.parametrize(
    "content",
    [
        "secretWord,played_guesses\nabbey,crane -> kebab -> abbey\nmoist,1. slate 2. moist",
        "| Word | Guesses |\n|---|---|\n| abbey | crane kebab abbey |\n| moist | slate, moist |",
        "Solution,Guess,Guess,Guess\nabbey,crane,kebab,abbey\nmoist,slate,moist,N/A",
        "Target,First guess,Second guess,3rd\nabbey,crane,kebab,abbey\nmoist,slate,moist",
        "```csv\nsecret,guesses\nabbey,crane kebab ａｂｂｅｙ\nmoist,slate moist\n```",
        f"// mine\n```json\n{json.dumps([ABBEY | {'won': True, 'n': 'a # b'}, MOIST])}\n```",
        "secret,guess\nabbey,crane\n,kebab\n,abbey\nmoist,slate\n,moist",
        "id,target,attempt,word\n1,abbey,3,abbey\n2,moist,1,slate\n1,abbey,1,crane\n"
        "2,moist,2,moist\n1,abbey,2,kebab",
        "Word: abbey, Try: 1, Guess: crane\nWord: abbey, Try: 2, Guess: kebab\n"
        "Word: abbey, Try: 3, Guess: abbey\nWord: moist, Try: 1, Guess: slate\n"
        "Word: moist, Try: 2, Guess: moist",
        'secret,guesses,notes\nabbey,crane kebab abbey,"two\nlines"\nmoist,slate moist,"so" close',
        "secret,guesses,score\nabbey,crane kebab abbey,3/6\nmoist,slate moist,2/6*",
        "secret,guesses,score\nabbey,crane kebab abbey,80\nmoist,slate moist,0.9",
        "secret,guesses\nabbey,\"[{'word': 'crane'}, {'word': 'kebab'}, {'word': 'abbey'}]\"\n"
        'moist,"[{""word"": ""slate""}, {""word"": ""moist""}]"',
        {"name": "My benchmark", "won": 2, "words": ["abbey", "moist"], "rows": [ABBEY, MOIST]},
        "secret,first_guess,guesses\nabbey,crane,crane kebab abbey\nmoist,slate,slate moist",
        "game,guess,answer,status\n1,crane,,0\n1,kebab,,0\n1,abbey,abbey,1\n2,slate,,0\n"
        "2,moist,moist,1",
        "game,word,guesses,result,time\nWordle 940,abbey,crane kebab abbey,3/6,12345\n"
        "941,moist,slate moist,2/6,20",
        "[draft] Mine|2024\nsecret,guesses\nabbey,crane|kebab|abbey\nmoist,slate|moist",
        "Player,Ann,Date,2024-01-01,Score,3\nsecret,guesses\nabbey,crane kebab abbey\n"
        "moist,slate moist",
        {"solution": "mango", "guesses": ["crane"], "games": [ABBEY, MOIST], "best": MOIST},
        {"goal": "speed", "games": [{"word": word, "guesses": row} for word, row in TWO]},
        [ABBEY, {"Secret": "moist", "words": "slate moist"}],
        {"results": {"games": {"a1": ABBEY, "b2": MOIST}}},
        {"best": ABBEY, "worst": MOIST, "count": 2},
        [{"id": 1, "game": ABBEY}, {"id": 2, "game": MOIST}],
        [["secret", "guesses"], *map(list, TWO)],
        [ABBEY | {"note": "one\u2028line"}, MOIST | {"model": float("nan")}],
        json.dumps([ABBEY | {"note": "one\u2028line\x85"}, MOIST], ensure_ascii=False),
        pandas.DataFrame([ABBEY, MOIST]).to_json(),
        [
            {"answer": "abbey", "guesses": 3, "turns": [{"guess": w} for w in ABBEY["guesses"]]},
            {"answer": "moist", "guesses": 2, "turns": [{"guess": w} for w in MOIST["guesses"]]},
        ],
        [
            {"secret": "abbey", "guesses": [["crane", "BBYBY"], list("kebab"), "abbey"]},
            {
                "secret": "moist",
                "guesses": ["slate:paapa", [{"letter": c, "state": "correct"} for c in "moist"]],
            },
        ],
    ],
    ids=lambda content: str(content)[:40],
)
def test_the_same_games_however_they_are_kept(bring, content):
    run = bring(content)
    assert (played(run), run.skipped, run.wrong_feedback) == ([("games", *g) for g in TWO], [], 0)


@pytest.mark.parametrize(
    "content",
    [
        {"a": [ABBEY], "b": [MOIST]},
        {"models": [{"id": "a", "games": [ABBEY]}, {"id": "b", "games": [MOIST]}]},
        {"model": "all", "games": [ABBEY | {"model_name": "a"}, MOIST | {"model_name": "b"}]},
        json.dumps({"n": 1, "base": ABBEY | {"model": "a"}, "tuned": MOIST | {"model": "b"}}),
        [ABBEY | {"model": "a"}, MOIST | {"model_name": "b"}],
        "llm,secret,guesses\na,abbey,crane kebab abbey\nb,moist,slate moist",
    ],
    ids=lambda content: str(content)[:40],
)
def test_players_are_kept_apart(bring, content):
    assert played(bring(content)) == [("a", *TWO[0]), ("b", *TWO[1])]


def test_rows_of_guesses_are_parted_into_games_with_their_refusals_and_replies(bring):
    rows = ["1,crane,true,Hm", "2,abbez,false,Oops", "2,abbey,true,", "1,slate,true,", "1,abbey,,"]
    head = "turn,guess,is_valid,raw_response,secret\n"
    run = bring(head + "".join(f"{row},abbey\n" for row in [*rows[:3], rows[3]]))
    first, second = run.games_table()
    assert [game[2] for game in played(run)] == ["crane abbey", "slate"]
    assert (first["rejected"], first["calls"], second["outcome"]) == (1, 2, "forfeited")


@pytest.mark.parametrize(
    ("content", "doubt", "column", "expected"),
    [
        (
            "Mot,Essais\nabbey,crane abbey",
            r"it has 1 \('Mot'\), 2 \('Essais'\); .*--column secret=NAME",
            ["secret=mot", "guesses=Essais"],
            [("games", "abbey", "crane abbey")],
        ),
        (
            "abbey,crane,abbey\nmoist,moist",
            r"it has 1 \('abbey'\), 2 \('crane'\)",
            {"secret": "1", "guesses": "2"},
            [("games", "abbey", "crane abbey"), ("games", "moist", "moist")],
        ),
        (
            "answer,target,guesses\nslate,abbey,crane slate",
            "'answer' and 'target' could each be the secret; .*--column secret=",
            "secret=target",
            [("games", "abbey", "crane slate")],
        ),
        (
            [{"word": "abbey", "humanGuesses": ["crane"], "llmGuesses": [{"text": "abbey"}]}],
            "'humanGuesses' and 'llmGuesses' could each be the guesses",
            {"guesses": ["llmGuesses", "text"]},
            [("games", "abbey", "abbey")],
        ),
        (
            "arm,secret,guesses\na,abbey,abbey\na,moist,moist\nb,abbey,crane\nb,moist,crane",
            "'arm' parts its games into sets on the same secrets; give --column player=arm",
            "player=arm",
            [
                ("a", "abbey", "abbey"),
                ("a", "moist", "moist"),
                ("b", "abbey", "crane"),
                ("b", "moist", "crane"),
            ],
        ),
        (
            "secret,guesses,score\nabbey,crane abbey,5\nmoist,moist,6",
            "2 of 2 games did not go as the log says.* line 2: its 'score' is 5, .*--column score=",
            "score=",
            [("games", "abbey", "crane abbey"), ("games", "moist", "moist")],
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_doubt_is_refused_with_the_option_that_settles_it(
    bring, content, doubt, column, expected
):
    with pytest.raises(InputError, match=doubt):
        bring(content)
    assert played(bring(content, column=column)) == expected


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ((INPUTS / "open-quote.csv").read_text(), {}, "games.csv: line 2: a quote opens here"),
        ('secret,guesses,n\nabbey,abbey,"a\nmoist,moist,"b"', {}, "line 2: a quote opens here"),
        ("secret,guesses,date\nabbey,crane,abbey,2024-02-01", {}, "line 2 has more cells than"),
        (
            "secret,guess\n" + "abbey,crane\n" * 7,
            {},
            "7 rows from line 2 on may be one game, or two",
        ),
        ("secret,turn,guess\nabbey,1,crane\nabbey,3,abbey", {}, "no row with 'turn' 2"),
        ("secret,turn,guess\nabbey,1,a b\nabbey,2,crane\nabbey,3,abbey", {}, "'a b' has not 5"),
        ("secret,Try 2,Try 3\nabbey,crane,abbey", {}, "has no column for guess 1"),
        ("secret,guesses\nabbey,crane abbey\nmoist,crane,moist", {}, "line 3 has more cells than"),
        ("secret,guesses,notes\nabbey,crane,abbey", {}, "line 2 has its secret under 'notes'"),
        ("secret,turn,guess\nabbey,1,crane\nabbey,1,slate\nabbey,2,abbey", {}, "two rows with"),
        ("secret,guesses,score\nabbey,crane slate,3", {}, "'score' is 3, but it is not won"),
        ("word,answer,guesses\nabbey,slate,crane slate", {}, "'answer' and 'word' could each be"),
        ("Word,Guesses\nabbey,4", {}, "has counts of guesses, and not their words"),
        ("Word,First word\nabbey,crane", {}, "has no guesses"),
        ([{"word": "abbey", "messages": [{"role": "p1"}]}], {}, "has the role 'p1'"),
        ("secret,guesses\n", {}, "has a header, and no rows"),
        ("secret,guess,won\nabbey,crane,yes", {}, "'won' is yes, but it is not won"),
        (
            [{"guesses": ["abbey"], "solved": True}],
            {},
            "has no secrets: it has 'guesses', 'solved'",
        ),
        ([ABBEY], {"column": "model=LLM"}, "no table has a column 'LLM'.* has 'secret', 'guesses'"),
        (
            [ABBEY],
            {"column": "llm=model"},
            "unknown column role 'llm': choose from word, weight, secret",
        ),
        ([ABBEY], {"column": "secret"}, "--column takes ROLE=NAME"),
        ([{"secret": "planet", "guesses": "planet"}], {}, "had 6 letters, give --length"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_would_be_misread_is_refused(bring, tmp_path, content, options, cause):
    with pytest.raises(InputError, match=cause):
        bring(content, **options)
    assert not (tmp_path / "run").exists()


def test_one_game_that_contradicts_its_log_is_skipped_and_two_stop_a_small_import(bring):
    games = [ABBEY | {"won": True}, MOIST | {"won": True}] * 2
    false = {"secret": "abbey", "guesses": ["crane"], "won": True}
    with pytest.raises(InputError, match="2 of 6 games did not go as the log says"):
        bring([*games, false, false])
    run = bring([*games, false])
    assert (run.imported, [each.where for each in run.skipped]) == (4, ["games.csv, item 5"])


def test_a_logs_own_limit_and_game_are_kept_to(bring, caplog):
    long = {"secret": "abbey", "guesses": ["crane"] * 7 + ["abbey"]}
    with pytest.raises(InputError, match="allowed more than 6, give --max-guesses"):
        bring([long | {"solved": True}])
    assert bring([long], "unstated.json").results[0].won == 0
    assert "1 lost game went on after the last guess" in caplog.text
    games = [long | {"game": name, "max_attempts": 8, "model": "m"} for name in ("wordle", "taboo")]
    run = bring(games, max_guesses=7)
    assert (figures(run)[1], run.passed_over) == (("m", 1, 1, 8), {"taboo": 1})
    assert "keep Wordle-5x8-normal" in caplog.text


def test_a_column_that_sets_a_models_games_apart_is_pointed_out(bring, caplog):
    games = [g | {"model": "m", "effort": e} for e in ("low", "high") for g in (ABBEY, MOIST)]
    assert figures(bring(games)) == [("m", 4, 4, 2.5)]
    assert "counted together; give --column player=effort" in caplog.text
    run = bring(games, column="player=effort")
    assert figures(run) == [("low@m", 2, 2, 2.5), ("high@m", 2, 2, 2.5)]


def test_the_command_says_which_columns_it_used_and_which_not(sixtries_cli, tmp_path):
    (tmp_path / "a.csv").write_text("Mot,Try 1,Try 2,Mood,Empty\nabbey,crane,abbey,\x1b[31m,")
    command = ("import", "a.csv", "--out", "run", "--no-grade", "--column", "secret=Mot", "--json")
    code, out, err = sixtries_cli(*command)
    used = {"secret": ["Mot"], "guesses": ["Try 1", "Try 2"]}
    assert json.loads(out)["columns"] == [{"where": "a.csv", "used": used, "unused": ["Mood"]}]
    assert "a.csv: read secret from 'Mot'; guesses from 'Try 1', 'Try 2'; not used: 'Mood'" in err
    assert code == 0


def test_a_folder_with_a_file_for_each_game_and_its_games_saved_twice(tmp_path):
    (logs := tmp_path / "logs").mkdir()
    for name, value in {"1": ABBEY, "2": MOIST, "all": [ABBEY, MOIST], "config": {"n": 2}}.items():
        (logs / f"{name}.json").write_text(json.dumps(value))
    pandas.DataFrame([ABBEY, MOIST]).to_csv(logs / "all.csv")
    run = import_games(logs, tmp_path / "run", grade=False)
    assert (run.imported, run.known, run.other_files) == (4, 2, 1)


def test_files_of_one_name_are_players_of_their_folders(tmp_path):
    for name, game in (("ann", ABBEY), ("ben", MOIST)):
        (tmp_path / "logs" / name).mkdir(parents=True)
        (tmp_path / "logs" / name / "games.json").write_text(json.dumps([game]))
    run = import_games(tmp_path / "logs", tmp_path / "run", grade=False)
    assert played(run) == [("ann/games", *TWO[0]), ("ben/games", *TWO[1])]


def test_games_on_one_secret_are_parted_by_their_days_and_an_error_is_no_loss(bring):
    text = "date,secret,guess,status\n2024-01-01,abbey,crane,timeout\n2024-02-01,abbey,abbey,won"
    assert [game[1:3] for game in games_in(bring(text))] == [
        ("crane:aapap", "errored"),
        ("abbey:ccccc", "won"),
    ]


def chat(*said):
    return [{"role": ("assistant", "user")[n % 2], "content": text} for n, text in enumerate(said)]


def called(word, tool="guess_word"):
    function = {"name": tool, "arguments": json.dumps({"word": word})}
    return {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": function}]}


@pytest.mark.parametrize(
    ("messages", "refused"),
    [
        (chat("Not moist.\nANSWER: crane", "⬛⬛🟨⬛🟨", "**ABBEY**", "You won!", "Thanks!"), 0),
        (chat("<guess>[crane]</guess>", "C R A N E\nX X Y X Y", '{"guess": "abbey"}'), 0),
        (chat("Guess: c r a n e", "Known: _____", "Guess: abbez", "Hm.", "Guess: abbey"), 1),
        (chat("crane", "BBYBY", "moist", "Invalid word.\nBBYBY", "I wonder.", "?", "abbey"), 2),
        (chat("crane", "crane BBYBY", "abbey", "crane BBYBY\nabbey GGGGG"), 0),
        ([called("crane"), {"role": "tool", "content": "CRANE -> aapap"}, called("abbey")], 0),
        ([called("crane", "play"), {"role": "tool", "content": "BBYBY"}, called("abbey")], 0),
        (chat("crane", "C, R and N are not in the word. Invalid words cost a turn.", "abbey"), 0),
        (chat("crane", "Tokens left: 12000\nKnown: ____Y", "abbey"), 0),
        ([{"role": "model", "parts": [{"text": word}]} for word in ("crane", "abbey")], 0),
        ([{"from": "gpt", "value": word} for word in ("crane", "abbey")], 0),
        (json.dumps(chat([{"type": "text", "text": "crane"}], "", "abbey")), 0),
    ],
)
def test_a_transcript_is_read_by_our_parsers_and_by_the_games_answers(bring, messages, refused):
    run = bring([{"secret": "abbey", "conversation": messages}])
    (game,) = run.games_table()
    assert (played(run), run.wrong_feedback) == ([("games", "abbey", "crane abbey")], 0)
    assert (game["rejected"], game["faults"].count("played_on_after_end")) == (refused, 0)


def test_a_transcript_keeps_its_replies(tmp_path):
    (game,) = import_games(INPUTS / "transcript.json", tmp_path, grade=False).games()
    assert (game.replies[0].reasoning, game.replies[0].text) == ("hm", "<answer>slate</answer>")
    assert game.prompts()[2][-1].text == "manor -> GGGYB"


def test_a_guess_that_only_the_other_harness_could_read_is_not_made_up(bring):
    with pytest.raises(InputError, match="no guess can be read in reply 1, yet it got colours"):
        bring([{"secret": "abbey", "messages": chat("either crane or slate, I think", "BBYBY")}])


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    """Runs under many rules, with two entries of one player, an errored game and a refusal."""
    folder, options = tmp_path_factory.mktemp("ours"), {"limit": 4, "grade": False}
    sixtries.evaluate(["random", "entropy"], out=folder / "standard", **options)
    sixtries.evaluate("random", mode="hard", max_guesses=8, out=folder / "custom", **options)
    sixtries.evaluate("random", variant="Wordle-v0-lying", out=folder / "lying", **options)
    sixtries.evaluate("random", split="puzzles", out=folder / "puzzles", **options)
    model = sixtries.ScriptedModel(lambda request: sixtries.Reply("ANSWER: crane"))
    players = ["workflow", "workflow,example=yes"]
    sixtries.evaluate(players, model, variant="Wordle-v0", out=folder / "model", **options)
    return folder


@pytest.mark.parametrize("what", ["games", "moves"])
@pytest.mark.parametrize("name", ["games.csv", "games.jsonl"])
def test_our_exports_come_back_under_their_own_rules(sixtries_cli, ours, what, name):
    def facts(games):
        return sorted((g["variant"], g["secret"], g["rows"], g["outcome"]) for g in games)

    whole = [ours / each for each in ("standard", "custom", "model")]
    assert (
        sixtries_cli("export", what, *whole, ours / "lying", ours / "puzzles", "--out", name)[0]
        == 0
    )
    run = import_games(name, "run", grade=False)
    before = [game for each in whole for game in sixtries.load_run(each).games_table()]
    assert facts(run.games_table()) == facts(before)
    assert len([each for each in run.results if "workflow" in each.entry]) == 2
    assert sorted(each.why[:22] for each in run.skipped) == [
        *["it is a puzzle, and im"] * 4,
        *["it was played with lie"] * 4,
    ]


@pytest.mark.parametrize("what", ["games", "moves"])
def test_an_export_keeps_wrong_colours_wrong(sixtries_cli, bring, what):
    bring("secret,guesses,feedback\nabbey,kebab abbey,ppcpp\nmoist,,")
    assert sixtries_cli("export", what, "run", "--out", "again.csv")[0] == 0
    run = import_games("again.csv", "other", grade=False)
    assert run.games_table()[0]["shown_rows"] == ["kebab:ppcpp", "abbey:ccccc"]
    assert [game.outcome for game in run.games()][1:] == (["errored"] if what == "games" else [])


def test_our_puzzles_are_known_whatever_columns_are_named(sixtries_cli, ours):
    assert sixtries_cli("export", "games", ours / "puzzles", "--out", "puzzles.csv")[0] == 0
    for column in ("score=", "player=run"):
        with pytest.raises(InputError, match="it is a puzzle"):
            import_games("puzzles.csv", "run", column=column)


def test_a_persons_games_show_no_cost_and_an_errored_models_is_unknown(sixtries_cli, tmp_path):
    (tmp_path / "mine.csv").write_text("secret,guesses,player\nabide,crane abide,Ann\n")
    sixtries_cli("import", "mine.csv", "--out", "mine")
    code, out, _ = sixtries_cli("grade", "mine", "--details")
    assert code == 0 and "Ann" in out and "cost" not in out
    (tmp_path / "theirs.csv").write_text("secret,guesses,model,outcome\nabide,crane,m,error\n")
    sixtries_cli("import", "theirs.csv", "--out", "theirs")
    (result,) = sixtries.load_run(tmp_path / "theirs").results
    assert (result.errored, result.cost) == (1, None)
