import json
import random
import threading
from dataclasses import replace
from statistics import fmean

import pytest
from msgspec import structs

import sixtries
from sixtries import Lexicon, ScriptedModel
from sixtries.evaluation.grading import EarlyGrader, grade_folder
from sixtries.game.lexicon import load_lexicon
from sixtries.records.folder import RunFolder
from sixtries.records.storage import read_lines, write_lines
from sixtries.review.games import games_of, open_runs
from sixtries.review.grading import Ungraded
from sixtries.review.stored_grades import StoredGrade
from sixtries.review.tables import game_row
from sixtries.stats.measures import ADJUSTED_SCORE, WIN_RATE

ANSWERS = load_lexicon().answers[::6]
SMALL = sixtries.variant(lexicon=Lexicon.of(ANSWERS), max_guesses=4)


def read_grades(folder):
    return {each.key: each for each in read_lines(folder.path / "grades.jsonl", StoredGrade)}


class Sloppy:
    """Mostly sound, with the odd wasted guess or walk-out: its loss has a long tail."""

    uses_model = False

    async def play(self, game):
        while not (board := await game.board()).over and game.random.random() > 0.01:
            words = ANSWERS if board.rows and game.random.random() < 0.1 else None
            await game.guess(game.random.choice(words) if words else board.candidates().words[0])


@pytest.fixture(scope="module")
def whole_list(tmp_path_factory):
    players = ["random", "entropy", "optimal", Sloppy]
    return sixtries.evaluate(
        players, variant=SMALL, split="all", out=tmp_path_factory.mktemp("all")
    )


def test_optimal_really_plays_the_nyt_list_in_7883_guesses(sixtries_cli):
    command = "eval --player optimal --variant Wordle-v0 --split all --json --out run"
    (result,) = json.loads(sixtries_cli(*command.split())[1])["results"]
    games = list(sixtries.load_run("run").games())
    assert (len({game.secret for game in games}), result["won"]) == (2309, 2309)
    assert sum(len(game.rows) for game in games) == 7883
    assert (result["loss_per_game"], result["best_move_rate"], result["exact_rate"]) == (0, 1, 1)
    assert result["luck_per_game"] == pytest.approx(0, abs=1e-9)


def test_with_no_model_eval_plays_the_three_baselines(sixtries_cli):
    _, out, _ = sixtries_cli("eval", "--limit", 4, "--no-grade", "--json")
    results = json.loads(out)["results"]
    assert [(r["entry"], r["adjusted_score"]) for r in results] == [
        (name, None) for name in ("random", "entropy", "optimal")
    ]


def test_par_plus_loss_minus_luck_is_the_score_of_every_game(whole_list):
    games = whole_list.games_table()
    assert {game["outcome"] for game in games} == {"won", "lost", "forfeited"}
    for game in games:
        assert game["par"] + game["loss"] - game["luck"] == pytest.approx(game["score"])


def test_over_a_whole_list_a_deterministic_players_luck_is_zero(whole_list):
    _, entropy, optimal, _ = whole_list.results
    for result in (entropy, optimal):
        assert result.adjusted_score == pytest.approx(result.mean_score, abs=1e-9)
    assert optimal.mean_score == pytest.approx(optimal.par) and entropy.loss_per_game > 0
    assert not any(result.warnings for result in whole_list.results)


@pytest.mark.parametrize(("games", "trials"), [(30, 1500), (200, 500)])
@pytest.mark.parametrize("entry", ["random", "Sloppy"])
def test_the_intervals_cover_as_stated(whole_list, entry, games, trials):
    every = map(game_row, games_of(open_runs([whole_list.folder])))
    rows = sorted((row for row in every if row.entry == entry), key=lambda row: row.key)
    chance, won, adjusted = random.Random(games), [], []
    truths = {measure: measure.figure(rows).value for measure in (WIN_RATE, ADJUSTED_SCORE)}
    for _ in range(trials):
        drawn = [
            structs.replace(row, secret=str(i))
            for i, row in enumerate(chance.choices(rows, k=games))
        ]
        for measure, covered in ((WIN_RATE, won), (ADJUSTED_SCORE, adjusted)):
            low, high = measure.figure(drawn).interval
            covered.append(low <= truths[measure] <= high)
    print(f"{entry}, {games} games: win rate {fmean(won):.1%}, adjusted {fmean(adjusted):.1%}")
    assert 0.93 <= fmean(won) <= 0.99 and 0.93 <= fmean(adjusted) <= 0.99


def test_an_old_run_is_graded_without_its_model(sixtries_cli):
    model = ScriptedModel([f"ANSWER: {ANSWERS[0]}"] * 2 + ["GIVE UP"])
    before = sixtries.evaluate("router", model, variant=SMALL, limit=3, grade=False, out="run")
    assert before.results[0].adjusted_score is None
    (result,) = json.loads(sixtries_cli("grade", "run", "--json")[1])["results"]
    assert result["par"] + result["loss_per_game"] - result["luck_per_game"] == pytest.approx(5)
    assert (result["faults"]["repeated_guess"], result["faults"]["stopped_early"]) == (3, 3)
    assert len(model.requests) == 9

    (before.folder / "grades.jsonl").write_text("damaged\n")
    assert sixtries.load_run("run").results[0].adjusted_score is None
    assert sixtries.grade("run").results[0].adjusted_score == result["adjusted_score"]


