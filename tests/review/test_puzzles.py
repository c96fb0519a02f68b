import hashlib
import json
import random
import shutil
from collections import Counter
from itertools import combinations, islice
from pathlib import Path

import pytest

import sixtries
from sixtries import Board, Engine, InputError, ScriptedModel, tasks, variant
from sixtries.environment.config import EnvConfig
from sixtries.game.kinds import Theme
from sixtries.game.lexicon import load_lexicon
from sixtries.game.puzzles import is_puzzle_id, puzzle_line, read_puzzles, variant_of
from sixtries.game.tasks import is_held_out
from sixtries.review.grades import weigh
from sixtries.review.mining import INFLECTED, Miner
from sixtries.review.near_copies import are_near_copies, families_of
from tests.support.scripts import click, guess

# BATCH, CATCH, HATCH, MATCH and PATCH are left, with two guesses to go.
FAMILY = "probe catch sowed lying fjord quart"
SPLITS = ("puzzles", "puzzles-train")
RETIRED_RUN = Path(__file__).parents[1] / "runs" / "format_2_puzzles"  # five of the first edition


@pytest.fixture
def family(tmp_path):
    (path := tmp_path / "family.txt").write_text(FAMILY)
    return path


def shipped():
    return [each for split in SPLITS for each in tasks(split)]


def near_copies(puzzles):
    marked = [(words, {*words, *families_of(words)}) for words in words_left(puzzles)]
    related = [(a, b) for (a, ours), (b, theirs) in combinations(marked, 2) if ours & theirs]
    return [pair for pair in related if are_near_copies(*pair)]


def words_left(puzzles):
    return [each.board.candidates().words for each in puzzles]


def test_the_splits_are_legal_and_apart():
    test, train = tasks("puzzles"), tasks("puzzles-train")
    assert len({each.secret for each in test}) == len(test) == 150 < len(train)
    assert {each.kind.theme for each in test[:5]} == set(Theme)
    assert all(is_held_out(each.secret) for each in test)
    assert not any(is_held_out(w) for t in train for w in (t.secret, *(r.word for r in t.given)))
    sets = [{each.start().board.candidates().words for each in split} for split in (test, train)]
    assert sets[0].isdisjoint(sets[1])


@pytest.mark.parametrize(
    ("one", "other", "near"),
    [
        ("batch catch hatch latch", "batch catch match patch", True),
        ("batch catch hatch", "latch match patch watch", True),
        ("found hound pound sound", "gourd mound round wound", True),
        ("catch", "batch catch hatch latch", True),
        ("catch", "batch catch hatch latch match", False),
        ("batch catch hatch latch", "batch bitch botch butch", False),
    ],
)
def test_near_copies_share_a_family_or_many_words(one, other, near):
    assert are_near_copies(one.split(), other.split()) == near
    assert are_near_copies(other.split(), one.split()) == near


def test_no_shipped_puzzle_is_a_near_copy_of_another_in_either_split():
    assert near_copies(shipped()) == []


@pytest.mark.parametrize("split", SPLITS)
def test_every_move_of_every_puzzle_has_the_same_value_under_everyday(split):
    """A value depends only on the words that fit, their weights and the accepted guesses."""
    everyday = load_lexicon("everyday")
    for each in tasks(split):
        ours, words = each.variant.rules, each.board.candidates().words
        assert set(each.board.fitting(everyday.answers)) == set(words), each.id
        assert len(set(everyday.weights_of(words))) == 1
        assert everyday.accepted == ours.lexicon.accepted


def test_no_puzzle_leaves_a_word_that_the_prompt_all_but_rules_out():
    """One left CRIED, FRIED, PRIED, SHIED, SPIED and WEIRD, and called WEIRD a mistake."""
    left = {word for words in words_left(shipped()) for word in words}
    assert left.isdisjoint(INFLECTED)
    answers = set(load_lexicon().answers)
    assert {"cried", "geese", "swept", "taken"} < INFLECTED < answers
    by_suffix = {word for word in answers - INFLECTED if word.endswith("ed")}
    others = {word for word in by_suffix if not word.endswith("eed")}
    assert others == {"abled", "embed", "unfed", "unwed"}


