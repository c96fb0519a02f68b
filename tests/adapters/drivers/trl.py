"""The real trainer and its tool loop, on a tiny model whose sampling is scripted."""

import json
import tempfile
from functools import partial
from pathlib import Path

import pytest

trl = pytest.importorskip("trl", reason="needs the trl extra: make test-all")

import torch  # noqa: E402
from tokenizers import ByteLevelBPETokenizer  # noqa: E402
from transformers import LlamaConfig, LlamaForCausalLM, TokenizersBackend  # noqa: E402

from sixtries.adapters.trl import WordleEnv, dataset, facts, won  # noqa: E402

GROUP = 2


def tiny_tokenizer():
    """With Qwen's chat template, whose tool calls TRL can read."""
    template = Path(trl.__file__).parent / "chat_templates" / "qwen3_instruct_2507.jinja"
    template, pieces = template.read_text("utf-8"), ByteLevelBPETokenizer()
    texts = [template, *(row["prompt"][0]["content"] for row in dataset("test").take(4))]
    special = ["<|im_end|>", "<|im_start|>", "<|endoftext|>"]
    pieces.train_from_iterator(texts, 600, 1, show_progress=False, special_tokens=special)
    return TokenizersBackend(
        tokenizer_object=pieces._tokenizer,
        eos_token=special[0],
        pad_token=special[2],
        chat_template=template,
    )


def tiny_model(tokenizer, kind=LlamaForCausalLM):
    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 1}
    return kind(LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes))


def scripted(tokenizer, script_in_hand, read):
    class Scripted(LlamaForCausalLM):
        def generate(self, input_ids, **_):
            words = script_in_hand()["words"]
            read.append(tokenizer.decode(input_ids[0]))
            done = read[-1].count("</tool_response>")
            call = json.dumps({"name": "guess_word", "arguments": {"word": [*words, ""][done]}})
            text = f"<tool_call>\n{call}\n</tool_call>" if done < len(words) else "I stop."
            reply = torch.tensor(tokenizer.encode(text + tokenizer.eos_token))
            return torch.cat([input_ids, reply.repeat(len(input_ids), 1)], dim=1)

    return tiny_model(tokenizer, Scripted)


def play(scripts, reward, split="test", with_rows=True, **options):
    tokenizer = tiny_tokenizer()
    ids, results, read = [each["task"]["id"] for each in scripts], [], []

    rows = dataset(split, **options).filter(lambda row: row["id"] in ids)

    def watch(prompts, completions, environments, **columns):
        group = [
            {
                "prompt": prompt[-1]["content"],
                "told": (told := [each["content"] for each in said if each["role"] == "tool"]),
                "visible": [[columns.get(name) for name in ("id", "env_id", "seed")]] * len(told),
            }
            for prompt, said in zip(prompts, completions, strict=True)
        ]
        assert group == [group[0]] * GROUP  # one group, one secret
        last = facts(environments)[0]
        credited = {"credits": last["move_rewards"] or [], "critique": last["critique"]}
        results.append(group[0] | credited | {"read": read[-1]})
        return [0.0] * GROUP

    with tempfile.TemporaryDirectory() as folder:
        trainer = trl.GRPOTrainer(
            scripted(tokenizer, lambda: scripts[len(results)], read),
            reward_funcs=[watch, won],
            environment_factory=partial(WordleEnv, reward=reward, split=split, **options),
            train_dataset=rows if with_rows else None,
            processing_class=tokenizer,
            args=trl.GRPOConfig(
                folder,
                reward_weights=[0.0, 0.0],
                num_generations=GROUP,
                per_device_train_batch_size=GROUP,
                max_completion_length=2048,
                max_steps=len(scripts),
                shuffle_dataset=False,
                activation_checkpointing=False,
                logging_steps=1,
                save_strategy="no",
                report_to="none",
                disable_tqdm=True,
                use_cpu=True,
                bf16=False,
            ),
        )
        trainer.train()
    return [
        result | {"reward": logged["reward"], "won": logged["rewards/won/mean"]}
        for result, logged in zip(results, trainer.state.log_history, strict=False)
    ]


def task_ids(split):
    return list(dataset(split)["id"])
