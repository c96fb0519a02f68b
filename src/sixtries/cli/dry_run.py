"""What `eval --dry-run` prints."""

import json
from collections.abc import Sequence

import msgspec

from sixtries.cli.options import print_json
from sixtries.lab.rehearsal import Estimate
from sixtries.report.screen import console, safe, table


def show_estimates(estimates: Sequence[Estimate], as_json: bool) -> None:
    if as_json:
        print_json({"estimates": msgspec.to_builtins(estimates)})
        return
    screen = console()
    for each in estimates:
        if request := each.first_request:
            screen.rule(safe(f"First prompt of {each.entry}"))
            for message in request.messages:
                screen.print(safe(f"{message.role}:", "bold"), safe(message.text), "", sep="\n")
            for tool in request.tools:
                said = f"{tool.description} {json.dumps(tool.parameters, ensure_ascii=False)}"
                screen.print(safe(f"tool {tool.name}:", "bold"), safe(said), "", sep="\n")
    sums = table("entry", "games", "calls", "at most", "tokens in", "tokens out", "cost")
    for each in estimates:
        short, long = each.short, each.long
        cost = "unknown" if long.cost is None else f"${short.cost:,.2f}-{long.cost:,.2f}"
        counts = (each.games, each.calls, each.most_calls)
        read = "-".join(dict.fromkeys(f"{used.input_tokens:,}" for used in (short, long)))
        written = f"{short.output_tokens:,}-{long.output_tokens:,}"
        sums.add_row(safe(each.entry), *(f"{count:,}" for count in counts), read, written, cost)
    screen.print(sums)
    long_reply = max(each.long_reply for each in estimates)
    screen.print(
        f"\nNo model was called. The ranges run from replies of a few lines to {long_reply:,} "
        "tokens each. A weak player makes more calls; --max-cost sets a limit."
    )
