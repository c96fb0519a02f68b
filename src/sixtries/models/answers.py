"""What a provider's raw answer says was used, where its client gives only an error."""

from contextvars import ContextVar

import httpx2
import msgspec

# Under all their names. Gemini counts thinking apart.
_READ = ("prompt_tokens", "input_tokens", "promptTokenCount")
_WRITTEN = ("completion_tokens", "output_tokens", "candidatesTokenCount", "thoughtsTokenCount")

_answers: ContextVar[list[httpx2.Response]] = ContextVar("answers")


class _Body(msgspec.Struct):
    usage: dict[str, object] | None = None
    metadata: dict[str, object] | None = msgspec.field(default=None, name="usageMetadata")


def watch() -> list[httpx2.Response]:
    """A list that gets the answers to this task's requests, if `keep` is a hook of its client."""
    answers: list[httpx2.Response] = []
    _answers.set(answers)
    return answers


async def keep(answer: httpx2.Response) -> None:
    _answers.get([]).append(answer)


def tokens_in(answer: httpx2.Response) -> tuple[int, int] | None:
    """In and out. None for a reply that was begun and broke off, which may be billed in full."""
    try:
        body = msgspec.json.decode(answer.content, type=_Body)
    except httpx2.ResponseNotRead:
        return None if answer.is_success else (0, 0)
    except (ValueError, RecursionError):
        return 0, 0
    counts = {k: n for k, n in (body.usage or body.metadata or {}).items() if isinstance(n, int)}
    read, written = (sum(counts.get(name, 0) for name in names) for names in (_READ, _WRITTEN))
    return read, written