def test_unproven_grades_are_marked_and_more_effort_proves_them(sixtries_cli, tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(load_lexicon().answers[1::5]))
    command = "eval --player random --answers words.txt --guesses words.txt --limit 2 --effort 0"
    _, out, err = sixtries_cli(*command.split(), "--out", "run")
    assert "not proven" in out and "`sixtries book`" in err
    _, out, err = sixtries_cli("grade", "run")
    assert "~" not in out and "`sixtries book`" not in err
    assert all(each.game.exact for each in read_grades(RunFolder.open("run")).values())


def test_less_effort_never_replaces_the_grades_of_more(sixtries_cli, tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(load_lexicon().answers[1::3]))
    command = "eval --player random --answers words.txt --guesses words.txt --limit 2 --out run"
    assert "not proven" in sixtries_cli(*command.split(), "--effort", 0.003)[1]
    before = read_grades(RunFolder.open("run"))
    _, _, err = sixtries_cli("grade", "run", "--effort", 0)
    assert read_grades(RunFolder.open("run")) == before
    assert "grades of 2 games" in err and "--effort above 0.003" in err


def test_grades_made_with_no_limit_on_effort_are_read_back(tmp_path):
    run = sixtries.evaluate("random", variant=SMALL, limit=2, grade=False, out=tmp_path / "run")
    assert sixtries.grade(run.folder, effort=float("inf")).results[0].exact_rate == 1


def ungraded(out, variant=SMALL, limit=6):
    run = sixtries.evaluate("random", variant=variant, limit=limit, grade=False, out=out)
    return RunFolder.open(run.folder)


def test_games_that_were_graded_early_are_stored_and_not_graded_again(tmp_path, monkeypatch):
    folder, late = ungraded(tmp_path / "early"), ungraded(tmp_path / "late")
    sixtries.grade(late.path)
    records = list(folder.games())
    with EarlyGrader({SMALL.id: SMALL.rules}, 10) as early:
        for added in [early.add(record) for record in records[:4]]:
            added.result()
    graded, grade = [], Ungraded.graded
    monkeypatch.setattr(Ungraded, "graded", lambda game, e: graded.append(game) or grade(game, e))
    grade_folder(folder.path, 10, lambda done, total: None, unproven_too=False, early=early.grades)
    assert set(graded) == set(map(Ungraded.of, records[4:]))
    assert read_grades(folder) == read_grades(late)


def test_the_end_of_the_games_ends_early_grading_of_any_length(tmp_path):
    nyt = load_lexicon()
    huge = sixtries.variant(lexicon=Lexicon.of(nyt.guesses[::3], nyt.guesses))
    (record,) = ungraded(tmp_path / "run", huge, 1).games()
    with EarlyGrader({huge.id: huge.rules}, float("inf")) as early:
        added = early.add(record)
        with pytest.raises(TimeoutError):
            added.result(0.3)
    assert added.done() and not early.grades


def test_ctrl_c_ends_grading_on_every_thread_and_keeps_what_was_done(tmp_path):
    folder = ungraded(tmp_path / "run", limit=40)

    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade_folder(folder.path, 10, interrupt, unproven_too=False)
    assert not [thread for thread in threading.enumerate() if "sixtries-search" in thread.name]
    assert len(read_grades(folder)) == 3
    assert sixtries.grade(folder.path).results[0].exact_rate == 1


def test_luck_beyond_chance_and_chosen_secrets_are_warned_of(tmp_path):
    pool = {task.secret for task in sixtries.tasks("test-full", SMALL)}

    class KnowsThePool:
        async def play(self, game):
            while not (board := await game.board()).over:
                await game.guess(next(w for w in board.candidates().words if w in pool))

    (leaked,) = sixtries.evaluate(KnowsThePool, variant=SMALL, out=tmp_path / "a").results
    assert "too far from zero" in leaked.warnings[0]
    own = sixtries.evaluate("random", variant=SMALL, secrets=ANSWERS[:2], out=tmp_path / "b")
    assert "no even draw" in own.results[0].warnings[0]


def test_luck_that_never_varies_is_warned_of_though_it_has_no_interval(tmp_path):
    variant = sixtries.variant(lexicon=Lexicon.of(ANSWERS[:30]), max_guesses=1)

    class KnowsTheSecrets:
        secrets = iter(task.secret for task in sixtries.tasks("all", variant))

        async def play(self, game):
            await game.guess(next(self.secrets))

    options = {"variant": variant, "split": "all", "concurrency": 1, "out": tmp_path}
    (leaked,) = sixtries.evaluate(KnowsTheSecrets(), **options).results
    assert (leaked.won, leaked.luck_ci) == (30, None) and "too far from zero" in leaked.warnings[0]


def test_compare_uses_the_adjusted_score_of_graded_runs(whole_list):
    (found,) = sixtries.compare(f"{whole_list.folder}:optimal", f"{whole_list.folder}:random")
    assert found.verdict == "better" and found.measures["adjusted_score"].significant


def test_new_labels_never_replace_a_proven_grade_with_an_unproven_one(sixtries_cli, tmp_path):
    words = load_lexicon().answers[2::3]
    of = sixtries.variant(answers=words, guesses=words, max_guesses=7)
    folder = ungraded(tmp_path / "run", of, limit=2)
    engine = sixtries.Engine(of.rules, effort=float("inf"), stored=False)
    proven = [Ungraded.of(record).graded(engine) for record in folder.games()]
    old = [structs.replace(each, game=replace(each.game, labelling=1)) for each in proven]
    write_lines(folder.path / "grades.jsonl", old)
    before = read_grades(folder)
    _, _, err = sixtries_cli("grade", folder.path, "--effort", 0)
    assert read_grades(folder) == before and "kept the proven grades of 2 games" in err
