"""A small model is first taught a few words, so that its games differ in reward."""

import dataclasses
import json
import os
import random
import shutil
import subprocess
import sys
from statistics import fmean
from unittest import mock

import pytest

pytest.importorskip("trl", reason="needs the train extra: make test-all")

import llguidance
import llguidance.hf
import torch
from trl.generation.vllm_generation import VLLMGeneration

import sixtries
from sixtries.environment.episode import Episode
from sixtries.game.kinds import Puzzle, Theme
from sixtries.game.lies import lying_tiles
from sixtries.game.puzzles import first_train_puzzles
from sixtries.game.tasks import checksum_of
from sixtries.models.local.chat_format import prompt_text
from sixtries.models.local.reading import split_calls
from sixtries.players.teacher import Method, Teacher
from sixtries.records.events import Asked, Guessed, Rejected, by_step, exchanges, results_of
from sixtries.training import fitting, grpo, loading, vllm_engine
from sixtries.training.conversations import Conversation, conversations_of
from sixtries.training.grpo import GameTrainer, reinforce
from sixtries.training.lessons import calls_of, taught
from sixtries.training.settings import Sampling, TrainConfig
from sixtries.training.sft import fine_tune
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
    return fine_tune(
        TrainConfig(model=tiny, out=out, steps=60, learning_rate=0.05), data, batch=4
    ).out


@pytest.fixture(scope="module")
def caller(tiny, prompt, tmp_path_factory):
    """The same with native calls, for which the template must show tools."""
    base = shutil.copytree(tiny, tmp_path_factory.mktemp("base") / "model")
    shutil.copy(ROOT / "scripts" / "smollm2_tools.jinja", base / "chat_template.jinja")
    player, data = sixtries.player("tools", prompt=prompt), []
    for lesson in taught(Teacher(Method.FITTING), TASKS, 16, 0):
        data += conversations_of(calls_of(lesson, player, False), 1, random.Random(0))
    out = tmp_path_factory.mktemp("caller")
    course = TrainConfig(model=str(base), out=out, steps=100, learning_rate=0.03)
    return fine_tune(course, data, batch=2).out


@pytest.fixture
def course(guesser, tmp_path):
    out = tmp_path / "model"
    return TrainConfig(
        model=guesser, out=out, steps=2, learning_rate=1e-3, micro_batch=4, save_minutes=0
    )


@pytest.mark.parametrize(
    ("level", "packed"), [("chat", False), ("workflow", False), ("workflow", True), ("tools", True)]
)
def test_a_group_has_one_secret_and_the_loss_falls_on_replies_alone(
    course, prompt, level, packed, monkeypatch, request
):
    if not packed:  # as on a GPU
        monkeypatch.setattr(grpo, "can_pack", lambda model: False)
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

    tokenizer, model = loading.load_model(course)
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


def one_step(course, player, sampling, monkeypatch):
    """Train for a step, and give its games, its gradient before clipping, and its curve's line."""
    games, gradient = [], {}
    play, before_update = GameTrainer.play, fitting.Pace.on_pre_optimizer_step

    def spy_on_play(trainer, ids):
        found = play(trainer, ids)
        games.extend(found["games"])
        return found

    def spy_on_update(pace, *arguments, **known):
        gradient.update({name: w.grad.clone() for name, w in known["model"].named_parameters()})
        before_update(pace, *arguments, **known)

    monkeypatch.setattr(GameTrainer, "play", spy_on_play)
    monkeypatch.setattr(fitting.Pace, "on_pre_optimizer_step", spy_on_update)
    unclipped = {"max_grad_norm": 1e9}
    monkeypatch.setattr(grpo, "arguments", lambda *given: fitting.arguments(*given) | unclipped)
    line = reinforce(dataclasses.replace(course, steps=1), player, TASKS, sampling).last
    return games, gradient, line


def replies_of(game, tokenizer):
    """Each reply's tokens, with those of the prompt that `eval` would send for it."""
    threads = (zip(thread.tokens, thread.mask, strict=True) for thread in game.threads)
    written = [token for thread in threads for token, learned in thread if learned]
    for sent, reply in exchanges(game.verdict.events):
        count = reply.usage.output_tokens
        said, written = written[:count], written[count:]
        yield tokenizer(prompt_text(tokenizer, sent, None)).input_ids, said


def logits_of(model, asked, said):
    return model(torch.tensor([asked + said[:-1]]), logits_to_keep=len(said)).logits[0]


