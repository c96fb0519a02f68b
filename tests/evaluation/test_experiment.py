"""Experiment files, which the command and `evaluate` read in one way."""

import json
import re
from dataclasses import fields
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import sixtries
from sixtries import InputError, Mode
from sixtries.evaluation.experiment import options_in, read_experiment
from sixtries.evaluation.settings import EvalSettings
from sixtries.game.puzzles import puzzle_line

PATHS = [
    name
    for name, kind in get_type_hints(EvalSettings).items()
    if Path in (kind, *get_args(kind)) and name != "experiment"
]
STUDY = Path("lab/study.toml")
QUICK = 'player = "random"\nno-grade = true\n'


@pytest.fixture(autouse=True)
def lab(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("lab").mkdir()


def read(text):
    STUDY.write_text(text)
    return read_experiment(STUDY)


@pytest.fixture(params=["command", "function"])
def play(request, sixtries_cli):
    """Runs an experiment with these options over it, and gives the games."""

    def run(text, **options):
        STUDY.write_text(f'out = "run"\n{text}')
        if request.param == "function":
            sixtries.evaluate(experiment=STUDY, **options)
        else:
            typed = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
            code, _, error = sixtries_cli("eval", "--experiment", STUDY, *typed)
            assert code == 0, error
        return list(sixtries.load_run("lab/run").games())

    return run


def test_the_known_paths_are_found_by_their_types():
    assert set(PATHS) >= {"out", "secrets", "puzzles", "answers", "guesses", "prompt"}


@pytest.mark.parametrize("option", PATHS)
def test_every_path_is_taken_from_the_files_folder(option, tmp_path):
    for written, meant in [
        ("data/mine", Path("lab/data/mine")),
        ("~/mine", Path.home() / "mine"),
        (tmp_path / "mine", tmp_path / "mine"),
    ]:
        assert read(f"{option} = '{written}'")[option] in (meant, (meant,))


def test_word_lists_and_secrets_are_played_from_beside_the_file(play):
    Path("lab/answers.txt").write_text("crane\nslate\nqqqqa\n")
    Path("lab/guesses.txt").write_text("qqqqb\n")
    Path("lab/secrets.txt").write_text("qqqqa\nqqqqb\n")
    lists = "".join(f'{name} = "{name}.txt"\n' for name in ("answers", "guesses", "secrets"))
    assert {game.secret for game in play(QUICK + lists)} == {"qqqqa", "qqqqb"}


def test_puzzles_are_played_from_beside_the_file(play):
    puzzle = sixtries.tasks("puzzles")[0]
    Path("lab/mine.txt").write_text(puzzle_line(puzzle))
    (game,) = play(QUICK + 'puzzles = "mine.txt"')
    assert game.secret == puzzle.secret


def test_a_prompt_is_sent_from_beside_the_file(play, stand_in):
    server = stand_in()
    Path("lab/mine.jinja").write_text("Name a word.")
    text = 'player = "chat"\nprompt = "mine.jinja"\nverbatim = true\nno-grade = true'
    play(text, model="m", base_url=server.url, limit=1, max_steps=1)
    assert server.bodies[0]["messages"][0]["content"] == "Name a word."


def test_files_in_the_names_of_players_tools_and_models_are_beside_it_too():
    Path("lab/tuned").mkdir()
    lab = Path("lab")
    assert read(
        """
        player = ["mine.py:Mine", "agent,prompt=p.jinja,tools=check_word+t.py:f"]
        tools = [["check_word", "t.py:f"], [], "best_guess"]
        model = "hf:org/name"
        [[models]]
        name = "hf:tuned"
        label = "a//b"
        """
    ) == {
        "player": (
            f"{lab / 'mine.py'}:Mine",
            f"agent,prompt={lab / 'p.jinja'},tools=check_word+{lab / 't.py'}:f",
        ),
        "tools": (f"check_word+{lab / 't.py'}:f", "none", "best_guess"),
        "model": ("hf:org/name", f"hf:{lab / 'tuned'},label=a//b"),
    }


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("LIMIT = 20", 20),
        ('limit = "20"', 20),
        ("salt = 2025", "2025"),
        ("effort = 1", 1.0),
        ("temperature = [0, 0.5]", (0.0, 0.5)),
        ("shots = 2", (2,)),
        ("price = [1, 2.5]", (1.0, 2.5)),
        ('mode = "Hard"', Mode.HARD),
        ('reasoning-effort = "low"', ("low",)),
        ('strategy = [true, false, "yes"]', ("yes", "no", "yes")),
        ("extra-body = { top_k = 20 }", '{"top_k": 20}'),
        ("ray = true", "local"),
        ("ray = false", None),
        ("dry_run = false", False),
    ],
)
def test_a_value_gets_the_type_of_its_option(line, value, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    (found,) = read(line).values()
    assert repr(found) == repr(value)


@pytest.mark.parametrize(
    "option", [each.name for each in fields(EvalSettings) if each.name != "experiment"]
)
def test_every_option_refuses_what_it_cannot_be_and_names_the_file_and_key(option):
    with pytest.raises(InputError, match=re.escape(f"{STUDY}, {option.replace('_', '-')}: ")):
        read(f"{option} = [{{ a = 1 }}]")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("temprature = 1", ", temprature: eval has no option --temprature: did you mean temper"),
        ('limit = "many"', ", limit: give a whole number"),
        ("limit = 2.5", ", limit: give a whole number"),
        ("limit = [1, 2]", ", limit: this option is not repeated"),
        ("price = 1", ", price: give a list of 2 values"),
        ("out = true", ", out: give one path"),
        ('mode = "easy"', ", mode: unknown value 'easy': choose from normal, hard, strict"),
        ('model = "m,heat=1"', ", model: unknown model setting"),
        ("[rules]\nlength = 6", ", rules: this is a table"),
        ("max-steps = 1\nmax_steps = 2", " sets max_steps twice"),
        ("[models]\nname = 'm'", ": write each of the models as a [[models]] table"),
        ("[[models]]\nlabel = 'm'", ": each [[models]] table needs a name"),
    ],
)
def test_the_command_and_evaluate_tell_of_a_mistake_alike(text, said, sixtries_cli):
    STUDY.write_text(text)
    with pytest.raises(InputError, match=re.escape(f"{STUDY}{said}")) as raised:
        sixtries.evaluate(experiment=STUDY)
    assert sixtries_cli("eval", "--experiment", STUDY) == (2, "", f"sixtries: {raised.value}\n")


def test_an_error_does_not_repeat_the_key_in_an_address():
    with pytest.raises(InputError) as raised:
        read('mode = "http://me:sesame-seeds@127.0.0.1/v1"')
    assert "sesame" not in str(raised.value)


def test_an_option_overrides_the_file_even_with_its_default_value(play):
    games = play(QUICK + "repeats = 3\nlimit = 2", repeats=1, player="entropy")
    assert [game.entry for game in games] == ["entropy", "entropy"]


def test_the_terminals_flags_are_for_the_command_alone(sixtries_cli):
    STUDY.write_text(QUICK + "json = true\ndetails = true\nlive = false\ndry-run = true")
    assert len(json.loads(sixtries_cli("eval", "--experiment", STUDY)[1])["estimates"]) == 1
    assert options_in({"experiment": STUDY}).keys() == {"player", "no_grade", "dry_run"}
