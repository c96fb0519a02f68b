"""Importing a later version of a log leaves each game once, and takes no other log's away."""

import shutil
from functools import partial
from pathlib import Path

import pytest

import sixtries
from sixtries import import_games, load_run
from tests.support.importing import INPUTS, as_workbook, games_in, played
from tests.support.processes import die_at_the_replacing_of, start

DIARY = (INPUTS / "diary.csv").read_text()
NEW_ROW = "13/02/2024,level,crane level\n"
GAMES = ["abide crane abide", "stoop crane stoop"]
STORED = Path(__file__).parents[1] / "runs"


def games(run):
    return [f"{secret} {guesses}" for _, secret, guesses in played(run)]


def counts(run):
    return run.imported, run.updated, run.known


def test_a_new_row_makes_the_dates_clear(bring):
    bring(DIARY)
    run = bring(DIARY + NEW_ROW)
    assert [game[3] for game in games_in(run)] == ["2024-02-01", "2024-02-03", "2024-02-13"]
    assert (counts(run), counts(bring(DIARY + NEW_ROW))) == ((1, 2, 0), (0, 0, 3))


@pytest.mark.parametrize("later", ["new/diary.csv", "new/diary (1).csv", "old/diary.csv"])
def test_a_moved_file_that_has_grown(bring, tmp_path, later):
    bring(DIARY, "old/diary.csv")
    shutil.rmtree(tmp_path / "old")
    assert counts(bring(DIARY, later)) == (0, 0, 2)
    header, rows = DIARY.split("\n", 1)
    run = bring(f"{header}\n{NEW_ROW}{rows}", later)
    assert played(run) == [("diary", *g.split(" ", 1)) for g in [*GAMES, "level crane level"]]
    mended = bring(f"{header}\n{NEW_ROW}{rows.replace('crane stoop', 'slate stoop')}", later)
    assert counts(mended) == (0, 1, 2)


def test_the_same_table_saved_as_a_workbook(tmp_path):
    import_games(INPUTS / "diary.csv", tmp_path / "run", grade=False)
    book = as_workbook(INPUTS / "diary.csv", tmp_path)
    assert counts(import_games(book, tmp_path / "run", grade=False)) == (0, 0, 2)


@pytest.mark.parametrize(
    ("typo", "folder"),
    [
        *(("stoop,crank stoop", "."), ("stoop,crank stoop", "renamed"), ("stoop,slate stoop", ".")),
        *(("stood,crane stoop", "."), ("stood,crane stood", "."), ("stood,crane stood", "renamed")),
        *(("stoop,crane", "."), ("stoop,stoop", "."), ("stoop,crane slate stoop", ".")),
    ],
)
def test_a_mended_row_takes_the_place_of_the_old_one(bring, tmp_path, typo, folder):
    bring(DIARY.replace("stoop,crane stoop", typo), grade=True)
    run = bring(DIARY, f"{folder}/games.csv", grade=True)
    assert (games(run), counts(run)) == (GAMES, (0, 1, 1))
    assert (tmp_path / "run" / "imported-secrets.txt").read_text() == "abide\nstoop\n"
    fresh = import_games(tmp_path / folder / "games.csv", tmp_path / "fresh")
    assert run.results[0].adjusted_score == fresh.results[0].adjusted_score


def test_a_mended_date_or_name(bring):
    text = "date,player,secret,guesses\n2024-02-01,ann,abide,abide\n2024-02-02,ann,stoop,stoop\n"
    bring(text.replace("02,ann", "20,anm"))
    run = bring(text)
    assert ([each.entry for each in run.results], games_in(run)[1][3]) == (["ann"], "2024-02-02")


def test_a_game_that_turns_out_to_have_wrong_colours_loses_its_grade(bring):
    bring("secret,guesses\nabbey,kebab abbey", grade=True)
    (game,) = bring("secret,guesses,feedback\nabbey,kebab abbey,ppcpp", grade=True).games_table()
    assert (game["wrong_feedback"], game["loss"]) == (1, None)


@pytest.mark.parametrize("options", [{"mode": "hard"}, {"max_guesses": 1}, {"lexicon": "original"}])
def test_other_rules_replace_the_old_ones_and_another_player_can_join(bring, tmp_path, options):
    bring(DIARY)
    run = bring(DIARY, **options)
    assert counts(run) == (0, 2, 0)
    assert [game.variant for game in run.games()] == [sixtries.variant(**options).id] * 2
    secrets = run.folder / "imported-secrets.txt"
    joined = sixtries.evaluate("random", secrets=secrets, out=run.folder, grade=False, **options)
    assert [(each.played, each.partial) for each in joined.results] == [(2, False)] * 2


@pytest.mark.parametrize(
    ("later", "name"),
    [
        ("m,abide,slate abide\nm,stoop,slate stoop\nm,level,slate level", "a/results.csv"),
        ("n,abide,crane abide\nn,stoop,crane stoop\nn,level,crane level", "a/results.csv"),
        ("m,abide,crane abide\nm,stoop,crane stoop\nm,level,slate level", "b/results.csv"),
        ("m,abide,crane abide\nm,mango,crane mango\nm,moist,crane moist", "a/other.csv"),
    ],
    ids=["saved over", "another model", "a second run", "one game alike"],
)
def test_another_runs_games_are_all_added(bring, later, name):
    first = "m,abide,crane abide\nm,stoop,crane stoop\nm,level,crane level"
    bring(f"model,secret,guesses\n{first}", "a/results.csv")
    assert counts(bring(f"model,secret,guesses\n{later}", name)) == (3, 0, 0)