def test_the_splits_are_pinned_since_runs_name_their_puzzles_by_place():
    texts = ("\n".join(map(puzzle_line, tasks(split))) for split in ("puzzles", "puzzles-train"))
    found = [hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts]
    assert found == ["599ca916aa5b", "7867993277a0"]


@pytest.mark.parametrize("theme", Theme)
def test_no_verdict_hangs_on_the_answer_list(theme):
    """The same rules, with every common word as a possible secret, give the same verdicts."""
    ours = variant_of(theme).rules
    wider = variant(answers=ours.lexicon.common, mode=ours.mode).rules
    shipped = [each for each in tasks("puzzles") if each.kind.theme == theme]
    for each in random.Random(0).sample(shipped, 4):
        boards = each.board, Board(wider, each.given)
        best = [Engine(board.rules).best_guess(board) for board in boards]
        for word in (*best, *boards[1].candidates().words):
            assert len({weigh(Engine(b.rules), b, word).loss < 0.15 for b in boards}) == 1


def test_optimal_solves_all_and_a_fitting_word_fails_the_probes(tmp_path):
    run = sixtries.evaluate(["optimal", "random"], split="puzzles", out=tmp_path)
    optimal, fitting = run.results
    assert all((s.solved_rate, s.mean_loss) == (1, 0) for s in optimal.puzzles.values())
    assert optimal.puzzles["all"].puzzles == optimal.answered == len(tasks("puzzles"))
    assert fitting.puzzles["probe"].solved == 0 and fitting.puzzles["one_word"].solved_rate == 1
    assert max(fitting.puzzles[theme].solved_rate for theme in ("trap", "wide")) < 0.5
    whole_games = (fitting.win_rate, fitting.mean_score, fitting.adjusted_score, fitting.par)
    assert whole_games == (None,) * 4 and (fitting.won, fitting.lost) == (0, 0)
    (found,) = sixtries.compare(tmp_path)
    assert list(found.measures) == ["solved_rate", "mean_loss", "legal_rate"]
    assert found.verdict == "better"


@pytest.mark.parametrize(
    ("player", "reply"),
    [
        ("chat", "chomp"),
        ("workflow", "ANSWER: chomp"),
        ("router", "ANSWER: chomp"),
        ("tools", guess("chomp")),
        ("agent", click("chomp")),
    ],
)
def test_every_level_sees_the_position_and_gets_one_call(player, reply, family, tmp_path):
    model = ScriptedModel([reply])
    run = sixtries.evaluate(player, model, puzzles=family, out=tmp_path / "run")
    (request,), (game,) = model.requests, run.games_table()
    assert "QUART" in " ".join(message.text for message in request.messages)
    assert (game["outcome"], game["solved"], game["faults"]) == ("answered", True, [])


def test_hitting_the_secret_is_no_better_than_any_other_fitting_word(family, tmp_path):
    def played(reply):
        out = tmp_path / reply[-5:]
        run = sixtries.evaluate("router", ScriptedModel([reply]), puzzles=family, out=out)
        return {name: run.games_table()[0][name] for name in ("outcome", "solved", "loss", "luck")}

    hit, miss = played("ANSWER: catch"), played("ANSWER: patch")
    assert hit == miss == {"outcome": "answered", "solved": False, "loss": 0.2, "luck": None}
    assert played("GIVE UP") == {
        "outcome": "forfeited",
        "solved": False,
        "loss": pytest.approx(0.8),
        "luck": None,
    }


def test_a_run_of_puzzles_grows_and_takes_no_other_split_of_puzzles(sixtries_cli):
    command = ("eval", "--player", "random", "--out", "run")
    assert (
        "run sixtries grade"
        in sixtries_cli(*command, "--split", "puzzles", "--limit", 5, "--no-grade")[1]
    )
    code, out, error = sixtries_cli(*command, "--split", "puzzles", "--limit", 10)
    assert code == 0 and "adding 5 tasks" in error and "win rate" not in out
    assert all(word in out for word in ("solved", *Theme))
    assert "A puzzle of the theme" in sixtries_cli("replay", "run", 1)[1]
    assert (
        "split (was puzzles, now puzzles-train)"
        in sixtries_cli(*command, "--split", "puzzles-train")[2]
    )
    assert "puzzles are positions of" in sixtries_cli("eval", "--split", "puzzles", "--lies", 1)[2]


