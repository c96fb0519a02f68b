import subprocess
import sys

import pytest

# No book covers seven guesses, so with no limit on its effort the search of an opener is very long.
TRAINER = """
import math, sys, threading, time
from types import SimpleNamespace
from sixtries import Board, Row, variant
from sixtries.environment import searching

assert threading.active_count() == 1
searching.cores = lambda: int(sys.argv[1])
board, begun = Board(variant(max_guesses=7).rules), threading.Event()

def search(engine):
    engine.best_move(board.after(Row("crane", "aapac")))  # which waits for any compiling
    engine.effort = math.inf
    begun.set()
    engine.best_move(board)

under_way = searching.SHARED.begin(SimpleNamespace(board=board, searches=lambda: [search]))
begun.wait()
time.sleep(1)
print(under_way.running(), flush=True)
"""


@pytest.mark.parametrize("cores", ["1", "4"])  # with several, the engine has a pool of its own
def test_a_trainer_exits_at_once_while_a_search_is_under_way(cores):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", TRAINER, cores], **pipes) as trainer:
        try:
            assert trainer.stdout.readline() == "True\n"
            assert (trainer.communicate(timeout=15)[1], trainer.returncode) == ("", 0)
        finally:
            trainer.kill()