def moves_of(task, events, sampling):
    """Each reply's board and `move_reward`, from an episode that is played the same moves."""
    episode = Episode(
        task,
        reward="skill",
        max_rejections=sampling.max_rejections,
        rejection_penalty=sampling.rejection_penalty,
    )
    moves = []
    for step in by_step(events):
        (result,), rows = results_of(step), episode.board.rows
        episode.guess(result.word if isinstance(result, sixtries.Row) else result)
        moves.append((rows, episode.facts()["move_reward"]))
    return moves


def plain_reinforce(course, games, moves, temperature):
    """The gradient of REINFORCE with the other games as its baseline, one reply at a time."""
    tokenizer, model = loading.load_model(course)
    loss, tokens = 0.0, 0
    for number, game in enumerate(games):
        others = [move for own in moves[:number] + moves[number + 1 :] for move in own]
        replies = replies_of(game, tokenizer)
        for (rows, reward), (asked, said) in zip(moves[number], replies, strict=True):
            same_position = [paid for theirs, paid in others if theirs == rows]
            same_turn = [paid for theirs, paid in others if len(theirs) == len(rows)]
            baseline = fmean(same_position or same_turn or [paid for _, paid in others])
            logps = (logits_of(model, asked, said) / temperature).log_softmax(-1)
            loss -= (reward - baseline) * logps[range(len(said)), said].sum()
            tokens += len(said)
    (loss / tokens).backward()
    return {name: weight.grad for name, weight in model.named_parameters()}


def distance(gradient, expected):
    """As a share of the expected gradient's length."""
    ours, theirs = (
        torch.cat([x[name].flatten() for name in expected]) for x in (gradient, expected)
    )
    return ((ours - theirs).norm() / theirs.norm()).item()


@pytest.mark.parametrize(
    ("level", "packed"), [("workflow", True), ("workflow", False), ("chat", True)]
)
def test_under_skill_the_gradient_is_that_of_plain_reinforce_on_each_moves_reward(
    course, prompt, level, packed, monkeypatch
):
    if not packed:  # as on a GPU
        monkeypatch.setattr(grpo, "can_pack", lambda model: False)
    sampling = dataclasses.replace(SAMPLING, reward="skill", temperature=2.0, rejection_penalty=0.1)
    player = sixtries.player(level, prompt=prompt, feedback="letters")
    course = dataclasses.replace(course, micro_batch=2)
    games, gradient, line = one_step(course, player, sampling, monkeypatch)
    assert any(isinstance(each, Rejected) for game in games for each in game.verdict.events)

    moves = [moves_of(game.task, game.verdict.events, sampling) for game in games]
    assert distance(gradient, plain_reinforce(course, games, moves, 2.0)) < 1e-3
    assert line["move_reward"] == pytest.approx(fmean(paid for own in moves for _, paid in own))

    # These games tell credit apart: paying each reply its neighbour's gives another gradient.
    shifted = [
        [(rows, own[number - 1][1]) for number, (rows, _) in enumerate(own)] for own in moves
    ]
    assert distance(gradient, plain_reinforce(course, games, shifted, 2.0)) > 0.1


@pytest.mark.parametrize("packed", [True, False])
def test_a_reply_under_a_schema_is_scored_among_the_tokens_that_the_schema_allowed(
    course, prompt, packed, monkeypatch
):
    if not packed:
        monkeypatch.setattr(grpo, "can_pack", lambda model: False)
    scored, score = {}, GameTrainer._get_per_token_logps_and_entropies

    def spy_on_score(trainer, model, tokens, real, *arguments, **options):
        found = score(trainer, model, tokens, real, *arguments, **options)
        for row, kept, logps in zip(tokens, real == 1, found[0].detach(), strict=True):
            scored[tuple(row[kept].tolist())] = logps[kept[-len(logps) :]]
        return found

    monkeypatch.setattr(GameTrainer, "_get_per_token_logps_and_entropies", spy_on_score)
    sampling = Sampling(reward="skill", groups=1, group_size=2, max_tokens=9, max_steps=2)
    player = sixtries.player("tools", prompt=prompt, calling="schema")
    games, gradient, line = one_step(course, player, sampling, monkeypatch)
    assert line["entropy"] >= 0 and all(each.isfinite().all() for each in gradient.values())

    tokenizer, model = loading.load_model(course)
    vocabulary = llguidance.hf.from_tokenizer(tokenizer, model.config.vocab_size)
    for game in games:
        schema = next(each.schema for each in game.verdict.events if isinstance(each, Asked))
        spacing = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema, spacing)
        constrained, free = [], []
        for asked, said in replies_of(game, tokenizer):
            matcher = llguidance.LLMatcher(vocabulary, grammar)
            for logits, token in zip(logits_of(model, asked, said), said, strict=True):
                allowed = torch.tensor(list(matcher.compute_logit_bias()))[: len(logits)] > 0
                constrained.append((logits[token] - logits[allowed].logsumexp(0)).item())
                free.append((logits[token] - logits.logsumexp(0)).item())
                matcher.consume_token(token)
        mask = [bit for thread in game.threads for bit in thread.mask]
        logps = scored[tuple(token for thread in game.threads for token in thread.tokens)]
        own = logps[torch.tensor(mask[mask.index(1) :]) == 1].tolist()
        assert own == pytest.approx(constrained, abs=1e-3)
        assert sum(own) > sum(free) + 1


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


