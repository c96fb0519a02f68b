import dataclasses
import shutil

import pytest

pytest.importorskip("trl", reason="needs the train extra: make test-all")

import huggingface_hub
import transformers

import sixtries
from sixtries import InputError, Request
from sixtries.models.chat_format import prompt_text
from sixtries.training import packing, sft
from sixtries.training.settings import Course
from sixtries.training.tokens import exchanges_of, threads_of
from tests.training.support import (
    COMPACT,
    ROOT,
    conversations,
    interrupt_at,
    largest_change,
    lines_of,
)

DATA = conversations(sixtries.player("workflow", prompt=COMPACT), games=3)
# Like those of reasoning models, it writes the last reply otherwise than the earlier ones.
THINKING = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.role == 'assistant' and loop.last %}"
    "<think></think>{% endif %}{{ m.content }}<|im_end|>\n{% endfor %}"
    "{{ '<|im_start|>assistant\\n' }}"
)


@pytest.fixture
def course(tiny, tmp_path):
    return Course(model=tiny, out=tmp_path / "model", steps=4, learning_rate=0.01, save_minutes=0)


def learned(tokenizer, thread):
    return tokenizer.decode([t for t, bit in zip(thread.tokens, thread.mask, strict=True) if bit])


@pytest.mark.parametrize("level", ["chat", "tools"])
def test_a_running_conversation_is_one_thread_that_teaches_its_good_replies_alone(tiny, level):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    tokenizer.chat_template = (ROOT / "scripts" / "smollm2_tools.jinja").read_text("utf-8")
    for game in conversations(sixtries.player(level), games=3):
        exchanges = list(exchanges_of(game, tokenizer, [tokenizer.eos_token_id]))
        (thread,) = threads_of(exchanges)
        *replies, rest = learned(tokenizer, thread).split("<|im_end|>")
        assert not rest
        for place, reply, (prompt, _) in zip(game.learned, replies, exchanges, strict=True):
            said, asked = game.messages[place], Request(game.messages[:place], game.tools)
            assert tokenizer.decode(prompt) == prompt_text(tokenizer, asked, None)
            assert said.calls[0].arguments in reply if said.calls else reply == said.text


def test_a_template_that_rewrites_the_past_gets_a_thread_for_each_reply(tiny):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny, chat_template=THINKING)
    game = conversations(sixtries.player("chat"))[0]
    threads = threads_of(exchanges_of(game, tokenizer, [tokenizer.eos_token_id]))
    assert len(threads) > 1
    assert [learned(tokenizer, thread) for thread in threads] == [
        f"<think></think>{game.messages[place].text}<|im_end|>" for place in game.learned
    ]


def test_packing_trains_as_the_stock_trainer_does_on_a_gpu(course, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "ROW", 120)  # so that a batch makes several trees
    course = dataclasses.replace(course, steps=2, micro_batch=4)
    sft.fine_tune(course, DATA, DATA[:3], batch=8)
    monkeypatch.setattr(sft, "attends_to_all", lambda model: False)
    sft.fine_tune(dataclasses.replace(course, out=tmp_path / "stock"), DATA, DATA[:3], batch=8)
    packed, stock = (lines_of(tmp_path / name / "curve.jsonl") for name in ("model", "stock"))
    assert "mean_token_accuracy" in stock[0] and "mean_token_accuracy" not in packed[0]
    for ours, theirs in zip(packed, stock, strict=True):
        for key in ("eval_loss",) if "eval_loss" in theirs else ("loss", "grad_norm"):
            assert ours[key] == pytest.approx(theirs[key], rel=1e-3)


def test_an_interrupted_run_resumes_to_the_very_weights_of_an_unbroken_one(course, tmp_path):
    whole = sft.fine_tune(dataclasses.replace(course, out=tmp_path / "whole"), DATA, batch=4)
    with pytest.raises(KeyboardInterrupt):
        sft.fine_tune(course, DATA, batch=4, report=interrupt_at(3))
    (course.out / "checkpoint-3").mkdir()  # as if killed while it was being written
    done = sft.fine_tune(course, DATA, batch=4)
    assert (done.resumed_from, done.steps) == (2, 4)
    assert [line["step"] for line in lines_of(course.out / "curve.jsonl")] == [1, 2, 3, 4]
    assert max(largest_change(whole.out, done.out).values()) < 1e-6
    assert min(largest_change(course.model, done.out).values()) > 1e-3

    (course.out / "model.safetensors").unlink()
    assert sft.fine_tune(course, DATA, batch=4).resumed_from == 4
    assert max(largest_change(whole.out, done.out).values()) < 1e-6


def test_the_minutes_end_a_run_and_count_over_sittings(course):
    course = dataclasses.replace(course, steps=10**6, minutes=0.002, save_minutes=5)
    done = sft.fine_tune(course, DATA, batch=2)
    assert done.steps < 1000 and done.seconds >= 0.12
    assert sft.fine_tune(course, DATA, batch=2).steps == done.steps


def test_a_folder_is_kept_from_other_settings(course):
    sft.fine_tune(dataclasses.replace(course, steps=1), DATA, batch=2)
    with pytest.raises(InputError, match="other settings: data"):
        sft.fine_tune(course, DATA[1:], batch=2)
    with pytest.raises(InputError, match=r"learning-rate \(was 0.01, now 0.5\)"):
        sft.fine_tune(dataclasses.replace(course, learning_rate=0.5), DATA, batch=2)


def test_a_model_whose_checkpoint_was_deleted_is_not_trained_over(course):
    course.out.mkdir()
    (course.out / ".DS_Store").touch()  # hidden files do not make it someone else's folder
    sft.fine_tune(dataclasses.replace(course, steps=1), DATA, batch=2)
    shutil.rmtree(course.out / "checkpoint-1")
    weights = (course.out / "model.safetensors").read_bytes()
    for data in (DATA, DATA[1:]):
        with pytest.raises(InputError, match="holds a trained model"):
            sft.fine_tune(course, data, batch=2)
    assert (course.out / "model.safetensors").read_bytes() == weights


def test_nothing_is_reported(course, monkeypatch):
    sent = []
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    telemetry = "huggingface_hub.utils._telemetry"
    monkeypatch.setattr(f"{telemetry}._start_telemetry_thread", lambda: sent.append("started"))
    monkeypatch.setattr(f"{telemetry}._TELEMETRY_QUEUE.put", sent.append)
    sft.fine_tune(dataclasses.replace(course, steps=1), DATA, batch=2)
    assert not sent


def test_what_the_model_cannot_take_is_refused_before_anything_is_written(course, tiny, tmp_path):
    with pytest.raises(InputError, match="chat template drops tools"):
        sft.fine_tune(course, conversations(sixtries.player("tools")))
    with pytest.raises(InputError, match="no stack of 3 layers"):
        sft.fine_tune(dataclasses.replace(course, layers=3), DATA)
    short = shutil.copytree(tiny, tmp_path / "short")
    transformers.AutoConfig.from_pretrained(short, max_position_embeddings=20).save_pretrained(
        short
    )
    with pytest.raises(InputError, match="the model's context 20"):
        sft.fine_tune(dataclasses.replace(course, model=str(short)), DATA)
    assert not course.out.exists()
