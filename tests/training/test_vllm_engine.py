"""vLLM needs a GPU, so these stop where TRL's real code hands it the weights."""

import dataclasses
from types import SimpleNamespace
from unittest import mock

import pytest

pytest.importorskip("trl", reason="needs the train extra: make test-all")

import torch
import transformers
from safetensors.torch import load_file
from trl.generation.vllm_generation import VLLMGeneration

import sixtries
from sixtries.training import vllm_engine
from sixtries.training.grpo import reinforce
from sixtries.training.settings import Sampling, TrainConfig
from sixtries.training.vllm_engine import GIB, check_memory

QWEN3_8B = 8_190_735_360  # weights


@pytest.fixture(scope="module")
def qwen(tiny, tmp_path_factory):
    """A checkpoint laid out as Qwen3.5's are: a hybrid language model beside a vision tower."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    text = {
        "vocab_size": len(tokenizer),
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 2,
        "layer_types": ["linear_attention", "full_attention"],
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "head_dim": 32,
        "linear_key_head_dim": 8,
        "linear_value_head_dim": 8,
        "linear_num_key_heads": 1,
        "linear_num_value_heads": 1,
    }
    vision = {"depth": 1, "hidden_size": 8, "intermediate_size": 8, "num_heads": 1}
    config = transformers.Qwen3_5Config(
        text_config=text, vision_config=vision | {"out_hidden_size": 16}
    )
    folder = tmp_path_factory.mktemp("qwen")
    transformers.Qwen3_5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


class SyncedError(Exception):
    """The weights have been sent, and vLLM would now be asked to sample."""


def weights_sent(course, monkeypatch):
    """What vLLM's `load_weights` is given before the first step."""
    sent = {}

    def start(engine):
        engine.llm = mock.Mock()
        worker = engine.llm.llm_engine.model_executor.driver_worker
        worker.model_runner.model = SimpleNamespace(load_weights=sent.update)
        engine.llm.reset_prefix_cache.side_effect = SyncedError

    monkeypatch.setattr(VLLMGeneration, "_init_vllm", start)
    monkeypatch.setattr(vllm_engine, "is_vllm_available", lambda: True)
    sampling = Sampling(groups=1, group_size=2, vllm=True)
    with pytest.raises(SyncedError):
        reinforce(course, sixtries.player("workflow"), sixtries.tasks("train-full"), sampling)
    return sent


@pytest.mark.parametrize(("family", "lora"), [("qwen", None), ("qwen", 2), ("tiny", 2)])
def test_vllm_is_sent_each_weight_under_its_name_in_the_checkpoint_that_it_loads(
    family, lora, tmp_path, monkeypatch, request
):
    folder = request.getfixturevalue(family)
    course = TrainConfig(model=folder, out=tmp_path / "model", steps=1)
    sent = weights_sent(dataclasses.replace(course, lora=lora), monkeypatch)
    stored = load_file(f"{folder}/model.safetensors")
    language = {name for name in stored if not name.startswith("model.visual.")}
    assert set(sent) == language
    assert all(torch.equal(sent[name], stored[name]) for name in sent)
    assert (family == "qwen") == ("model.language_model.layers.0.linear_attn.A_log" in sent)


def test_a_share_of_memory_that_cannot_hold_the_weights_is_refused_with_one_that_can():
    check_memory(QWEN3_8B, Sampling().vllm_memory, 80 * GIB)
    with pytest.raises(sixtries.InputError, match=r"14\.4 GiB.*15\.3: use --vllm-memory 0\.48$"):
        check_memory(QWEN3_8B, 0.3, 48 * GIB)
    check_memory(QWEN3_8B, 0.48, 48 * GIB)
    with pytest.raises(sixtries.InputError, match="drop --vllm, or use a larger GPU"):
        check_memory(QWEN3_8B, 0.3, 24 * GIB)
