from contextlib import ExitStack
from pathlib import Path

from sixtries.cli.options import NO_RULES, JsonFlag, RayOption, RuleOptions, print_json
from sixtries.engine.book import SUFFIX
from sixtries.engine.book_making import BEST_OPENERS, make_book
from sixtries.errors import InputError, check_at_least
from sixtries.evaluation.cluster.connection import connected
from sixtries.files import drafting, expanded
from sixtries.records.outputs import replacing
from sixtries.report.terminal.moves import print_book
from sixtries.report.terminal.progress import Bar
from sixtries.report.terminal.screen import console


def book(
    *,
    best: int = BEST_OPENERS,
    openers: int = 0,
    must_win: bool = False,
    threads: int | None = None,
    out: Path | None = None,
    ray: RayOption = None,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Compute par and the best openers, for hint, review and eval to use from then on.

    It can take minutes. After Ctrl-C, the same command goes on where it stopped.

    For example:
      sixtries book --answers my-words.txt
      sixtries book --length 6 --openers 500

    Args:
        best: How many of the best openers to prove: 5.
        openers: Also value this many of the openers that players are likeliest to use.
        must_win: Count only strategies that never lose.
        threads: By default one for each core.
        out: Also write the book into this folder, as JSON and in the packed form that ships.
    """
    check_at_least(1, best=best)
    check_at_least(0, openers=openers)
    chosen = rules.resolve().rules
    if out is not None:
        try:
            expanded(out).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make {out}: {error.strerror}; name a folder") from error
    with ExitStack() as stack:
        farm = None
        if ray is not None:
            stack.enter_context(connected(ray))
            from sixtries.evaluation.cluster.searches import ClusterFarm

            farm = ClusterFarm(chosen, must_win)
        made = make_book(
            chosen,
            best=best,
            openers=openers,
            must_win=must_win,
            threads=threads,
            farm=farm,
            on_progress=stack.enter_context(Bar(console(stderr=True), steady=False)).show,
        )
    if out is not None:
        with replacing(out / f"{made.game}.json") as file:
            file.write(made.to_json())
        with drafting(expanded(out) / f"{made.game}{SUFFIX}") as draft:
            draft.write_bytes(made.packed())
    if as_json:
        print_json({"par": made.par, **made.totals()})
    else:
        print_book(console(), made, chosen.alphabet)