def test_a_folder_that_began_on_the_first_puzzles_resumes_on_those(course, prompt):
    retired, player = first_train_puzzles(), sixtries.player("workflow", prompt=prompt)
    assert checksum_of(retired) == "c080f0bf834784fa"  # as commit e651ad8 stored it
    sampling = dataclasses.replace(SAMPLING, reward="skill")
    with pytest.raises(KeyboardInterrupt):
        reinforce(course, player, retired, sampling, interrupt_at(2))
    today = sixtries.tasks("puzzles-train")
    with pytest.raises(sixtries.InputError, match="secrets"):
        reinforce(course, player, today[:-1], sampling)
    done = reinforce(course, player, today, sampling)
    assert (done.resumed_from, done.steps) == (1, 2)
    played = {game.task.id for game in sixtries.load_run(course.out / "rollouts").games()}
    assert len(played) == 4 and played <= {task.id for task in retired}


def test_it_also_trains_with_the_settings_that_a_gpu_gets(course, prompt, monkeypatch):
    as_on_gpu = {"bf16": True, "activation_checkpointing": True}
    monkeypatch.setattr(grpo, "arguments", lambda *given: fitting.arguments(*given) | as_on_gpu)
    course = dataclasses.replace(course, layers=1)
    player = sixtries.player("workflow", prompt=prompt)
    done = reinforce(course, player, TASKS, dataclasses.replace(SAMPLING, reward="skill"))
    changed = {name for name, change in largest_change(course.model, done.out).items() if change}
    assert changed and all(name.startswith("model.layers.1.") for name in changed)


def test_its_games_are_kept_as_a_run_with_a_row_for_each_stage(course, prompt):
    sampling = dataclasses.replace(SAMPLING, reward="win", rejection_penalty=0.25, stage_steps=1)
    sampling = dataclasses.replace(sampling, temperature=1.5)  # so that some words are garbled
    course = dataclasses.replace(course, lora=2)
    done = reinforce(course, sixtries.player("workflow", prompt=prompt), TASKS, sampling)
    assert max(largest_change(course.model, done.out).values()) > 1e-4
    games = list(sixtries.load_run(course.out / "rollouts").games())
    for line in lines_of(course.out / "curve.jsonl"):
        stage = [game for game in games if game.entry == f"step {line['step']}"]
        refused = [sum(isinstance(each, Rejected) for each in game.events) for game in stage]
        assert len(stage) == 8 and line["rejections"] == sum(refused) / 8
        assert line["win_rate"] == sum(game.outcome == "won" for game in stage) / 8
        assert line["reward"] == pytest.approx(line["win_rate"] - 0.25 * line["rejections"])
    assert any(isinstance(each, Rejected) for game in games for each in game.events)


def test_it_trains_under_lies_and_on_puzzles(course, prompt, tmp_path):
    course, player = (
        dataclasses.replace(course, steps=1),
        sixtries.player("workflow", prompt=prompt),
    )
    lying = sixtries.variant("Wordle-v0-lying", answers=WORDS, guesses=WORDS, max_guesses=3)
    assert reinforce(course, player, sixtries.tasks("all", lying), SAMPLING).last["grad_norm"] > 0
    for game in sixtries.load_run(course.out / "rollouts").games():
        assert len(game.task.given) == 1 and len(lying_tiles(game.rows[0], game.secret)) == 1

    puzzles = [
        dataclasses.replace(task, given=(sixtries.Row("plant", marks),), kind=Puzzle(Theme.WIDE))
        for task in TASKS
        if (marks := sixtries.score("plant", task.secret)) != "ccccc"
    ]
    course = dataclasses.replace(course, out=tmp_path / "puzzles")
    with pytest.raises(sixtries.InputError, match="use --reward skill"):
        reinforce(course, player, puzzles, SAMPLING)
    done = reinforce(course, player, puzzles, dataclasses.replace(SAMPLING, reward="skill"))
    assert done.last["grad_norm"] > 0 and "win_rate" not in done.last
    kept = sixtries.load_run(course.out / "rollouts").games()
    assert max(len(game.guesses) for game in kept) == 1


