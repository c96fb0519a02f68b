"""Prompts and replies as tokens, with a mask that is 1 on the replies alone."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sixtries.errors import InputError
from sixtries.models.local.chat_format import chat_turn, prompt_text, rendered
from sixtries.models.local.reading import Reader
from sixtries.models.protocol import FatalModelError, Message, Request
from sixtries.models.thinking import split_thinking
from sixtries.training.conversations import Conversation

THOUGHTS = {  # what opens one, and what closes it
    "<think>": "</think>",
    "[THINK]": "[/THINK]",
    "<|channel>thought": "<channel|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
}


class Exchange(NamedTuple):
    prompt: list[int]
    reply: list[int]
    allowed: Sequence[bytes] = ()  # as `Sample.allowed`


@dataclass(frozen=True)
class Thread:
    """Tokens that the model reads in one piece."""

    tokens: list[int]
    mask: list[int]
    # By place, for the tokens of a constrained reply: what could have been written there.
    allowed: Mapping[int, bytes] = field(default_factory=dict)


def threads_of(exchanges: Iterable[Exchange]) -> list[Thread]:
    """Each reply after exactly its own prompt, in as few threads as that allows.

    A running conversation is one thread. A fresh request starts another, and so does a history
    that reads differently from how it was written, as when a template drops old thinking.
    """
    threads: list[Thread] = []
    for prompt, reply, allowed in exchanges:
        before = Thread([], [])
        if threads and prompt[: len(threads[-1].tokens)] == threads[-1].tokens:
            before = threads.pop()
        mask = before.mask + [0] * (len(prompt) - len(before.mask)) + [1] * len(reply)
        places = {**before.allowed, **dict(enumerate(allowed, len(prompt)))}
        threads.append(Thread(prompt + reply, mask, places))
    return threads


def exchanges_of(
    conversation: Conversation,
    tokenizer: Any,
    ends: Container[int],
    thinking: bool | None = None,
    reader: Reader | None = None,
) -> Iterator[Exchange]:
    """Each reply to learn, up to its end token, after the prompt that `eval` would send.

    Each is read back as `eval` would read it, so that no reply is taught that would be misread.
    Pass one `reader` for many conversations, since it first tries the template out.
    """
    reader = reader or Reader(tokenizer, thinking)
    for place in conversation.learned:
        request = Request(conversation.messages[:place], conversation.tools)
        message = conversation.messages[place]
        with _refusing():
            prompt = prompt_text(tokenizer, request, thinking)
            whole = rendered(tokenizer, request, thinking, chat_turn(message))[0]
        rest = _continuation(prompt, whole, message) + tokenizer.eos_token
        asked, said = tokenizer([prompt, rest], add_special_tokens=False, verbose=False).input_ids
        end = next(number for number, token in enumerate(said) if token in ends)
        with _refusing():
            read = reader.read(request, prompt, *map(tokenizer.decode, (said[:end], said[end])))
        answer = "" if message.calls else split_thinking(message.text)[1]
        if len(read.calls) != len(message.calls) or (answer.strip() and not read.text):
            cure = "--calling prompt" if message.calls else "another model, or --chat-template"
            raise InputError(f"eval would misread the reply {rest[-80:]!r}: use {cure}")
        yield Exchange(asked, said[: end + 1])


def _continuation(prompt: str, whole: str, message: Message) -> str:
    """What the model should write after the prompt, given the template's text of the exchange."""
    if whole.startswith(prompt):
        return whole[len(prompt) :]
    # Some templates open a thought in the prompt, and leave it out of a finished reply.
    opened = next((each for each in THOUGHTS if prompt.rstrip().endswith(each)), "")
    before = prompt.rstrip().removesuffix(opened)
    thought, answer = split_thinking(message.text)
    if opened and whole.startswith(before):
        answer = whole[len(before) :].rpartition(THOUGHTS[opened])[2]
    return thought + THOUGHTS[opened] + answer if opened else message.text


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except FatalModelError as error:
        raise InputError(str(error)) from error
    except Exception as error:  # a chat template is a program, and can raise anything
        raise InputError(f"the model's chat template refuses a conversation: {error}") from error
