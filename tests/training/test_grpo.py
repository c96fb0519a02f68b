"""A small model is first taught a few words, so that its games differ in reward."""

import dataclasses
import random
import shutil

import pytest

pytest.importorskip("trl", reason="needs the train extra: make test-all")

import torch

import sixtries
from sixtries.models.chat_format import prompt_text, split_calls
from sixtries.players.teacher import Method, Teacher
from sixtries.runs.records import Guessed, exchanges
from sixtries.training import fitting, grpo
from sixtries.training.conversations import Conversation, conversations_of
from sixtries.training.grpo import GameTrainer, reinforce
from sixtries.training.lessons import staged_calls
from sixtries.training.rollouts import reward_of
from sixtries.training.settings import Course, Sampling
from sixtries.training.sft import fine_tune
from sixtries.training.sources import taught
from tests.training.support import ROOT, interrupt_at, largest_change, lines_of

WORDS = ["plant", "house", "water", "light"]
VARIANT = sixtries.variant(answers=WORDS, guesses=WORDS, max_guesses=3)
TASKS = sixtries.tasks("all", VARIANT)
SAMPLING = Sampling(reward="efficiency", groups=2, group_size=4, max_tokens=5, max_rejections=2)


@pytest.fixture(scope="module")
def prompt(tmp_path_factory):
    file = tmp_path_factory.mktemp("prompt") / "short.jinja"
    file.write_text(
        "{% block system %}Play.{% endblock %}{% block example_reply %}{% endblock %}"
        "{% block turn %}{{ feedback or 'Go' }}{% endblock %}"
    )
    return file


@pytest.fixture(scope="module")
def guesser(tiny, tmp_path_factory):
    data = []
    for first in WORDS:
        messages = [sixtries.Message("system", "Play.")]
        for word, marks in zip([first, *WORDS[::-1]], ["Go", "apaaa", "aacpa"], strict=False):
            messages += [sixtries.Message("user", marks)]
            messages += [sixtries.Message("assistant", f"Answer: {word}")]
        data.append(Conversation(tuple(messages), (), (2, 4, 6)))
    out = tmp_path_factory.mktemp("guesser")
    return fine_tune(Course(model=tiny, out=out, steps=60, learning_rate=0.05), data, batch=4).out


@pytest.fixture(scope="module")
def caller(tiny, prompt, tmp_path_factory):
    """The same with native calls, for which the template must show tools."""
    base = shutil.copytree(tiny, tmp_path_factory.mktemp("base") / "model")
    shutil.copy(ROOT / "scripts" / "smollm2_tools.jinja", base / "chat_template.jinja")
    player, data = sixtries.player("tools", prompt=prompt), []
    for lesson in taught(Teacher(Method.FITTING), TASKS, 16, 0):
        data += conversations_of(staged_calls(lesson, player, False), 1, random.Random(0))
    out = tmp_path_factory.mktemp("caller")
    course = Course(model=str(base), out=out, steps=100, learning_rate=0.03)
    return fine_tune(course, data, batch=2).out


@pytest.fixture
def course(guesser, tmp_path):
    out = tmp_path / "model"
    return Course(
        model=guesser, out=out, steps=2, learning_rate=1e-3, micro_batch=4, save_minutes=0
    )


