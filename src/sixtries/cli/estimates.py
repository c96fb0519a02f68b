"""What `eval --dry-run` prints: the first prompts, and what the games that are left would use."""

import json
from collections.abc import Iterator, Sequence

import msgspec
from rich.console import Console
from rich.table import Table

from sixtries.cli.options import print_json
from sixtries.evaluation.dry_run import Estimate
from sixtries.formatting import in_series
from sixtries.models.protocol import NOTHING_USED, Request, Usage
from sixtries.report.terminal.screen import console, safe, table

SO_FAR = "as so far"


def show_estimates(estimates: Sequence[Estimate], as_json: bool) -> None:
    if as_json:
        print_json({"estimates": msgspec.to_builtins(estimates)})
        return
    screen = console()
    for whose, request in _first_requests(estimates).items():
        _print_request(screen, whose, request)
    screen.print(_table(estimates))
    screen.print()
    screen.print(" ".join(_notes(estimates)))


def _first_requests(estimates: Sequence[Estimate]) -> dict[str, Request]:
    """All models read the same in a suite, so there each test's prompt is given once."""
    found = {}
    for estimate in estimates:
        for name, part in (estimate.parts or {estimate.entry: estimate}).items():
            if part.first_request:
                found[name] = part.first_request
    return found


def _print_request(screen: Console, whose: str, request: Request) -> None:
    screen.rule(safe(f"First prompt of {whose}"))
    for message in request.messages:
        said = "[a picture]\n" * len(message.pictures) + message.text
        screen.print(safe(f"{message.role}:", "bold"), safe(said), "", sep="\n")
    for tool in request.tools:
        said = f"{tool.description} {json.dumps(tool.parameters, ensure_ascii=False)}"
        screen.print(safe(f"tool {tool.name}:", "bold"), safe(said), "", sep="\n")


def _table(estimates: Sequence[Estimate]) -> Table:
    has_rates = any(map(_has_rate, estimates))
    headings = ["entry", "games", "calls", "at most", "tokens in", "tokens out", "cost"]
    made = table(*headings, *([SO_FAR] if has_rates else []))
    rows: list[tuple[str, Sequence[Estimate]]] = []
    for each in estimates:
        rows.append((each.entry, [each]))
        if each.calls:
            rows += [(f"  {name}", [part]) for name, part in each.parts.items()]
    if sum(each.calls > 0 for each in estimates) > 1:
        rows.append(("in all", estimates))
    for name, summed in rows:
        made.add_row(safe(name), *_cells(summed), *([_as_so_far(summed)] if has_rates else []))
    return made


def _cells(summed: Sequence[Estimate]) -> list[str]:
    counts = zip(*((each.games, each.calls, each.most_calls) for each in summed), strict=True)
    short = NOTHING_USED.plus_all(each.short for each in summed)
    long = NOTHING_USED.plus_all(each.long for each in summed)
    read = "-".join(dict.fromkeys(f"{used.input_tokens:,}" for used in (short, long)))
    written = f"{short.output_tokens:,}-{long.output_tokens:,}"
    cost = "unknown" if long.cost is None else f"${short.cost:,.2f}-{long.cost:,.2f}"
    return [*(f"{sum(count):,}" for count in counts), read, written, cost]


def _has_rate(estimate: Estimate) -> bool:
    """Say whether earlier games tell what any of its calls will use."""
    own = estimate.calls > 0 and estimate.as_so_far is not None
    return own or any(map(_has_rate, estimate.parts.values()))


def _as_so_far(summed: Sequence[Estimate]) -> str:
    known: list[Usage] = [each.as_so_far for each in summed if each.as_so_far is not None]
    if len(known) < len(summed):
        return "-"
    total = NOTHING_USED.plus_all(known)
    return f"{total.tokens:,} tokens" if total.cost is None else f"${total.cost:,.2f}"


def _notes(estimates: Sequence[Estimate]) -> Iterator[str]:
    longest: dict[str, int] = {}
    for estimate in estimates:
        for name, part in (estimate.parts or {"": estimate}).items():
            if part.first_request or not any(each.first_request for each in estimates):
                longest[name] = max(longest.get(name, 0), part.long_reply)
    usual = min(longest.values())
    longer = [f"{tokens:,} for {name}" for name, tokens in longest.items() if tokens > usual]
    ends = in_series([f"{usual:,} tokens each", *longer])
    yield f"No model was called. The ranges run from replies of a few lines to {ends}."
    yield "A weak player makes more calls; --max-cost sets a limit."
    if any(map(_has_rate, estimates)):
        yield f'"{SO_FAR.capitalize()}" reckons with what the entry used in the folder\'s games.'
    if any(each.parts and each.as_so_far is None for each in estimates):
        yield (
            "How long a model reasons is not known beforehand, and can be beyond these ranges:"
            " play --limit 24 into an --out folder, and a dry run on that goes by what it used."
        )
    if any(each.long.cost is None for each in estimates):
        yield "--price gives a cost where it is unknown."
