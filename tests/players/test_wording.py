"""What models are told: the two versions, someone else's prompt, and the shipped experiments."""

import json
import shutil
from dataclasses import replace

import pytest

import sixtries
from sixtries import InputError, Lexicon, Reply, Rules, ScriptedModel
from sixtries.environment.wording import ANSWER
from sixtries.game.lies import LyingRules
from sixtries.players.wording import WORDINGS
from tests.support.scripts import READ, WON, as_json, call, click, faults, play
from tests.support.stand_in import Say

LEVELS = ("chat", "workflow", "router", "agent", "agent-json")
AIM, COMMON = "as few guesses as you can", "common word"


def first_request(player, **options):
    return play(player, lambda request: "?", max_steps=1, **options)[1][0]


@pytest.mark.parametrize("level", LEVELS)
def test_every_level_is_told_what_is_scored_and_shown_no_example(level):
    system, *turns = first_request(level).messages
    assert AIM in system.text and COMMON in system.text
    assert "fits all" not in system.text
    assert [turn.role for turn in turns] == ["user"]


def test_the_environments_say_the_same_and_only_what_is_true_of_the_list():
    usual, own = ANSWER.prompt(Rules()), ANSWER.prompt(Rules(Lexicon.of(["cares", "tares"])))
    assert AIM in usual and COMMON in usual
    assert AIM in own and COMMON not in own


@pytest.mark.parametrize("setting", ["example=yes", "prompt_version=1"])
def test_the_example_turn_is_a_setting(setting):
    roles = [turn.role for turn in first_request(f"workflow,{setting}").messages]
    assert roles == ["system", "user", "assistant", "user"]


def test_a_run_goes_on_in_its_version_and_compare_names_a_difference(tmp_path):
    def run(out, **options):
        model = ScriptedModel(lambda request: "ANSWER: crane")
        sixtries.evaluate("workflow", model, out=tmp_path / out, grade=False, **options)
        return {AIM in request.messages[0].text for request in model.requests}

    assert run("old", limit=1, prompt_version=1) == run("old", limit=2) == {False}
    assert run("new", limit=2) == {True}
    assert len(sixtries.load_run(tmp_path / "old").results) == 1
    (pair,) = sixtries.compare(tmp_path / "old", tmp_path / "new")
    assert "The two read different prompts: versions 1 and 3." in pair.notes


@pytest.mark.parametrize(("lies", "statement"), [(0, "Plain rules."), (1, "Lying rules.")])
def test_a_new_version_is_one_row_and_a_folder(tmp_path, monkeypatch, lies, statement):
    folder = shutil.copytree(WORDINGS[2].folder, tmp_path / "new")
    (folder / "plain.jinja").write_text("Plain rules.")
    (folder / "lying.jinja").write_text("Lying rules.")
    (folder / "workflow.jinja").write_text(
        (folder / "workflow.jinja").read_text().replace("Reason", "Think")
    )
    restated = {Rules.template: folder / "plain.jinja", LyingRules.template: folder / "lying.jinja"}
    new = replace(
        WORDINGS[2],
        version=99,
        folder=folder,
        restated_rules=restated,
        how_to_read_a_picture="Look.",
    )
    monkeypatch.setitem(WORDINGS, 99, new)

    system = first_request("workflow,feedback=image", prompt_version=99, lies=lies).messages[0].text
    assert system.startswith(statement) and "Think step" in system and system.endswith("Look.")
    assert ANSWER.prompt(LyingRules() if lies else Rules(), version=99).startswith(statement)


def test_an_unknown_version_is_refused_with_those_that_there_are():
    with pytest.raises(InputError, match="unknown prompt version '0': choose from 1, 2, 3"):
        sixtries.player("workflow", prompt_version=0)


@pytest.mark.parametrize("level", ["chat", "workflow", "agent-json"])
def test_a_verbatim_prompt_is_sent_as_it_is(tmp_path, level):
    text = 'Play.  \nReply as {"action": {"args": {}}} {% or {{ so. {# no'
    (tmp_path / "theirs.txt").write_text(text)
    with pytest.raises(InputError, match="--verbatim yes"):
        first_request(level, prompt=tmp_path / "theirs.txt")
    request = first_request(level, prompt=tmp_path / "theirs.txt", verbatim="yes")
    assert [turn.text for turn in request.messages] == [text]


@pytest.mark.parametrize("status", ["win", "won"])
def test_a_game_is_ended_in_either_spelling(status):
    record, _ = play("agent", [click("abide"), READ, call("end_game", status=status)])
    assert (record.outcome, faults(record)) == ("won", [])


def test_an_error_names_what_is_allowed_and_a_remark_after_the_end_names_the_tool():
    script = [click("abide"), READ, call("end_game", status="yes"), Reply("Hooray!"), WON]
    told = [request.messages[-1].text for request in play("agent", script)[1][-2:]]
    assert '"lost" or "won"' in told[0] and "end_game" in told[1]


def experiment(sixtries_cli, server, name, *more):
    options = f"--experiment {name} --model m --base-url {server.url} --no-grade --json"
    return json.loads(sixtries_cli("eval", *options.split(), *more)[1])["results"]


def test_gpt4_2023_is_one_chat_of_squares_on_the_ten_words(sixtries_cli, stand_in):
    server = stand_in([Say("It has common letters.\nCRANE")])
    (result,) = experiment(sixtries_cli, server, "gpt4-2023")
    assert result["lost"] == 10
    assert "won 1 of 10" in result["published"] and "95% CI" in result["published"]
    told = {turn["content"] for body in server.bodies for turn in body["messages"][2::2]}
    assert {len(each.split()) for each in told} == {5}
    assert set("".join(told)) == set("🟩🟨⬛ ")


def test_agency_2025_asks_its_agent_afresh_with_its_whole_history(sixtries_cli, stand_in):
    def reply(body):
        system, turn = (each["content"] for each in body["messages"])
        step = READ if "click_word" in turn else click("crane")
        return Say("ANSWER: crane" if "ANSWER" in system else as_json(step).text)

    server = stand_in(reply)
    results = experiment(sixtries_cli, server, "agency-2025", "--limit", 1, "--max-steps", 6)
    assert ["published: " in each["published"] for each in results] == [True, True]
    last = max((body["messages"][1]["content"] for body in server.bodies), key=len)
    assert (last.count("click_word"), last.count("read_game_board")) == (1, 4)