def test_under_lies_a_group_shares_an_opener_which_its_secret_does_not_keep(course, prompt):
    lying = sixtries.variant("Wordle-v0-lying", answers=WORDS, guesses=WORDS, max_guesses=3)
    sampling = dataclasses.replace(SAMPLING, groups=1, stage_steps=1)
    player, one = sixtries.player("workflow", prompt=prompt), [sixtries.task(lying)]
    reinforce(dataclasses.replace(course, steps=3), player, one, sampling)
    games = sixtries.load_run(course.out / "rollouts").games()
    openers = {(game.entry, game.rows[0]) for game in games}
    assert len(openers) == len({row for _, row in openers}) == 3


def test_two_processes_share_a_step_and_one_keeps_the_games(course, prompt, tmp_path):
    (tmp_path / "words").write_text("\n".join(WORDS))
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    launch += ["--local-addr=127.0.0.1", "-m", "sixtries", "train", "grpo", "--json"]
    options = f"--model hf:{course.model} --out {course.out} --prompt {prompt} --lora 2 --steps 2"
    options += " --answers words --guesses words --max-guesses 3 --reward skill"
    options += " --groups 1 --group-size 8 --max-tokens 5 --max-rejections 2 --stage-steps 1"
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    done = subprocess.run(
        launch + options.split(), cwd=tmp_path, env=os.environ | loopback, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    assert json.loads(done.stdout)["steps"] == 2
    assert [line["step"] for line in lines_of(course.out / "curve.jsonl")] == [1, 2]
    games = [g for g in sixtries.load_run(course.out / "rollouts").games() if g.entry == "step 1"]
    assert len(games) == 8 and len({game.secret for game in games}) == 1
    assert [game.replies[0].text for game in games[:4]] != [g.replies[0].text for g in games[4:]]
    paid = [paid for game in games for _, paid in moves_of(game.task, game.events, SAMPLING)]
    assert lines_of(course.out / "curve.jsonl")[0]["move_reward"] == pytest.approx(fmean(paid))


@pytest.mark.parametrize("reward", ["efficiency", "skill"])
def test_replies_from_vllm_are_read_and_scored_where_they_were_sampled(
    course, prompt, reward, monkeypatch
):
    """vLLM needs a GPU, so the same weights sample here, behind the signatures of TRL's class."""
    model = loading.load_model(course)[1]

    def generate(prompts, images, num_generations):
        replies, logps = [], []
        for tokens in map(torch.tensor, prompts):
            made = model.generate(
                tokens[None],
                do_sample=True,
                top_k=0,
                max_new_tokens=5,
                return_dict_in_generate=True,
                output_logits=True,
            )
            replies.append(made.sequences[0, len(tokens) :].tolist())
            steps = zip(made.logits, replies[-1], strict=True)
            logps.append([[row[0].log_softmax(-1)[token].item()] for row, token in steps])
        return prompts, replies, logps, None, None

    engine = mock.create_autospec(VLLMGeneration)
    engine.return_value.configure_mock(max_model_length=100, return_sampling_mask=False)
    engine.return_value.generate.side_effect = generate
    task = (
        sixtries.player("workflow", prompt=prompt),
        TASKS,
        dataclasses.replace(SAMPLING, vllm=True, reward=reward),
    )
    with pytest.raises(sixtries.InputError, match="needs the vllm extra"):
        reinforce(course, *task)
    monkeypatch.setattr("trl.trainer.grpo_trainer.VLLMGeneration", engine)
    monkeypatch.setattr(vllm_engine, "is_vllm_available", lambda: True)
    last = reinforce(dataclasses.replace(course, steps=1), *task).last
    assert engine.call_args.kwargs["max_completion_length"] == 5
    assert engine.return_value.sync_weights.call_count == 1
    assert last["win_rate"] > 0 and last["grad_norm"] > 0
    assert last["sampling/sampling_logp_difference/max"] < 1e-3
