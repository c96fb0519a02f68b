import io
import json
import random
from collections import Counter
from pathlib import Path

import pytest

import sixtries
from tests.report.sample_runs import SMALL, thinker


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines) + "\n"))


def test_play_shows_tiles_and_a_keyboard_and_ends_with_share_text(sixtries_cli, typing):
    typing("crane", "", "zzzzz", "[/red]", "ABIDE")
    code, out, err = sixtries_cli("play", "--secret", "abide", "--mode", "hard")
    assert (code, out) == (0, "sixtries 2/6*\n\n⬜⬜🟨⬜🟩\n🟩🟩🟩🟩🟩\n")
    assert " C   R  (A)  N  [E]" in err and " Q  W [E] -  T " in err
    assert "ZZZZZ was rejected: Not in word list" in err and "[/RED] was rejected" in err


def test_a_random_secret_is_an_everyday_word_drawn_by_weight(sixtries_cli, typing, monkeypatch):
    dice = random.Random(0)
    monkeypatch.setattr("random.Random", lambda: dice)

    def secrets(count, *options):
        typing()
        runs = (sixtries_cli("play", "--json", *options) for _ in range(count))
        return [json.loads(out)["secret"] for _, out, _ in runs]

    weights = sixtries.variant(lexicon="everyday").rules.lexicon.weights_of(secrets(30))
    assert 24 <= weights.count(40) < 30
    Path("weights.csv").write_text("word,weight\ncrane,1000\nslate,1\n")
    assert secrets(8, "--weights", "weights.csv") == ["crane"] * 8


def test_the_end_of_input_gives_up(sixtries_cli, typing):
    typing("crane")
    code, out, _ = sixtries_cli("play", "--seed", 3, "--json")
    game = json.loads(out)
    assert (code, game["outcome"], game["secret"]) == (0, "forfeited", sixtries.task(seed=3).secret)


def test_a_person_can_be_scored_like_a_model(sixtries_cli, typing):
    Path("secrets.txt").write_text("abide\ngloom")
    typing("crane", "abide", "crane")
    _, out, _ = sixtries_cli(
        "eval", "--player=human", "--secrets=secrets.txt", "--no-grade", "--json"
    )
    (result,) = json.loads(out)["results"]
    assert (result["won"], result["forfeited"], result["mean_score"]) == (1, 1, 4.5)


def test_tasks_hide_their_secrets_unless_asked(sixtries_cli):
    hidden = json.loads(sixtries_cli("tasks", "--json")[1])["tasks"]
    first = {"id": "Wordle-v0_seed10000", "env_id": "Wordle-v0", "variant": "Wordle-v0"}
    assert len(hidden) == 200 and hidden[0] == first | {
        "seed": 10000,
        "split": "test",
        "kind": "game",
    }
    assert sixtries_cli("tasks", "--limit", 1)[1] == "Wordle-v0_seed10000\n"
    assert sixtries_cli("tasks", "--limit", 1, "--reveal")[1] == "Wordle-v0_seed10000  stoop\n"


def test_own_lists_set_the_length_and_secrets_are_numbered(sixtries_cli):
    Path("answers.txt").write_text("größer\nkleine")
    options = ("--answers", "answers.txt", "--secrets", "answers.txt", "--reveal", "--json")
    listed = json.loads(sixtries_cli("tasks", *options)[1])["tasks"]
    assert [(t["id"][:11], t["id"][-6:], t["secret"]) for t in listed] == [
        ("Wordle-6x6-", "_line1", "größer"),
        ("Wordle-6x6-", "_line2", "kleine"),
    ]


class Quitter:
    uses_model = False

    async def play(self, game):
        await game.guess("zzzzz")


class Crasher:
    async def play(self, game):
        raise KeyError


def test_compare_takes_entries_of_one_run_or_two_runs(sixtries_cli):
    secrets = [task.secret for task in sixtries.tasks("test", "Wordle-v0")]
    sixtries.evaluate(["random", Quitter], secrets=secrets[:20], repeats=2, grade=False, out="a")
    sixtries.evaluate("random", variant="Wordle-v0", seed=1, limit=15, grade=False, out="b")

    code, out, _ = sixtries_cli("compare", "a:Quit", "a:random")
    assert code == 0 and "Quitter is worse than random in win rate and score." in out
    assert "not_a_word a game" in out and "pass^k" in out
    assert sixtries_cli("compare", "a")[1].count("random is better than Quitter") == 1

    # The ids differ, since one run named its secrets; the games are the same.
    (found,) = json.loads(sixtries_cli("compare", "a", "b", "--json")[1])["comparisons"]
    assert (found["a"], found["b"], found["games"]) == ("a:random", "b:random", 15)
    assert found["verdict"] == "cannot_tell" and "more games" in found["sentence"]
    assert (
        "Left out of a:random: 25 games that had no partner."
        in sixtries_cli("compare", "a", "b")[1]
    )

    sixtries.evaluate(["random", "entropy", Crasher], secrets=secrets[:4], grade=False, out="c")
    _, out, err = sixtries_cli("compare", "a", "c", "--json")
    pairs = [(each["a"], each["b"]) for each in json.loads(out)["comparisons"]]
    assert pairs == [("a:random", "c:random"), ("a:Quitter", "c:entropy")]
    assert "Crasher has no played games" in err

    sixtries.evaluate("random", variant=sixtries.variant(mode="hard"), grade=False, out="hard")
    for arguments, cause in [
        ("b hard", "no task in common"),
        ("b", "one entry"),
        ("a:nobody b", "choose from random, Quitter"),
        ("nowhere b", "is not a run"),
    ]:
        code, _, err = sixtries_cli("compare", *arguments.split())
        assert code == 2 and cause in err


def test_many_pairs_are_summed_up_with_the_verdicts_that_each_gets(sixtries_cli):
    models = [thinker(f"m{number}", slips=number / 8) for number in range(8)]
    sixtries.evaluate(model=models, variant=SMALL, split="all", limit=20, grade=False, out="run")
    printed = sixtries_cli("compare", "run")[1]
    rows = [line.split() for line in printed.splitlines() if line.startswith("workflow@")]
    better = Counter(
        each.a if each.verdict == "better" else each.b
        for each in sixtries.compare("run")
        if each.verdict in ("better", "worse")
    )
    assert len(rows) == 8 and better and "28 pairs were tested" in printed
    assert Counter({row[0]: int(row[-3]) for row in rows}) == better
    assert sixtries_cli("compare", "run", "--details")[1].count("A: workflow@") == 28
