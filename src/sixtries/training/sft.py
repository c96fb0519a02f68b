"""Supervised fine-tuning on TRL's SFTTrainer, with the loss on the replies alone."""

import hashlib
import math
from collections.abc import Sequence
from typing import Any

import datasets
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from sixtries.errors import InputError, check_at_least
from sixtries.models.checkpoint import attends_to_all, context_of, end_tokens
from sixtries.training.conversations import Conversation
from sixtries.training.fitting import Pace, Report, arguments, load_student
from sixtries.training.packing import reply_losses
from sixtries.training.settings import Course, Trained
from sixtries.training.tokens import Thread, exchanges_of, threads_of
from sixtries.training.workshop import check_folder, working_in

IGNORED = -100
VALIDATIONS = 10  # in a run that takes all its steps


def fine_tune(
    course: Course,
    data: Sequence[Conversation],
    validation: Sequence[Conversation] = (),
    batch: int = 16,
    report: Report = lambda line: None,
) -> Trained:
    check_at_least(1, batch=batch)
    settings = course.fixed() | {
        "recipe": "sft",
        "data": hashlib.sha256(repr(list(data)).encode(errors="replace")).hexdigest()[:16],
        "batch": batch,
    }
    check_folder(course.out, settings)
    tokenizer, model = load_student(course)
    train = _dataset(data, tokenizer, model)
    steps = course.steps or math.ceil(len(train) / batch)
    config = SFTConfig(
        **arguments(course, batch, steps),
        eval_strategy="steps" if validation else "no",
        eval_steps=max(1, steps // VALIDATIONS),
        prediction_loss_only=True,
        max_length=None,
        pad_to_multiple_of=None,
        dataset_kwargs={"skip_prepare_dataset": True},
    )
    packs = model.device.type == "cpu" and attends_to_all(model)
    with working_in(course.out, settings) as checkpoint:
        pace = Pace(course, steps, checkpoint, report)
        trainer = (PackingTrainer if packs else SFTTrainer)(
            model,
            config,
            train_dataset=train,
            eval_dataset=_dataset(validation, tokenizer, model) if validation else None,
            processing_class=tokenizer,
            optimizers=pace.optimizers(model),
            callbacks=[pace],
        )
        return pace.run(trainer)


class PackingTrainer(SFTTrainer):
    """The same loss for less work. On a CPU, TRL computes logits for every token of a batch."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        rows = zip(
            inputs["input_ids"], inputs["labels"], inputs["attention_mask"] == 1, strict=True
        )
        threads = [
            Thread(tokens[real].tolist(), (labels[real] != IGNORED).tolist())
            for tokens, labels, real in rows
        ]
        losses = reply_losses(model, threads)
        return losses.sum() / (len(losses) if num_items_in_batch is None else num_items_in_batch)


def _dataset(conversations: Sequence[Conversation], tokenizer: Any, model: Any) -> Any:
    ends = end_tokens(tokenizer, model)
    threads = [t for each in conversations for t in threads_of(exchanges_of(each, tokenizer, ends))]
    if (longest := max(len(thread.tokens) for thread in threads)) > context_of(model):
        raise InputError(
            f"a conversation has {longest:,} tokens, and the model's context "
            f"{context_of(model):,}: shorten the prompt"
        )
    labels = [
        [token if learned else IGNORED for token, learned in zip(t.tokens, t.mask, strict=True)]
        for t in threads
    ]
    return datasets.Dataset.from_dict({"input_ids": [t.tokens for t in threads], "labels": labels})