def test_tasks_lists_the_rows_and_the_theme_but_no_secret(sixtries_cli):
    listed = json.loads(sixtries_cli("tasks", "--split", "puzzles", "--json")[1])["tasks"]
    assert min(Counter(each["theme"] for each in listed).values()) == 30
    assert all(each["rows"] and "secret" not in each for each in listed)


def test_mining_finds_the_shipped_puzzles_again():
    (first,) = islice(Miner(held_out=True, seed=0).puzzles(Theme.TRAP), 1)
    assert puzzle_line(first) == puzzle_line(tasks("puzzles")[3])


def test_a_private_set_has_no_near_copy_of_a_public_puzzle_or_of_a_file(sixtries_cli, monkeypatch):
    monkeypatch.setattr("sixtries.review.mining.PATIENCE", 300)
    assert sixtries_cli("puzzles", "--count", 1, "--out", "one.txt")[0] == 0
    assert sixtries_cli("puzzles", "--count", 1, "--unlike", "one.txt", "--out", "two.txt")[0] == 0
    private, public = [*read_puzzles("one.txt"), *read_puzzles("two.txt")], shipped()
    assert len(private) >= 4 and all(is_held_out(each.secret) for each in private)
    assert near_copies([*private, *public]) == []


def test_a_theme_that_is_used_up_is_named(sixtries_cli, monkeypatch):
    monkeypatch.setattr("sixtries.review.mining.PATIENCE", 100)
    code, out, error = sixtries_cli("puzzles", "--count", 3, "--json")
    assert code == 0 and "trap" in json.loads(out)["used_up"]
    assert "the theme trap gave only" in error and "English has few" in error


def test_an_id_of_the_first_edition_names_no_puzzle_of_today():
    old, new = "Wordle-v0_puzzles1", tasks("puzzles")[0].id
    assert is_puzzle_id(old) and is_puzzle_id(new) and new == "Wordle-v0_puzzles-v2-1"
    catalogue = EnvConfig().catalogue
    assert catalogue.find({"id": new}) == tasks("puzzles")[0]
    with pytest.raises(InputError, match="another edition"):
        catalogue.find({"id": old})


def test_a_run_of_the_first_edition_goes_on_with_its_own_puzzles(sixtries_cli):
    shutil.copytree(RETIRED_RUN, "old")
    before = {game["task"] for game in sixtries.load_run("old").games_table()}
    command = ("eval", "--player", "entropy", "--split", "puzzles")
    code, _, error = sixtries_cli(*command, "--limit", 5, "--repeats", 2, "--out", "old")
    assert code == 0 and "5 puzzles of an earlier edition" in error
    games = [game for game in sixtries.load_run("old").games_table() if game["player"] == "entropy"]
    assert len(games) == 10 and {game["task"] for game in games} == before

    for more in (["--limit", 6], []):
        code, _, error = sixtries_cli(*command, *more, "--out", "old")
        assert code == 2 and "give --limit 5" in error
    assert (
        "other variants"
        in sixtries_cli(*command, "--limit", 5, "--variant", "Wordle-v0", "--out", "old")[2]
    )

    assert sixtries_cli(*command, "--limit", 5, "--out", "new")[0] == 0
    assert "in common" in " ".join(sixtries_cli("compare", "old:entropy", "new:entropy")[1:])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no puzzles"),
        ("easy catch crane", "line 1: unknown theme"),
        ("\nprobe catch", "line 2: write a theme"),
        ("probe catch zzzzz", "line 1: no game under way"),
        ("probe catch cat", "line 1: the guess has 3 letters"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, message, family):
    family.write_text(text)
    with pytest.raises(InputError, match=message):
        read_puzzles(family)


def test_a_file_reads_as_a_spreadsheet_saves_it(family):
    clean = read_puzzles(family)
    family.write_text(f"# mine\r\n{FAMILY.upper().replace(' ', ';')};;\r\n\r\n", "utf-8-sig")
    assert read_puzzles(family) == clean
