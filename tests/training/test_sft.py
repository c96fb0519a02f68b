import dataclasses
import json
import shutil
from pathlib import Path

import pytest

pytest.importorskip("trl", reason="needs the train extra: make test-all")

import huggingface_hub
import torch
import transformers
import trl

import sixtries
from sixtries import InputError, Message, Request
from sixtries.models.local.chat_format import prompt_text
from sixtries.models.local.checkpoint import load_checkpoint
from sixtries.models.local.reading import Reader
from sixtries.training import packing, sft
from sixtries.training.conversations import Conversation
from sixtries.training.loading import load_model
from sixtries.training.settings import TrainConfig
from sixtries.training.tokens import Thread, exchanges_of, threads_of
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
    return TrainConfig(
        model=tiny, out=tmp_path / "model", steps=4, learning_rate=0.01, save_minutes=0
    )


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
        for place, reply, (prompt, *_) in zip(game.learned, replies, exchanges, strict=True):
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


def with_template(tokenizer, name):
    file = Path(trl.__file__).parent / "chat_templates" / f"{name}.jinja"
    tokenizer.chat_template = file.read_text("utf-8")
    return tokenizer


@pytest.fixture(scope="module")
def tokenizer(tiny):
    return transformers.AutoTokenizer.from_pretrained(tiny)


@pytest.mark.parametrize("thought", ["", "<think>E is common.</think>"])
@pytest.mark.parametrize(
    "name", ["deepseek_r1_distill", "olmo3_think", "nemotron_3_nano", "glm4_7", "qwen3_5_think"]
)
def test_where_the_template_opens_a_thought_the_reply_closes_it(tokenizer, name, thought):
    game = Conversation((Message("user", "Go."), Message("assistant", f"{thought}CRANE")), (), (1,))
    ((prompt, reply, _),) = exchanges_of(
        game, with_template(tokenizer, name), [tokenizer.eos_token_id]
    )
    texts = map(tokenizer.decode, (prompt, reply[:-1], reply[-1]))
    read = Reader(tokenizer, None).read(Request(game.messages[:1]), *texts)
    assert (read.text, read.reasoning) == ("CRANE", thought and "E is common.")


@pytest.mark.parametrize("name", ["qwen3", "nemotron_3_nano", "glm4_7"])
def test_with_thinking_off_the_prompt_closes_the_thought(tokenizer, name):
    game = Conversation((Message("user", "Go."), Message("assistant", "CRANE")), (), (1,))
    ends = [tokenizer.eos_token_id]
    ((prompt, reply, _),) = exchanges_of(game, with_template(tokenizer, name), ends, False)
    assert tokenizer.decode(prompt).rstrip().endswith("</think>")
    assert tokenizer.decode(reply[:-1]) == "CRANE"


def test_a_reply_that_eval_would_read_as_empty_is_not_taught(tokenizer):
    tokenizer.chat_template = (
        "{% for m in messages %}{{ m.content if m.role == 'user' or m.thinking }}{% endfor %}"
    )
    game = Conversation((Message("user", "Go."), Message("assistant", "CRANE")), (), (1,))
    with pytest.raises(InputError, match="eval would misread"):
        list(exchanges_of(game, tokenizer, [tokenizer.eos_token_id]))


def test_an_adapter_resumes_exactly_and_is_trained_further(course, tmp_path):
    course = dataclasses.replace(course, lora=2, layers=1)
    whole = sft.fine_tune(dataclasses.replace(course, out=tmp_path / "whole"), DATA, batch=4)
    with pytest.raises(KeyboardInterrupt):
        sft.fine_tune(course, DATA, batch=4, report=interrupt_at(3))
    sft.fine_tune(course, DATA, batch=4)
    (course.out / "adapter_model.safetensors").unlink()
    assert sft.fine_tune(course, DATA, batch=4).resumed_from == 4
    assert max(largest_change(whole.out, course.out).values()) < 1e-6
    changed = {name for name, change in largest_change(course.model, whole.out).items() if change}
    assert len(changed) == 7 and all(name.startswith("model.layers.1.") for name in changed)

    further = dataclasses.replace(course, model=whole.out, out=tmp_path / "further", steps=1)
    with pytest.raises(InputError, match="use --lora 2"):
        sft.fine_tune(dataclasses.replace(further, lora=4), DATA)
    sft.fine_tune(dataclasses.replace(further, learning_rate=1e-6), DATA, batch=4)
    assert 0 < max(largest_change(whole.out, further.out).values()) < 1e-5
    shutil.rmtree(further.out / "checkpoint-1")
    with pytest.raises(InputError, match="holds a trained model"):
        sft.fine_tune(further, DATA)