FOUR = "abbey,crane abbey\nmango,crane mango\nfrost,crane slate frost\nchair,crane moist chair\n"


def of_a_model(rows):
    return "secret,guesses,model\n" + rows.replace("\n", ",gpt\n")


def test_a_second_run_that_is_half_alike_replaces_nothing(bring):
    bring(of_a_model(FOUR))
    rerun = FOUR.replace("slate frost", "moist frost").replace("moist chair", "chair")
    assert counts(bring(of_a_model(rerun))) == (2, 0, 2)


def test_a_move_is_remembered_and_an_old_copy_undoes_no_mend(bring):
    bring(of_a_model(FOUR), "a/games.csv", grade=True)
    moved = bring(of_a_model(FOUR), "b/games.csv")
    assert counts(moved) == (0, 0, 4)
    assert None not in [game["loss"] for game in moved.games_table()]
    assert counts(bring(of_a_model(FOUR.replace("moist", "slate")), "b/games.csv")) == (0, 1, 3)
    run = bring(of_a_model(FOUR), "backup.csv")
    assert (counts(run), games(run)[3]) == ((0, 0, 4), "chair crane slate chair")


def test_a_name_that_was_misspelt_in_every_row(bring):
    bring(of_a_model(FOUR).replace("gpt", "gtp"))
    assert [(each.entry, each.played) for each in bring(of_a_model(FOUR)).results] == [("gpt", 4)]


def test_another_column_for_the_secret_replaces_what_was_misread(bring):
    text = "word,truth,guesses\nslate,abbey,crane slate\nmoist,frost,crane moist"
    bring(text)
    assert games(bring(text, column="secret=truth")) == ["abbey crane slate", "frost crane moist"]


def test_another_persons_file_is_theirs_though_it_has_the_same_games(bring):
    bring(f"secret,guesses\n{FOUR}", "ann.csv")
    run = bring(f"secret,guesses\n{FOUR}level,level", "ben.csv")
    assert [(each.entry, each.played) for each in run.results] == [("ann", 4), ("ben", 5)]


def test_the_pages_state_is_saved_over_as_a_game_goes_on_and_on_the_next_day(bring):
    for secret in ("mango", "frost"):
        bring({"solution": secret, "boardState": [secret]}, "state.json")
    for secret, board in (("light", "slate"), ("light", "slate light"), ("night", "slate night")):
        run = bring({"solution": secret, "boardState": board.split()}, "state.json")
    assert games(run)[2:] == ["light slate light", "night slate night"]


def test_a_removed_row_stays_and_a_backup_beside_the_file_changes_nothing(bring, tmp_path):
    bring(DIARY.replace("crane stoop", "crank stoop"), "mine/diary.csv")
    shutil.copy(tmp_path / "mine/diary.csv", tmp_path / "mine/backup.csv")
    (tmp_path / "mine/diary.csv").write_text(DIARY)
    assert games(import_games(tmp_path / "mine", tmp_path / "run", grade=False)) == GAMES
    assert games(bring(DIARY.rsplit("03/", 1)[0], "mine/diary.csv")) == GAMES


def test_a_renamed_folder_of_episodes(tmp_path):
    shutil.copytree(INPUTS / "clem-older", tmp_path / "logs")
    import_games(tmp_path / "logs", tmp_path / "run", grade=False)
    renamed = (tmp_path / "logs").rename(tmp_path / "renamed")
    assert counts(import_games(renamed / "wordle", tmp_path / "run", grade=False)) == (0, 0, 1)


def test_a_run_of_format_2_knows_its_logs(bring, tmp_path):
    shutil.copytree(STORED / "format_2_import", tmp_path / "run")
    before = len(list(load_run(tmp_path / "run").games()))
    text = (Path(__file__).parents[2] / "examples" / "my-games.csv").read_text()
    assert counts(bring(text, "my-games.csv")) == (0, 0, 3)
    run = bring(text.replace("kebab", "cabby") + "2026-01-08,example,moist,moist\n", "my-games.csv")
    assert (counts(run), len(games(run))) == ((1, 1, 2), before + 1)


def test_a_list_of_secrets_joins_an_import_in_any_order_and_can_grow(bring, tmp_path):
    def play(*secrets):
        return sixtries.evaluate("random", secrets=secrets, out=tmp_path / "run", grade=False)

    play("stoop")
    bring(DIARY)  # whose ABIDE takes the second line's id
    run = play("stoop", "level", "abide", "stoop")
    assert [(each.entry, each.played) for each in run.results] == [("random", 4), ("games", 2)]
    assert sixtries.compare(run.folder)[0].games >= 2
    assert len({game.task.id for game in run.games() if game.secret == "abide"}) == 1


@pytest.mark.parametrize(
    ("name", "occasion"),
    [
        *(("tasks.jsonl", 1), ("manifest.json", 1), ("grades.jsonl", 1), ("games.jsonl", 1)),
        *(("tasks.jsonl", 2), ("manifest.json", 2), ("tasks.jsonl", 3)),
    ],
)
def test_a_kill_while_games_are_replaced_loses_none(bring, tmp_path, name, occasion):
    bring(DIARY.replace("abide", "abode"))
    (tmp_path / "games.csv").write_text(DIARY)
    command = ("import", tmp_path / "games.csv", "--out", tmp_path / "run", "--no-grade")
    kill = partial(die_at_the_replacing_of, name, "after", occasion)
    process = start(*command, log=tmp_path / "log", first=kill)
    process.join()
    assert process.exitcode == -9
    assert len(games(load_run(tmp_path / "run"))) == 2
    assert games(bring(DIARY)) == GAMES
