import json
import pickle
import re

import pytest

import sixtries
from sixtries.evaluation.entries import entries_for
from sixtries.evaluation.settings import PlayerOptions

FEW = sixtries.variant(answers=sixtries.Rules().lexicon.answers[::20])  # so that it is quick
TRAIN, TEST = (
    [task.secret for task in sixtries.tasks(s, FEW)] for s in ("train-full", "test-full")
)


@pytest.fixture
def first_prompts(tmp_path_factory):
    def ask(player, secrets=TEST[:2], **options):
        model, out = sixtries.ScriptedModel(["?"]), tmp_path_factory.mktemp("run")
        limits = {"max_steps": 1, "grade": False, "out": out, **options}
        sixtries.evaluate(player, model, secrets=secrets, variant=FEW, **limits)
        return [request.messages for request in model.requests]

    return ask


def words_in(messages):
    text = " ".join(message.text for message in messages[3:])
    return {word.lower() for word in re.findall(r"\b[A-Z]{5}\b", text)}


@pytest.mark.parametrize("level", ["chat", "workflow", "router"])
def test_shots_are_won_games_on_train_words_in_the_levels_own_turns(first_prompts, level, tmp_path):
    level = f"{level},example=yes"
    (plain, _), (shown, other) = first_prompts(level), first_prompts(f"{level},shots=2")
    assert shown == other and "A program generated" in shown[0].text
    assert (shown[1:3], shown[-1]) == (plain[1:3], plain[-1])
    starts = [place for place, message in enumerate(shown) if message == plain[-1]]
    assert len(starts) == 3
    game = shown[starts[0] : starts[1]]
    secret = game[-1].text.split()[-1].lower()
    model = sixtries.ScriptedModel([message.text for message in game[1::2]])
    run = sixtries.evaluate(level, model, secrets=[secret], variant=FEW, grade=False, out=tmp_path)
    assert secret in TRAIN and run.results[0].won == 1
    assert [request.messages[-1] for request in model.requests] == list(game[::2])


def test_levels_with_tools_are_told_the_games(first_prompts):
    (system, _), _ = first_prompts("agent,shots=3")
    assert system.text.count("-> ccccc\nWon.") == 3 and "A program generated" in system.text


def test_no_secret_of_the_run_and_no_test_word_is_in_a_shot(first_prompts):
    usual = words_in(first_prompts("workflow,shots=5")[0])
    secrets = sorted(usual.intersection(TRAIN))
    assert len(secrets) >= 5 and usual.isdisjoint(TEST)
    for prompt in first_prompts("workflow,shots=5", secrets):
        assert words_in(prompt) and words_in(prompt).isdisjoint(secrets + TEST)
    with pytest.raises(sixtries.InputError, match="too few train words"):
        first_prompts("workflow,shots=1", TRAIN)
    daily = sixtries.Task("daily", FEW, None, "")
    with pytest.raises(sixtries.InputError, match="not known to us"):  # as for the daily puzzle
        entries_for(["workflow,shots=1"], [sixtries.ScriptedModel([])], [daily])


def test_the_runs_seed_draws_them(first_prompts):
    first, again, other = (first_prompts("chat,shots=1", seed=seed) for seed in (0, 0, 1))
    assert first == again != other


def test_shots_are_named_and_count_as_an_assist_and_none_changes_nothing(tmp_path):
    players = PlayerOptions(player=("workflow", "agent"), shots=(0, 2)).players(has_model=True)
    options = {"variant": FEW, "limit": 1, "max_steps": 1, "grade": False, "out": tmp_path}
    run = sixtries.evaluate(players, sixtries.ScriptedModel(["?"]), **options)
    assert [(result.entry, result.assists) for result in run.results] == [
        ("workflow@scripted", []),
        ("workflow,shots=2@scripted", ["shots=2"]),
        ("agent@scripted", []),
        ("agent,shots=2@scripted", ["shots=2"]),
    ]
    entries = json.loads((tmp_path / "manifest.json").read_text())["entries"]
    for level in ("workflow", "agent"):
        plain, shown = (entries[f"{level}{more}@scripted"]["settings"] for more in ("", ",shots=2"))
        assert plain["shots"] == 0 and shown == plain | {"shots": 2}


def test_a_player_with_shots_and_a_prompt_file_can_be_sent_to_another_machine(
    first_prompts, tmp_path
):
    (tmp_path / "own.jinja").write_text("Play well.")
    player = sixtries.player("chat", prompt=tmp_path / "own.jinja", shots=1)
    sent = pickle.dumps(player)
    (tmp_path / "own.jinja").unlink()
    assert first_prompts(pickle.loads(sent)) == first_prompts(player)


@pytest.mark.parametrize("count", ["-1", "two", "1.5", "1000"])
def test_a_bad_count_is_refused(count):
    with pytest.raises(sixtries.InputError, match="shots must be a whole number"):
        sixtries.player(f"chat,shots={count}")
