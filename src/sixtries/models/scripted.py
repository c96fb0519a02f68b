"""A stand-in for a model that says what it is told to, for tests."""

from collections.abc import Callable, Sequence

from sixtries.models.protocol import ModelError, Reply, Request

Line = str | Reply | Exception


class ScriptedModel:
    """Replies from a list, or from a function of the request. An exception in it is raised.

    In a run every game reads the list from its start. `requests` keeps all that was asked.
    """

    def __init__(self, script: Sequence[Line] | Callable[[Request], Line], name: str = "") -> None:
        self.name = f"scripted:{name}" if name else "scripted"
        self.requests: list[Request] = []
        self._script = script

    async def complete(self, request: Request) -> Reply:
        step = len(self.requests) if request.step is None else request.step
        self.requests.append(request)
        if callable(self._script):
            line = self._script(request)
        elif step < len(self._script):
            line = self._script[step]
        else:
            raise ModelError(f"the script has no reply number {step + 1}")
        if isinstance(line, Exception):
            raise line
        return Reply(line) if isinstance(line, str) else line
