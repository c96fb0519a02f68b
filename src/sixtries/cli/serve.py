import ipaddress
import os
import socket
import sys
from contextlib import suppress

from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, print_json
from sixtries.errors import InputError


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8080,
    reward: str = "win",
    token: str | None = None,
    no_token: bool = False,
    max_games: int = 20_000,
    idle_seconds: float = 900,
    rules: RuleOptions = NO_RULES,
    salt: str = "",
    as_json: JsonFlag = False,
) -> None:
    """Serve the environment by the Open Reward Standard, until Ctrl-C.

    It serves the four standard variants, or the one that the rule options name.

    For example:
      sixtries serve
      sixtries serve --reward skill --variant Wordle-v0
      SIXTRIES_TOKEN=... sixtries serve --host 0.0.0.0

    Args:
        host: The address to listen on; by default 127.0.0.1.
        port: By default 8080; 0 takes a free one.
        reward: win (the default), efficiency or skill.
        token: The API key that clients must send; by default SIXTRIES_TOKEN, which ps cannot show.
        no_token: Let anyone in, even beyond this machine.
        max_games: The most games open at once; by default 20,000.
        idle_seconds: When a silent client's game is dropped; by default, and at most, 900.
        salt: Reshuffle the secrets into a private set.
    """
    # The SDK reads this on import. Its log has lines for every call, on stdout.
    os.environ.setdefault("ORS_LOG_LEVEL", "CRITICAL")
    from sixtries.adapters.ors import make_app

    # These come with the extra, which the import above has asked for.
    import uvicorn  # isort: skip
    from sixtries.hosts.remote import ENVIRONMENT, TOKEN_VARIABLE

    if token is not None and (no_token or not token.strip()):
        raise InputError("give --token a value, or --no-token, but not both")
    token = None if no_token else (token or os.environ.get(TOKEN_VARIABLE, "")).strip()
    app = make_app(
        rules.chosen(salt),
        reward=reward,
        token=token,
        max_games=max_games,
        idle_seconds=idle_seconds,
    )
    with _listen(host, port, anywhere=bool(token) or no_token) as listener:
        name, port = listener.getsockname()[:2]
        url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        if as_json:
            print_json({"url": url, "environment": ENVIRONMENT, "reward": reward})
        else:
            print(f"Serving {ENVIRONMENT} at {url}, with reward {reward}. Ctrl-C stops it.")
        sys.stdout.flush()
        config = uvicorn.Config(
            app, log_level="error", timeout_keep_alive=60, timeout_graceful_shutdown=2
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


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
