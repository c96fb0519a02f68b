"""The command line: wiring only. A command's module is imported when it is used."""

import logging
import os
import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from sixtries.errors import InputError
from sixtries.paths import without_logins
from sixtries.version import __version__

UNDONE, BAD_INPUT = 1, 2
OPEN_FILES = 10_240  # the most that macOS grants
_RAY_ADDRESS = re.compile(r"auto|local|[^-].*:\d+|\d+(\.\d+){3}")

COMMANDS = {
    "eval": ("eval:evaluate", "Play games with models or baselines, and score them."),
    "grade": ("grade:grade", "Grade a run again, with no model, and show its results."),
    "compare": ("compare:compare", "Tell which of two runs or entries played better."),
    "report": ("report:report", "Write one HTML file that shows who played better, and why."),
    "games": ("games:games", "List the games of a run."),
    "replay": ("replay:replay", "Show one game of a run, move by move."),
    "export": ("export:export", "Write games, results or training data for other programs."),
    "daily": ("daily:daily", "Watch a player solve today's puzzle in a browser."),
    "practice": ("practice:practice", "Serve a Wordle page to play on."),
    "serve": ("serve:serve", "Serve the environment by the Open Reward Standard."),
    "mcp": ("mcp:mcp", "Let an assistant play through the Model Context Protocol."),
    "train": ("train:train", "Train a model on the environment."),
    "hint": ("hint:hint", "Show the best moves in a position."),
    "review": ("review:review", "Grade one game, guess by guess."),
    "book": ("book:book", "Compute par and the best openers for your own rules."),
    "play": ("play:play", "Play a game yourself."),
    "tasks": ("tasks:tasks", "List the tasks of a split."),
}
HELP = """A lab in which language models play Wordle.

For example:
  sixtries eval
  sixtries eval --model openai:gpt-4.1-mini --limit 20
  sixtries play
"""


def build(chosen: str = "") -> App:
    app = App(
        name="sixtries",
        help=HELP,
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=(), show_default=False),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for order, (name, (function, summary)) in enumerate(COMMANDS.items()):
        # A summary spares importing every command to list them, but would hide the docstring.
        listed: dict[str, Any] = {} if name == chosen else {"help": summary, "sort_key": order}
        app.command(f"sixtries.cli.{function}", name=name, **listed)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit 0 when done, 1 when work is left undone, and 2 for bad usage or input."""
    tokens = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):  # a console without emoji shows ? and goes on
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    _allow_many_connections()
    notices = _Notices()
    logging.getLogger("sixtries").addHandler(notices)
    shown, warnings.showwarning = warnings.showwarning, lambda message, *_, **__: complain(message)
    try:
        if tokens[:1] == ["eval"]:
            from sixtries.cli.experiment import expand

            tokens = expand(tokens)
        tokens = _with_ray_address(tokens)
        return int(build(*tokens[:1])(tokens, exit_on_error=False, print_error=False) or 0)
    except (InputError, CycloptsError) as error:
        complain(without_logins(str(error)))  # it may quote an address that was given out of place
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("interrupted")
        return UNDONE
    except BrokenPipeError:  # as in `sixtries tasks | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return UNDONE
    except OSError as error:
        complain(error)
        return UNDONE
    finally:
        warnings.showwarning = shown
        logging.getLogger("sixtries").removeHandler(notices)


def _allow_many_connections() -> None:
    """Each game at once needs one, and macOS starts a process with room for 256 files in all."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _with_ray_address(tokens: list[str]) -> list[str]:
    """The address after `--ray` may be left out, which the parser cannot express."""
    default = f"--ray={os.environ.get('RAY_ADDRESS') or 'local'}"
    return [
        default if token == "--ray" and not _RAY_ADDRESS.fullmatch(after) else token
        for token, after in zip(tokens, [*tokens[1:], ""], strict=False)
    ]


def complain(message: object) -> None:
    from sixtries.report.screen import one_line

    print(f"sixtries: {one_line(message)}", file=sys.stderr)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())
