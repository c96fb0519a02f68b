"""What is accepted when `--answers` comes without `--guesses`, and who may then play."""

import pytest

import sixtries
from sixtries import InputError, Lexicon, variant
from sixtries.environment.config import EnvConfig
from sixtries.game.lexicon import load_lexicon

# Each list has words that English has too: playa, plaza, table, general, peter.
SPANISH = ["perro", "mujer", "noche", "playa", "cielo", "fuego", "plaza", "leche"]
NOT_ENGLISH = {
    "spanish": SPANISH,
    "german": ["stuhl", "tisch", "wagen", "vogel", "größe"],
    "french": ["table", "avoir", "chien", "heure", "monde", "jours", "temps"],
    "seven letters": ["trabajo", "escuela", "general"],
    "names": ["peter", "susan", "kevin", "linda", "nigel"],
    "russian": ["слово", "книга"],
}
ASK_FOR_GUESSES = "a model needs --guesses"
NEEDS = {"daily": "playwright", "serve": "ors", "mcp": "mcp"}


@pytest.mark.parametrize("words", NOT_ENGLISH.values(), ids=NOT_ENGLISH)
def test_answers_that_are_mostly_not_english_accept_no_english_guess(words):
    alone, twice = variant(answers=words), variant(answers=words, guesses=words)
    assert alone.rules.lexicon.guesses == tuple(sorted(words))
    assert alone == twice
    twice.check_fair_to_models()
    with pytest.raises(InputError, match=ASK_FOR_GUESSES):
        alone.check_fair_to_models()


@pytest.mark.parametrize("words", [["crane", "xyzzy"], ["cache", "mutex", "async", "stack"]])
def test_answers_that_are_half_english_keep_the_english_guesses(words):
    own = variant(answers=words)
    assert own.rules.lexicon.accepted == load_lexicon().accepted.union(words)
    own.check_fair_to_models()


def test_a_lexicon_that_is_named_gives_its_guesses_to_answers_in_its_script():
    names = variant(answers=NOT_ENGLISH["names"], lexicon="english")
    assert {"crane", "susan"} <= names.rules.lexicon.accepted
    names.check_fair_to_models()
    assert variant(answers=["слово"], lexicon="nyt").rules.lexicon.guesses == ("слово",)
    russian = Lexicon.of(NOT_ENGLISH["russian"])
    assert "книга" in variant(answers=["слово"], lexicon=russian).rules.lexicon.accepted


def test_naming_the_lexicon_gives_the_variant_that_stored_runs_have():
    assert variant(answers=SPANISH, lexicon="nyt").id == "Wordle-5x6-normal-2f8f6ae3"


def test_a_model_plays_spanish_once_the_guesses_are_given(tmp_path):
    model = sixtries.ScriptedModel(["ANSWER: gatos", "ANSWER: perro"])
    options = {"answers": SPANISH, "secrets": ["perro"], "out": tmp_path / "run"}
    with pytest.raises(InputError, match=ASK_FOR_GUESSES):
        sixtries.evaluate("workflow", model, **options)
    assert not model.requests and not options["out"].exists()
    (game,) = sixtries.evaluate("workflow", model, guesses=["gatos"], **options).games()
    assert [row.word for row in game.rows] == ["gatos", "perro"]


def skip_without_its_extra(command):
    if module := NEEDS.get(command.split()[0]):
        pytest.importorskip(module, reason="needs an extra: make test-all")


@pytest.fixture
def spanish(tmp_path):
    (tmp_path / "spanish.txt").write_text("\n".join(SPANISH))
    return ("--answers", "spanish.txt")


@pytest.mark.parametrize(
    "command",
    [
        "eval --split all --model m --base-url {url}",
        "eval --split all --player textarena --model m --base-url {url}",
        "daily --url {url} --model m --base-url {url}",
        "train grpo --model hf:none",
    ],
)
def test_no_command_lets_a_model_play_without_them(
    sixtries_cli, stand_in, tmp_path, spanish, command
):
    skip_without_its_extra(command)
    words = command.format(url=stand_in([]).url).split()
    code, _, err = sixtries_cli(*words, *spanish, "--out", "run")
    assert (code, err.count("\n")) == (2, 1) and ASK_FOR_GUESSES in err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("command", ["serve --port 0", "mcp --split all"])
def test_no_server_offers_them_to_a_model(sixtries_cli, spanish, command):
    skip_without_its_extra(command)
    code, _, err = sixtries_cli(*command.split(), *spanish)
    assert code == 2 and ASK_FOR_GUESSES in err


def test_an_environment_needs_them_unless_its_agent_picks_from_the_list():
    pytest.importorskip("gymnasium", reason="needs the gymnasium extra: make test-all")
    from sixtries.adapters.gymnasium.single import WordleEnv

    with pytest.raises(InputError, match=ASK_FOR_GUESSES):
        EnvConfig(answers=SPANISH)
    assert WordleEnv(answers=SPANISH).action_space.n == len(SPANISH)


def test_a_model_that_joins_the_baselines_needs_them_too(tmp_path):
    options = {"answers": SPANISH, "split": "all", "out": tmp_path, "grade": False}
    sixtries.evaluate("random", **options)
    with pytest.raises(InputError, match=ASK_FOR_GUESSES):
        sixtries.evaluate("workflow", sixtries.ScriptedModel([]), **options)


def test_baselines_and_hints_need_no_guesses(sixtries_cli, spanish):
    code, _, err = sixtries_cli("eval", *spanish, "--split", "all", "--out", "run")
    assert code == 0, err
    assert {row.word for game in sixtries.load_run("run").games() for row in game.rows} == {
        *SPANISH
    }
    code, out, _ = sixtries_cli("hint", "perro:apaac", *spanish)
    assert code == 0 and "CIELO" in out
