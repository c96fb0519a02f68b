"""The log-probabilities of replies, under the very distribution that they were sampled from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from sixtries.training.tokens import Thread


class Predictions(NamedTuple):
    """The model's logits, and where in them each token with mask 1 is, in the threads' order."""

    logits: torch.Tensor  # threads that open alike may share a row
    rows: torch.Tensor
    tokens: torch.Tensor


class Padded(NamedTuple):
    """Threads as one batch. Padded on the left, they all end in their replies."""

    tokens: torch.Tensor
    filled: torch.Tensor  # 1 except on the padding
    replies: torch.Tensor  # True on the tokens with mask 1


def padded(threads: Sequence[Thread], device: torch.device) -> Padded:
    def batch(rows: list[list[int]]) -> torch.Tensor:
        tensors = [torch.tensor(row, device=device) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_side="left")

    return Padded(
        batch([thread.tokens for thread in threads]),
        batch([[1] * len(thread.tokens) for thread in threads]),
        batch([thread.mask for thread in threads]) == 1,
    )


def padded_predictions(
    model: Any, batch: Padded, with_aux_loss: bool
) -> tuple[Predictions, torch.Tensor | None]:
    """Run the model, with logits only in the columns that predict a reply.

    The second result is the loss that balances a mixture of experts, if that is asked for.
    """
    predicting = batch.replies[:, 1:]
    columns = predicting.any(0).nonzero()[:, 0]
    outputs = model(
        input_ids=batch.tokens,
        attention_mask=batch.filled,
        logits_to_keep=columns,
        use_cache=False,
        **({"output_router_logits": True} if with_aux_loss else {}),
    )
    logits = outputs.logits[predicting[:, columns]]
    rows = torch.arange(len(logits), device=logits.device)
    predictions = Predictions(logits, rows, batch.tokens[batch.replies])
    return predictions, outputs.aux_loss if with_aux_loss else None


def reply_scores(
    predictions: Predictions, threads: Sequence[Thread], temperature: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """Give each reply token's log-probability, and the entropy of the distribution it came from.

    Where a schema constrained the decoding, that distribution has only the tokens that it allowed.
    """
    logits, rows, tokens = predictions
    if any(thread.allowed for thread in threads):
        logits = logits[rows].masked_fill(_forbidden(threads, logits), -torch.inf)
        rows = torch.arange(len(logits), device=logits.device)
    scaled = logits if temperature == 1 else logits / temperature
    logps = torch.log_softmax(scaled, -1, dtype=torch.float32)
    with torch.no_grad():
        entropies = torch.special.entr(logps.exp()).sum(-1)
    return logps[rows, tokens], entropies[rows]


def _forbidden(threads: Sequence[Thread], logits: torch.Tensor) -> torch.Tensor:
    """Mark, for each token with mask 1, the tokens that could not have been written there."""
    vocabulary = logits.shape[-1]
    anything = b"\x01" * vocabulary
    flags = bytearray()
    for thread in threads:
        for place, learned in enumerate(thread.mask):
            if learned:
                flags += thread.allowed.get(place, anything)[:vocabulary]
    return torch.frombuffer(flags, dtype=torch.uint8).view(-1, vocabulary).to(logits.device) == 0
