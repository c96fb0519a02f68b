import tempfile

import pytest

inspect_ai = pytest.importorskip("inspect_ai", reason="needs the inspect extra: make test-all")

from inspect_ai.model import ModelOutput, ModelUsage, get_model  # noqa: E402
from inspect_ai.tool import ToolCall  # noqa: E402

from sixtries.adapters.inspect_ai import wordle  # noqa: E402

OFFERED = []  # the tools of the latest call


def scripted(scripts):
    """Inspect's own mock model. It makes each script's last two calls in one reply."""
    waiting, words = iter(scripts), []

    def reply(messages, tools, tool_choice, config):
        if len(messages) == 1:
            words[:] = next(waiting)["words"]
        assert [(each.name, list(each.parameters.properties)) for each in tools] == [
            ("guess_word", ["word"])
        ]
        OFFERED[:] = tools
        now = [words.pop(0) for _ in range(len(words) if len(words) <= 2 else 1)]
        output = ModelOutput.from_content("scripted", "I stop." * (not now))
        output.message.tool_calls = [
            ToolCall(f"{len(messages)}-{n}", "guess_word", {"word": word})
            for n, word in enumerate(now)
        ]
        output.usage = ModelUsage()  # or the mock downloads a tokenizer to count with
        return output

    return get_model("mockllm/model", custom_outputs=reply)


def play(scripts, reward, split="test", **options):
    with tempfile.TemporaryDirectory() as folder:
        (log,) = inspect_ai.eval(
            "sixtries/wordle",
            scripted(scripts),
            task_args={"reward": reward, "split": split, **options},
            sample_id=[each["task"]["id"] for each in scripts],
            max_samples=1,
            log_dir=folder,
            display="none",
        )
        assert log.status == "success", log.error
        samples = {sample.id: sample for sample in log.samples}
    for script in scripts:
        sample = samples[script["task"]["id"]]
        told = [message.text for message in sample.messages if message.role == "tool"]
        yield sample.scores["outcome"].value | {
            "prompt": sample.messages[0].text,
            "told": told,
            "credits": sample.scores["outcome"].metadata["move_rewards"] or [],
            "critique": sample.scores["outcome"].metadata["critique"],
            "visible": [[sample.metadata, sample.target]] * len(told),
        }


def task_ids(split):
    return [sample.id for sample in wordle(split).dataset]
