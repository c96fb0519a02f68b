"""Every prompt says what is judged, in each kind of task. Released versions never change."""

import hashlib
import re

import pytest

import sixtries
from sixtries import InputError, ScriptedModel
from sixtries.environment.config import EnvConfig
from sixtries.environment.player import ADAPTERS
from sixtries.environment.wording import ANSWER, BRACKETS, TOOL

LEVELS = ("chat", "workflow", "router", "tools", "agent", "agent-json")
PLAYERS = (*LEVELS, *ADAPTERS)
IGNORE, ONE_MOVE, AIM = "may ignore the clues", "one move is graded", "as few guesses as you can"


@pytest.fixture
def asked(tmp_path_factory):
    """Give the requests that a player sends on the first task, if each gets this reply."""

    def requests(player, reply="?", **options):
        model, out = ScriptedModel(lambda request: reply), tmp_path_factory.mktemp("run")
        options = {"limit": 1, "max_steps": 1, "out": out} | options
        sixtries.evaluate(player, model, grade=False, **options)
        return model.requests

    return requests


def text_of(request):
    return "\n".join(message.text for message in request.messages)


@pytest.mark.parametrize("player", PLAYERS)
def test_a_game_tells_that_a_guess_may_ignore_the_clues_only_where_it_may(player, asked):
    for options in ({"mode": "normal"}, {"mode": "hard"}, {"lies": 1}, {"mode": "strict"}):
        text = text_of(asked(player, **options)[0])
        assert (IGNORE in text) == (options != {"mode": "strict"})
        assert AIM in text and "counts as 7" in text and ONE_MOVE not in text


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("split", ["puzzles", "positions-train"])
def test_a_single_move_tells_that_it_is_graded_and_by_what(player, split, asked):
    (request,) = asked(player, split=split)
    text = text_of(request)
    assert ONE_MOVE in text and "would take on average" in text and IGNORE in text
    assert AIM not in text and "Call end_game" not in text
    assert "assistant" not in [message.role for message in request.messages]


@pytest.mark.parametrize("player", [*PLAYERS, "workflow,prompt_version=1", "chat,prompt_version=2"])
def test_a_riddle_is_stated_as_one_in_every_version(player, asked):
    (request,) = asked(player, split="riddles", length=9, lies=3)
    text = re.sub(r'(?m)^\{"name".*', "", text_of(request))  # the tools are those of any task
    assert "exactly 3 of the 9 marks are lies" in text and "exactly one fits every row" in text
    assert "one answer" in text and text.endswith("Which word is the secret?")
    riddle = next(each for each in sixtries.tasks("riddles") if each.kind.theme == "9x3")
    shown = text.replace(" ", "")
    assert all(row.word.upper() in shown for row in riddle.given)
    assert riddle.secret not in text.lower()
    assert not re.search(r"(?i)\b(round|guesses|win|costs no guess|show clues)\b", text)


@pytest.mark.parametrize("level", ["chat", "workflow", "tools"])
def test_the_shots_of_a_riddle_are_riddles_and_those_of_a_puzzle_are_games(level, asked):
    text = text_of(asked(level, split="riddles", shots=1)[0])
    assert "fits every row." in text and "Example game" not in text and "winning" not in text
    messages = asked(level, split="puzzles", shots=1)[0].messages
    assert [each for each in messages[1:] if ONE_MOVE in each.text] == [messages[-1]]


def test_a_router_that_asks_for_a_riddles_clues_learns_nothing(asked):
    _, second = asked("router", "SHOW CLUES", split="riddles", max_steps=2)
    assert "no summary" in text_of(second) and "Pattern" not in text_of(second)