@pytest.mark.parametrize("level", ["chat", "workflow", "tools"])
def test_a_group_has_one_secret_and_the_loss_falls_on_replies_alone(
    course, prompt, level, monkeypatch, request
):
    sampling = SAMPLING
    if level == "tools":
        course = dataclasses.replace(course, model=request.getfixturevalue("caller"))
        sampling = dataclasses.replace(SAMPLING, max_tokens=32, max_steps=4)
    played, scored, gradients = [], [], []
    play, score = GameTrainer.play, GameTrainer._get_per_token_logps_and_entropies

    def spy_on_play(trainer, ids):
        played.append(found := play(trainer, ids))
        return found

    def spy_on_score(trainer, model, tokens, real, *arguments, **options):
        found = score(trainer, model, tokens, real, *arguments, **options)
        found[0].register_hook(gradients.append)
        scored.append((tokens, real, found[0].detach()))
        return found

    monkeypatch.setattr(GameTrainer, "play", spy_on_play)
    monkeypatch.setattr(GameTrainer, "_get_per_token_logps_and_entropies", spy_on_score)
    player = sixtries.player(level, prompt=prompt, feedback="letters")
    reinforce(dataclasses.replace(course, steps=1), player, TASKS, sampling)
    ((games),) = [batch["games"] for batch in played]
    secrets = [game.task.secret for game in games]
    assert len(set(secrets)) == 2 and secrets == [secrets[0]] * 4 + [secrets[4]] * 4
    assert any(sum(isinstance(e, Guessed) for e in game.verdict.events) > 1 for game in games)
    assert any(len(game.threads) > 1 for game in games) or level != "workflow"

    tokenizer, model = fitting.load_student(course)
    by_tokens = {tuple(t for thread in g.threads for t in thread.tokens): g for g in games}
    pulled = 0
    for (rows, reals, scores), gradient in zip(scored, gradients, strict=True):
        for row, real, logps, pulls in zip(rows, reals == 1, scores, gradient, strict=True):
            game, kept = by_tokens[tuple(row[real].tolist())], real[-len(logps) :]
            mask = [bit for thread in game.threads for bit in thread.mask]
            own = torch.tensor(mask[mask.index(1) :]) == 1
            assert not pulls[kept][~own].any() and not pulls[~kept].any()
            pulled += bool(pulls[kept][own].all())
            # The masked-in tokens are the replies, scored as if each had only eval's prompt.
            written, expected = row[-len(logps) :][kept][own].tolist(), []
            for sent, reply in exchanges(game.verdict.events):
                count = reply.usage.output_tokens
                said, written = written[:count], written[count:]
                text, calls = split_calls(tokenizer.decode(said).removesuffix("<|im_end|>"), 0)
                assert text == reply.text.strip()
                assert [call.arguments for call in calls] == [c.arguments for c in reply.calls]
                asked = tokenizer(prompt_text(tokenizer, sent, None)).input_ids
                logits = model(torch.tensor([asked + said[:-1]]), logits_to_keep=count).logits[0]
                expected += logits.log_softmax(-1)[range(count), said].tolist()
            assert not written
            assert logps[kept][own].tolist() == pytest.approx(expected, abs=1e-3)
    assert pulled >= 2


def test_an_interrupted_run_resumes_to_the_very_weights_of_an_unbroken_one(
    course, prompt, tmp_path
):
    task = sixtries.player("workflow", prompt=prompt), TASKS, SAMPLING
    whole = reinforce(dataclasses.replace(course, out=tmp_path / "whole"), *task)
    with pytest.raises(KeyboardInterrupt):
        reinforce(course, *task, interrupt_at(2))
    done = reinforce(course, *task)
    assert (done.resumed_from, done.steps) == (1, 2)
    assert all(line["grad_norm"] > 0 for line in lines_of(course.out / "curve.jsonl"))
    assert max(largest_change(whole.out, done.out).values()) < 1e-6
    assert min(largest_change(course.model, done.out).values()) > 1e-4


def test_it_also_trains_with_the_settings_that_a_gpu_gets(course, prompt, monkeypatch):
    as_on_gpu = {"bf16": True, "activation_checkpointing": True}
    monkeypatch.setattr(grpo, "arguments", lambda *given: fitting.arguments(*given) | as_on_gpu)
    course = dataclasses.replace(course, layers=1)
    player = sixtries.player("workflow", prompt=prompt)
    done = reinforce(course, player, TASKS, dataclasses.replace(SAMPLING, reward="skill"))
    changed = {name for name, change in largest_change(course.model, done.out).items() if change}
    assert changed and all(name.startswith("model.layers.1.") for name in changed)


def test_the_reward_is_the_environments_by_name():
    task = TASKS[0]
    other = next(word for word in WORDS if word != task.secret)
    rows = [sixtries.Row(word, sixtries.score(word, task.secret)) for word in (other, task.secret)]
    assert [reward_of(task, rows, name) for name in ("win", "efficiency")] == [1, 2 / 3]
    assert reward_of(task, rows[:1], "win") == 0
