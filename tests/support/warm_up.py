"""Importing this makes one small run, so that a later fork has nothing left to load.

Imports alone would leave each fork to build the client's schemas and the report's templates.
"""

import gc
import io
from contextlib import redirect_stderr, redirect_stdout
from tempfile import TemporaryDirectory

from sixtries.cli import main
from tests.support.stand_in import Say, StandIn

gc.disable()
with (
    StandIn([Say("ANSWER: salet")]) as server,
    TemporaryDirectory() as out,
    redirect_stdout(io.StringIO()),
    redirect_stderr(io.StringIO()),
):
    options = ["--player=workflow", "--player=tools", "--variant=Wordle-v0", "--limit=2"]
    main(["eval", *options, "--max-steps=1", "--model=m", "--base-url", server.url, "--out", out])
gc.freeze()  # or a collection in a fork would walk, and so copy, all that is loaded
gc.enable()
