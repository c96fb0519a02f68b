"""Commands in processes of their own, forked from one that has done the slow loading."""

import itertools
import multiprocessing
import os
import signal
import sys
from contextlib import chdir, contextmanager
from multiprocessing import forkserver
from pathlib import Path


def start(*arguments, log, most_bytes=None, first=None):
    """The command's output goes to `log`. With `most_bytes`, no other file can grow past that.

    The process calls `first` before the command.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.warm_up"])
    with chdir(Path(__file__).parents[2]):  # the server finds `tests` in its working folder
        forkserver.ensure_running()
    given = (list(map(str, arguments)), dict(os.environ), str(log), most_bytes, first)
    process = context.Process(target=_run, args=given)
    process.start()
    return process


@contextmanager
def capped(most_bytes):
    """Within the block, no file of this process can grow past so many bytes."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def die_at_the_replacing_of(name, when, occasion=1):
    """Have this process killed just "before" or "after" a draft becomes the file of this name."""
    real, occasions = Path.replace, itertools.count(1)

    def replace(draft, target):
        is_due = target.name == name and next(occasions) == occasion
        if not is_due or when == "after":
            real(draft, target)
        if is_due:
            os.kill(os.getpid(), signal.SIGKILL)

    Path.replace = replace


def _run(arguments, variables, log, most_bytes, first):
    import io
    import resource

    from sixtries.cli import main

    os.environ.clear()
    os.environ.update(variables)
    if first:
        first()
    sys.stdout = sys.stderr = output = io.StringIO()
    _, no_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes or no_limit, no_limit))
    try:
        sys.exit(main(arguments))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (no_limit, no_limit))
        with open(log, "w", encoding="utf-8") as file:  # noqa: PTH123
            file.write(output.getvalue())
