"""Runs under uneven weights: their luck averages zero, and their folders need no other file."""

import json
from statistics import fmean, stdev

import pytest

from sixtries import Episode, InputError, Lexicon, evaluate, load_run, tasks, variant
from sixtries.environment.config import EnvConfig
from sixtries.game.tasks import is_held_out
from sixtries.records.folder import RunFolder
from sixtries.review.games import games_of, open_runs
from tests.support.servers import serving

NYT = variant().rules.lexicon
# Words that differ in one letter, so that it matters which of them is tried first.
WORDS = [word for word in NYT.answers if word.endswith(("atch", "ight", "ound"))]
WEIGHTS = {word: (1, 2, 12)[number % 3] for number, word in enumerate(WORDS)}
SMALL = Lexicon.of(WORDS, NYT.guesses[::700]).with_weights(WEIGHTS)
OPTIONS = ("--weights", "weights.csv", "--past", "past.txt", "--guesses", "guesses.txt")


def graded(run):
    return [game.graded.game for game in games_of(open_runs([run.folder]))]


@pytest.fixture
def files(tmp_path):
    texts = {
        "weights.csv": "word,weight\n" + "\n".join(f"{w},{n}" for w, n in WEIGHTS.items()),
        "past.txt": "\n".join(WORDS[2::6]),
        "guesses.txt": "\n".join(SMALL.guesses),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in texts]


@pytest.fixture
def of(files):
    return variant(weights=files[0], past=files[1], guesses=files[2])


@pytest.mark.parametrize("player", ["optimal", "entropy"])
@pytest.mark.parametrize("mode", ["normal", "strict"])
def test_over_a_whole_round_the_adjusted_score_is_the_score(tmp_path, player, mode):
    run = evaluate(player, lexicon=SMALL, mode=mode, split="all", out=tmp_path)
    games = graded(run)
    assert len(games) == sum(WEIGHTS.values())
    assert fmean(game.luck for game in games) == pytest.approx(0, abs=1e-9)
    assert run.results[0].adjusted_score == pytest.approx(run.results[0].mean_score)
    assert run.results[0].warnings == []


@pytest.mark.parametrize("lies", [0, 1])
def test_the_luck_of_a_random_player_averages_zero(tmp_path, lies):
    run = evaluate("random", lexicon=SMALL, lies=lies, max_guesses=3, split="all", out=tmp_path)
    luck = [game.luck for game in graded(run)]
    assert abs(fmean(luck)) < 3 * stdev(luck) / len(luck) ** 0.5 < 0.35


def test_skill_pays_by_the_weights():
    totals, scores = [], []
    for each in tasks("all", variant(lexicon=SMALL)):
        episode = Episode(each, "skill")
        while not episode.finished:
            episode.guess(episode.board.candidates().words[0])
        totals.append(episode.total)
        scores.append(len(episode.board.rows) if episode.won else 7)
    assert fmean(totals) == pytest.approx(7 - fmean(scores))


def test_a_run_opens_grades_compares_and_exports_with_its_files_gone(sixtries_cli, files, of):
    command = ("eval", *OPTIONS, "--split=all", "--player=random", "--player=optimal", "--out=run")
    assert sixtries_cli(*command, "--limit=10", "--no-grade")[0] == 0
    assert sixtries_cli(*command, "--limit=30", "--no-grade")[0] == 0
    for file in files:
        file.unlink()
    for later in (
        ("grade", "run"),
        ("compare", "run"),
        ("report", "run", "--baselines"),
        ("export", "conversations", "--run=run", "--out=lessons.jsonl"),
    ):
        code, _, said = sixtries_cli(*later)
        assert code == 0, said
    folder = RunFolder.open("run")
    assert folder.rules(of.id) == of.rules
    assert [each.secret for each in folder.tasks()] == [t.secret for t in tasks("all", of)[:30]]
    assert [result.played for result in load_run("run").results] == [30, 30]


def test_a_run_takes_no_games_under_other_weights(tmp_path):
    options = {"split": "all", "limit": 2, "grade": False, "out": tmp_path}
    evaluate("random", weights=WEIGHTS, **options)
    with pytest.raises(InputError, match="word lists or weights"):
        evaluate("random", weights=WEIGHTS, past=["light"], **options)


@pytest.mark.parametrize("rules", [{"past": ["cigar"]}, {"lexicon": "everyday"}])
def test_weights_on_shipped_words_are_stored_and_checked(tmp_path, rules):
    evaluate("random", limit=1, grade=False, out=tmp_path, **rules)
    of, (file,) = variant(**rules), tmp_path.glob("words-*.json")
    assert RunFolder.open(tmp_path).rules(of.id) == of.rules
    words = json.loads(file.read_text())
    file.write_text(json.dumps(words | {"weights": words["weights"][1:]}))
    with pytest.raises(InputError, match=f"{file.name} is missing or damaged"):
        load_run(tmp_path)
    file.unlink()
    with pytest.raises(InputError, match=f"{file.name} is missing or damaged"):
        load_run(tmp_path)


def test_an_experiment_and_an_environment_take_the_files(tmp_path, files, of):
    lines = ['weights = "weights.csv"', 'past = "past.txt"', 'guesses = "guesses.txt"', "limit = 1"]
    (tmp_path / "mine.toml").write_text("\n".join(lines))
    run = evaluate("random", experiment=tmp_path / "mine.toml", out=tmp_path / "run", grade=False)
    assert list(RunFolder.open(run.folder).manifest.variants) == [of.id]
    config = EnvConfig(weights=str(files[0]), past=WORDS[2::6], guesses=files[2])
    assert list(config.catalogue.variants) == [of.id]


def test_a_server_deals_the_same_secrets(tmp_path, files, of):
    pytest.importorskip("ors", reason="needs the serve extra: make test-all")
    options = [str(tmp_path / each) if "." in each else each for each in OPTIONS]
    with serving(*options) as url:
        run = evaluate("optimal", variant=of, split="all", limit=12, host=url, out=tmp_path / "run")
    assert (run.results[0].played, run.results[0].errored) == (12, 0)


def test_a_teacher_plays_train_words_by_their_weights(sixtries_cli, files):
    train = {word: weight for word, weight in WEIGHTS.items() if not is_held_out(word)}
    options = ("--weights=weights.csv", "--teacher=fitting", f"--games={sum(train.values())}")
    assert sixtries_cli("export", "conversations", *options, "--out=taught.jsonl")[0] == 0
    lines = files[0].with_name("taught.jsonl").read_text().splitlines()
    secrets = list({line["task"]: line["secret"] for line in map(json.loads, lines)}.values())
    assert {word: secrets.count(word) for word in secrets} == train
