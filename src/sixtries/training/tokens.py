"""Prompts and replies as tokens, with a mask that is 1 on the replies alone."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sixtries.errors import InputError
from sixtries.models.chat_format import prompt_text
from sixtries.models.protocol import FatalModelError, Request
from sixtries.training.conversations import Conversation

Exchange = tuple[list[int], list[int]]  # a prompt and its reply


@dataclass(frozen=True)
class Thread:
    """Tokens that the model reads in one piece."""

    tokens: list[int]
    mask: list[int]


def threads_of(exchanges: Iterable[Exchange]) -> list[Thread]:
    """Each reply after exactly its own prompt, in as few threads as that allows.

    A running conversation is one thread. A fresh request starts another, and so does a history
    that reads differently from how it was written, as when a template drops old thinking.
    """
    threads: list[Thread] = []
    for prompt, reply in exchanges:
        mask: list[int] = []
        if threads and prompt[: len(threads[-1].tokens)] == threads[-1].tokens:
            mask = threads.pop().mask
        mask = mask + [0] * (len(prompt) - len(mask)) + [1] * len(reply)
        threads.append(Thread(prompt + reply, mask))
    return threads


def exchanges_of(
    conversation: Conversation, tokenizer: Any, ends: Container[int]
) -> Iterator[Exchange]:
    """Each reply to learn, up to its end token, after the prompt that `eval` would send."""

    def text(messages: int) -> str:
        request = Request(conversation.messages[:messages], conversation.tools)
        try:
            return prompt_text(tokenizer, request, None)
        except FatalModelError as error:
            raise InputError(str(error)) from error
        except Exception as error:  # a chat template is a program, and can raise anything
            raise InputError(
                f"the model's chat template refuses a conversation: {error}"
            ) from error

    for place in conversation.learned:
        prompt, longer, message = text(place), text(place + 1), conversation.messages[place]
        if longer.startswith(prompt):
            rest = longer[len(prompt) :]
        elif message.calls:
            raise InputError("this chat template rewrites past tool calls: use --calling prompt")
        else:
            rest = message.text + tokenizer.eos_token
        asked, said = tokenizer([prompt, rest], add_special_tokens=False, verbose=False).input_ids
        end = next((number for number, token in enumerate(said) if token in ends), None)
        if end is None:
            raise InputError("the chat template ends no reply with an end token: use another model")
        yield asked, said[: end + 1]