def test_in_sixteen_bits_an_adapter_plays_as_it_was_trained(course):
    course = dataclasses.replace(course, lora=2, learning_rate=1e-3, precision="bf16")
    sft.fine_tune(course, DATA, batch=4)
    trained = load_model(dataclasses.replace(course, model=str(course.out)))[1].eval()
    played = load_checkpoint(str(course.out), dtype=torch.bfloat16)[1]
    tokens = torch.arange(100, 164, device=played.device)[None]
    logits = played(tokens).logits
    assert torch.equal(logits, trained(tokens).logits)
    assert not torch.equal(logits, trained.merge_and_unload()(tokens).logits)
    assert played.model.rotary_emb.inv_freq.dtype == torch.float32


def test_a_folder_of_an_earlier_release_resumes(course):
    game = Conversation((Message("user", "Go."), Message("assistant", "CRANE")), (), (1,))
    sft.fine_tune(dataclasses.replace(course, steps=1), [game], batch=1)
    stored = {"model": course.model, "learning_rate": 0.01, "layers": None, "seed": 0}
    stored |= {"recipe": "sft", "data": "dafb2f480ac26250", "batch": 1}
    (course.out / "training.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="lora"):
        sft.fine_tune(dataclasses.replace(course, lora=2), [game], batch=1)
    assert sft.fine_tune(course, [game], batch=1).resumed_from == 1


def test_a_tracker_gets_the_curve_if_it_is_installed(course):
    with pytest.raises(InputError, match="cannot report to nowhere"):
        sft.fine_tune(dataclasses.replace(course, report_to=("nowhere",)), DATA)
    sft.fine_tune(dataclasses.replace(course, steps=1, report_to=("tensorboard",)), DATA, batch=2)
    assert any(b"train/loss" in file.read_bytes() for file in course.out.rglob("events.out.*"))


def test_a_chat_template_is_saved_with_the_model_and_lets_requests_share_tokens(course):
    data = conversations(sixtries.player("workflow", prompt=ROOT / "examples" / "spelled.jinja"), 1)
    template = ROOT / "examples" / "plain_chat.jinja"
    sft.fine_tune(dataclasses.replace(course, steps=1, chat_template=template), data, batch=2)
    tokenizer = transformers.AutoTokenizer.from_pretrained(course.out)
    (first,), (last,) = (
        exchanges_of(data[n], tokenizer, [tokenizer.eos_token_id]) for n in (0, -1)
    )
    assert len(first[1]) == 8 and (len(last[0]) - len(first[0])) % 12 == 0
    assert last[0][: len(first[0]) + 7] == first[0] + first[1][:7]
    with pytest.raises(InputError, match="no switch for thinking"):
        sft.fine_tune(dataclasses.replace(course, out=course.out / "x", no_thinking=True), data)


def test_packing_trains_as_the_stock_trainer_does_on_a_gpu(course, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "BLOCK", 16)  # so that a batch makes several blocks
    course = dataclasses.replace(course, steps=2, micro_batch=4)
    sft.fine_tune(course, DATA, DATA[:3], batch=8)
    monkeypatch.setattr(sft, "can_pack", lambda model: False)
    sft.fine_tune(dataclasses.replace(course, out=tmp_path / "stock"), DATA, DATA[:3], batch=8)
    packed, stock = (lines_of(tmp_path / name / "curve.jsonl") for name in ("model", "stock"))
    assert "mean_token_accuracy" in stock[0] and "mean_token_accuracy" not in packed[0]
    for ours, theirs in zip(packed, stock, strict=True):
        for key in ("eval_loss",) if "eval_loss" in theirs else ("loss", "grad_norm"):
            assert ours[key] == pytest.approx(theirs[key], rel=1e-3)


def test_packed_rows_come_in_few_sizes_and_their_filling_changes_nothing(tiny):
    model, sizes = load_checkpoint(tiny)[1].cpu(), set()
    for part in (model.model.norm, model.lm_head):
        part.register_forward_hook(lambda _, given, made: sizes.add(made.shape[1]))
    threads = [Thread(list(range(n, 2 * n)), [0] + [1] * (n - 1)) for n in range(2, 66)]
    packed = [packing.reply_logps(model, [thread]) for thread in threads]
    assert sizes == {32, 64}
    for thread, logps in zip(threads, packed, strict=True):
        tokens = torch.tensor(thread.tokens)
        plain = model(tokens[None, :-1]).logits[0].log_softmax(-1).gather(1, tokens[1:, None])
        assert torch.allclose(logps, plain[:, 0], atol=1e-4)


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
