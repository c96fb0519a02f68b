import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from msgspec import structs

from sixtries.adapters.mcp.sitting import Sitting
from sixtries.cli.options import NO_RULES, NO_TASKS, JsonFlag, RuleOptions, TaskOptions, print_json
from sixtries.environment.rewards import check_reward
from sixtries.errors import needs_extra
from sixtries.hosts.local import LocalHost
from sixtries.lab.selection import select_tasks, split_played
from sixtries.paths import expanded
from sixtries.runs.folder import new_folder
from sixtries.runs.manifest import EntryInfo
from sixtries.runs.plan import Plan
from sixtries.runs.referee import Limits

SolverTool = Literal["check_word", "list_candidates", "best_guess"]


def mcp(
    *,
    out: Path | None = None,
    name: str | None = None,
    tool: tuple[SolverTool, ...] = (),
    reward: str = "win",
    which: TaskOptions = NO_TASKS,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Let an assistant play through the Model Context Protocol, over stdin and stdout.

    The games are kept as a run, which sixtries grade can grade. With --json it serves nothing, and
    prints the entry for an assistant's settings.

    For example:
      sixtries mcp --out runs/assistant --json
      sixtries mcp --out runs/assistant --name my-assistant --variant Wordle-v0 --limit 20
      sixtries mcp --tool list_candidates

    Args:
        out: The run folder, by default a new one under runs/. Give it again to go on.
        name: What the results call the assistant's model.
        tool: Offer a solver's tool too, and mark the results as assisted. Repeat it for more.
        reward: win (the default), efficiency or skill, for programs to read beside each result.
    """
    with needs_extra("mcp", "the MCP server"):
        from sixtries.adapters.mcp.server import make_server

    tasks = select_tasks(which.split, which.secrets, rules.chosen(which.salt), which.limit)
    split = split_played(which.split, which.secrets)
    assists: list[str] = sorted(set(tool))
    label = ",tools=".join(["mcp", "+".join(assists)] if assists else ["mcp"])
    entry = {f"{label}@{name}" if name else label: EntryInfo("mcp", name, {}, assists)}
    plan = Plan([], tasks, split, which.limit, 1, 0, Limits(), LocalHost())
    folder = expanded(out or new_folder()).resolve()
    manifest = structs.replace(plan.manifest(), entries=entry)
    with closing(Sitting(folder, manifest, tasks, check_reward(reward))) as sitting:
        if as_json:
            given = {"out": folder, "name": name, "reward": reward} | asdict(which) | asdict(rules)
            options = [_option(key, value) for key, value in given.items() if value]
            arguments = ["-m", "sixtries", "mcp", *options, *(f"--tool={each}" for each in assists)]
            print_json({"mcpServers": {"sixtries": {"command": sys.executable, "args": arguments}}})
        else:
            print(f"Serving Wordle over stdio. The games go to {folder}", file=sys.stderr)
            make_server(sitting, assists).run()


def _option(name: str, value: object) -> str:
    """With whole paths, since an assistant starts its servers in a folder of its own choice."""
    return f"--{name.replace('_', '-')}={value.resolve() if isinstance(value, Path) else value}"