@pytest.mark.parametrize(
    "player",
    [
        "chat,assist=candidates",
        "router,assist=choices",
        "tools,tools=best_guess",
        "tools,tools=check_word",
    ],
)
def test_help_that_gives_a_riddle_away_is_refused_before_anything_is_written(
    player, asked, tmp_path
):
    with pytest.raises(InputError, match="would give the answer to a riddle away"):
        asked(player, split="riddles", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("dialect", [TOOL, ANSWER, BRACKETS])
def test_an_adapter_answers_a_riddle_with_a_verdict(dialect):
    config, riddle = EnvConfig(), sixtries.tasks("riddles")[0]
    secret = riddle.secret.upper()
    told = {}
    for word in (riddle.secret, "notes", "zzzzz"):
        episode = config.episode(riddle)
        told[word] = dialect.tell(episode, episode.play(word))
    assert told == {
        riddle.secret: f"{secret} is the secret.",
        "notes": f"NOTES is not the secret. The word was {secret}.",
        "zzzzz": f"Error: ZZZZZ was rejected: Not in word list.\nThe word was {secret}.",
    }


@pytest.mark.parametrize("split", ["test", "puzzles", "positions-train", "riddles"])
def test_eval_sends_what_an_adapter_sends(split, asked):
    (request,) = asked("verifiers", split=split)
    assert text_of(request) == EnvConfig().prompt(ANSWER, sixtries.tasks(split)[0])


def test_a_users_template_gets_the_kind_and_its_statement(asked, tmp_path):
    (file := tmp_path / "own.jinja").write_text(
        '{{ kind }} {{ one_move }} {% include "rules.jinja" %}'
    )
    assert text_of(asked("workflow", prompt=file)[0]).startswith("game False You are playing")
    assert ONE_MOVE in asked("chat", prompt=file, split="puzzles")[0].messages[0].text
    riddle = text_of(asked("chat", prompt=file, split="riddles")[0])
    assert riddle.startswith("riddle True Solve a Wordle riddle")


def test_a_chat_with_its_own_turn_block_is_still_told_every_row(asked, tmp_path):
    (file := tmp_path / "own.jinja").write_text(
        "{% block turn %}Marks: {{ feedback }}{% endblock %}"
    )
    text = text_of(asked("chat", prompt=file, split="puzzles")[0])
    assert all(row.word.upper() in text for row in sixtries.tasks("puzzles")[0].given)


@pytest.mark.parametrize("length", [4, 5, 11])
def test_a_pictures_prompt_shows_the_form_of_a_reading(length, asked):
    system = asked("workflow,feedback=image", length=length)[0].messages[0].text
    assert re.search(rf"\nREAD: <word>( <colour>){{{length}}}$", system)


def test_a_run_of_an_adapters_player_goes_on_in_the_version_in_which_it_began(
    asked, tmp_path, monkeypatch
):
    with monkeypatch.context() as released:
        released.setattr("sixtries.records.growth.PROMPT_VERSION", 2)
        asked("verifiers", out=tmp_path)
    (request,) = asked("verifiers", out=tmp_path, limit=2)
    (result,) = sixtries.load_run(tmp_path).results
    assert result.settings["instructions"] == "6770a179dd17b1da"  # as version 2 was released
    assert "prompt_version" not in result.settings and IGNORE not in text_of(request)
    assert IGNORE not in text_of(asked("workflow", out=tmp_path)[0])


def test_a_model_that_an_earlier_release_trained_can_be_asked_as_it_was(asked):
    assert IGNORE not in text_of(asked("trl", prompt_version=2)[0])
    assert sixtries.player("trl,prompt_version=2").info.label == "trl,prompt_version=2"
    with pytest.raises(InputError, match="trl has no prompt version 1: give 2 or later"):
        sixtries.player("trl,prompt_version=1")


@pytest.mark.parametrize(
    ("version", "checksum"), [(1, "47cd0fdc6fcb"), (2, "bb9578b19f41"), (3, "965e8038882d")]
)
def test_a_released_version_never_changes(version, checksum, asked, tmp_path):
    """A journal knows a request by its text, and core-1 is played in version 3."""
    (file := tmp_path / "puzzle.txt").write_text("probe catch sowed lying fjord quart")
    cases = [{"mode": "hard"}, {"lies": 1}, {"puzzles": file, "example": "yes"}]
    if version > 2:
        cases += [{"split": "riddles", "length": 9, "lies": 3}, {"feedback": "image"}]
    texts = [
        text_of(asked(level, prompt_version=version, **options)[0])
        for level in ("chat", "workflow", "router", "agent-json")
        for options in cases
    ]
    texts = [re.sub(r"(?m)^Row \d.*", "", text) for text in texts]
    assert hashlib.sha256("".join(texts).encode()).hexdigest()[:12] == checksum
