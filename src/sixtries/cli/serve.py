"""The commands that serve the game: `serve` and `mcp`."""

import ipaddress
import os
import socket
import sys
from contextlib import closing
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

from sixtries.adapters.mcp.session import McpSession
from sixtries.cli.options import (
    NO_RULES,
    NO_TASKS,
    JsonFlag,
    RuleOptions,
    TaskOptions,
    group,
    print_json,
)
from sixtries.cli.process import ending_as_on_ctrl_c
from sixtries.environment.config import EnvConfig, EpisodeOptions
from sixtries.environment.serving import STAGE_GAMES
from sixtries.errors import InputError, needs_extra
from sixtries.files import expanded
from sixtries.formatting import plain
from sixtries.reading.selection import listed
from sixtries.records.entries import EntryInfo, OverMcp
from sixtries.records.folder import new_folder
from sixtries.records.manifest import RunSettings

USUAL_EPISODES = EpisodeOptions()
EpisodeFlags = Annotated[EpisodeOptions, group("Episodes", 3)]
SolverTool = Literal["check_word", "list_candidates", "best_guess"]


def serve(
    *,
    protocol: Literal["ors", "openenv"] = "ors",
    host: str = "127.0.0.1",
    port: int = 8080,
    token: str | None = None,
    no_token: bool = False,
    max_games: int = 20_000,
    idle_seconds: float | None = None,
    out: Path | None = None,
    stage_games: int = STAGE_GAMES,
    episodes: EpisodeFlags = USUAL_EPISODES,
    rules: RuleOptions = NO_RULES,
    salt: str = "",
    theme: str | None = None,
    puzzles: Path | None = None,
    positions: int | None = None,
    as_json: JsonFlag = False,
) -> None:
    """Serve the environment to a trainer, by the Open Reward Standard or OpenEnv, until Ctrl-C.

    It serves the four standard variants, or the one that the rule options name.

    For example:
      sixtries serve
      sixtries serve --reward efficiency --variant Wordle-v0 --out runs/rollouts
      sixtries serve --protocol openenv --rejection-penalty 0.05
      SIXTRIES_TOKEN=... sixtries serve --host 0.0.0.0

    Args:
        protocol: ors (the default) or openenv.
        host: The address to listen on; by default 127.0.0.1.
        port: By default 8080; 0 takes a free one.
        token: The API key that clients must send; by default SIXTRIES_TOKEN, which ps cannot show.
        no_token: Let anyone in, even beyond this machine.
        max_games: The most games open at once; by default 20,000.
        idle_seconds: When a silent ORS client's game is dropped; by default, and at most, 900.
        out: Keep the games in this run folder, new or old. It can be graded meanwhile.
        stage_games: With --out, the games in each row of the results; by default 1,000.
        salt: Reshuffle the secrets into a private set.
        theme: List only the puzzles of these themes, or the riddles of these rungs, joined by +.
        puzzles: A file that sixtries puzzles wrote, to serve as puzzles-train. Its puzzles on test
            words are served as the split puzzles.
        positions: How many tasks of an endless train split are listed; by default 50,000.
    """
    if token is not None and (no_token or not token.strip()):
        raise InputError("give --token a value, or --no-token, but not both")
    token = None if no_token else (token or os.environ.get("SIXTRIES_TOKEN", "")).strip()
    options = asdict(episodes) | {"theme": theme, "puzzles": puzzles, "positions": positions}
    options |= {"token": token, "max_games": max_games}
    options |= {"out": out, "stage_games": stage_games}
    if idle_seconds is not None:
        if protocol == "openenv":
            raise InputError("an OpenEnv game lasts as long as its connection: drop --idle-seconds")
        options["idle_seconds"] = idle_seconds
    # The ORS SDK reads this on import. Its log has lines for every call, on stdout.
    os.environ.setdefault("ORS_LOG_LEVEL", "CRITICAL")
    make_app = import_module(f"sixtries.adapters.{protocol}").make_app
    from sixtries.adapters.asgi import run  # it needs the extra, which that import has asked for

    with _listen(host, port, anywhere=bool(token) or no_token) as listener:
        app = make_app(**asdict(rules), salt=salt, **options)
        name, port = listener.getsockname()[:2]
        url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        if as_json:
            facts = {"url": url, "environment": "wordle", "reward": episodes.reward}
            print_json(facts | {"protocol": protocol, "out": out and str(out)})
        else:
            kept = f" Games are kept in {plain(str(out))}." if out else ""
            print(f"Serving wordle at {url}, with reward {episodes.reward}.{kept} Ctrl-C stops it.")
        sys.stdout.flush()
        with ending_as_on_ctrl_c():  # so that the open games are kept
            run(app, listener)


def _listen(host: str, port: int, *, anywhere: bool) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"the port must be 0 to 65535, not {port}")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if not (anywhere or ipaddress.ip_address(address[0]).is_loopback):
            cure = "set SIXTRIES_TOKEN, or give --no-token"
            raise InputError(f"{host} is open to other machines, so it needs a token: {cure}")
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}:{port}: {error}; choose another") from error
    # Connections inherit this. Without it, each streamed reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def mcp(
    *,
    out: Path | None = None,
    name: str | None = None,
    tool: tuple[SolverTool, ...] = (),
    episodes: EpisodeFlags = USUAL_EPISODES,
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
    """
    with needs_extra("mcp", "the MCP server"):
        from sixtries.adapters.mcp.server import make_server

    assists: list[str] = sorted(set(tool))
    changes = {"tools": "+".join(assists)} if assists else {}
    entry, tasks = EntryInfo("mcp", name, {}, assists, OverMcp(), changes), which.selection(rules)
    if assists and not tasks[0].kind.is_graded:
        raise InputError(f"{assists[0]} would give the answer to a riddle away: drop --tool")
    settings = RunSettings(
        split=which.split_played, limit=which.limit, max_rejections=episodes.max_rejections
    )
    folder = expanded(out or new_folder()).resolve()
    config = EnvConfig(rules.variants(which.salt), **asdict(episodes))
    with closing(McpSession(folder, entry, tasks, settings, config)) as session:
        if as_json:
            given = {
                "out": folder,
                "name": name,
                **asdict(episodes),
                **asdict(which),
                **asdict(rules),
                "tool": assists,
            }
            usual = {"max_rejections": USUAL_EPISODES.max_rejections}
            changed = {name: v for name, v in given.items() if v and v != usual.get(name)}
            options = [_option(name, each) for name, v in changed.items() for each in listed(v)]
            arguments = ["-m", "sixtries", "mcp", *options]
            print_json({"mcpServers": {"sixtries": {"command": sys.executable, "args": arguments}}})
        else:
            print(f"Serving Wordle over stdio. The games go to {folder}", file=sys.stderr)
            make_server(session, assists).run()


def _option(name: str, value: object) -> str:
    """With whole paths, since an assistant starts its servers in a folder of its own choice."""
    return f"--{name.replace('_', '-')}={value.resolve() if isinstance(value, Path) else value}"
