"""The command line: wiring only. A command's module is imported when it is used."""

import logging
import os
import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from sixtries.cli import process
from sixtries.errors import InputError
from sixtries.redaction import redact
from sixtries.version import __version__

UNDONE, BAD_INPUT = 1, 2
SERVERS = ("serve", "mcp", "practice")  # which handle signals themselves
_RAY_ADDRESS = re.compile(r"auto|local|[^-].*:\d+|\d+(\.\d+){3}")

COMMANDS = {
    "eval": ("eval:evaluate", "Play games with models or baselines, and score them."),
    "import": ("importing:import_logs", "Make a run of games that were played elsewhere."),
    "grade": ("runs:grade", "Grade a run again, with no model, and show its results."),
    "compare": ("compare:compare", "Tell which of two runs or entries played better."),
    "report": ("runs:report", "Write one HTML file that shows who played better, and why."),
    "view": ("view:view", "Show a folder of runs in the browser, and follow those under way."),
    "games": ("runs:games", "List the games of a run."),
    "replay": ("runs:replay", "Show one game of a run, move by move."),
    "export": ("export:export", "Write games, results or training data for other programs."),
    "daily": ("daily:daily", "Watch a player solve today's puzzle in a browser."),
    "practice": (
        "practice:practice",
        "Serve a Wordle page to play on, with a review of each game.",
    ),
    "serve": ("serve:serve", "Serve the environment to a trainer, by ORS or OpenEnv."),
    "mcp": ("serve:mcp", "Let an assistant play through the Model Context Protocol."),
    "train": ("train:train", "Train a model on the environment."),
    "hint": ("analysis:hint", "Show the best moves in a position."),
    "review": ("analysis:review", "Grade one game, guess by guess."),
    "book": ("book:book", "Compute par and the best openers for your own rules."),
    "puzzles": ("puzzles:puzzles", "Mine positions with one move to find."),
    "play": ("play:play", "Play a game yourself."),
    "tasks": ("play:tasks", "List the tasks of a split."),
}
HELP = """A lab in which language models play Wordle.

For example:
  sixtries eval
  sixtries eval --model openai:gpt-6-luna --limit 20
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
    process.allow_many_connections()
    process.collect_garbage_less_often()
    process.let_idle_threads_sleep()
    signals = nullcontext() if set(tokens[:1]) & set(SERVERS) else process.ending_as_on_ctrl_c()
    with process.steady_streams(), signals:
        return _run(tokens)


def _run(tokens: list[str]) -> int:
    notices = _Notices()
    logging.getLogger("sixtries").addHandler(notices)
    shown, warnings.showwarning = warnings.showwarning, lambda message, *_, **__: complain(message)
    try:
        tokens = _with_ray_address(tokens)
        app = build(*tokens[:1])
        command, bound, unparsed = app.parse_args(tokens, exit_on_error=False, print_error=False)
        typed = {"typed": _options_typed(tokens)} if "typed" in unparsed else {}
        code = int(command(*bound.args, **bound.kwargs, **typed) or 0)
        sys.stdout.flush()  # a short output meets a full disk only now
        return code
    except (InputError, CycloptsError) as error:
        complain(redact(str(error)))  # it may quote an address that was given out of place
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("interrupted")
        return UNDONE
    except BrokenPipeError:  # as in `sixtries tasks | head`
        return UNDONE
    except OSError as error:
        complain(error)
        return UNDONE
    finally:
        warnings.showwarning = shown
        logging.getLogger("sixtries").removeHandler(notices)


def _options_typed(tokens: list[str]) -> set[str]:
    """Name the options that were typed. The parsed values cannot tell one from its default."""
    options = (token.partition("=")[0] for token in tokens if token.startswith("--"))
    return {option.removeprefix("--").replace("-", "_") for option in options}


def _with_ray_address(tokens: list[str]) -> list[str]:
    """The address after `--ray` may be left out, which the parser cannot express."""
    default = f"--ray={os.environ.get('RAY_ADDRESS') or 'local'}"
    return [
        default if token == "--ray" and not _RAY_ADDRESS.fullmatch(after) else token
        for token, after in zip(tokens, [*tokens[1:], ""], strict=False)
    ]


def complain(message: object) -> None:
    from sixtries.formatting import one_line

    print(f"sixtries: {one_line(message)}", file=sys.stderr)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())
