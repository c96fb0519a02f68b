"""Where a hosted model is reached, and with which key."""

import asyncio
import os
import re
import urllib.request
from base64 import b64encode
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlsplit, urlunsplit

from sixtries.errors import InputError


@dataclass(frozen=True)
class Provider:
    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    needs_key: bool = True
    most_choices: int | None = None  # providers refuse long enums, most at an unstated size


# Some gateways take the key as a part of the path, and a key can look like anything. So every
# part is taken for one but these.
_USUAL_PART = re.compile(
    r"v\d+(alpha|beta)\d*|openai|anthropic|google|gemini|ollama|inference|compatible-mode"
    r"|deployments|engines|models|completions|responses|messages"
)

COMPATIBLE = "compatible"
PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), most_choices=500
    ),
    "anthropic": Provider(
        "https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",), most_choices=250
    ),
    "google": Provider(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        most_choices=80,
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_BASE_URL",
        ("OPENROUTER_API_KEY",),
        most_choices=80,
    ),
    "ollama": Provider(
        "http://127.0.0.1:11434/v1", "OLLAMA_BASE_URL", ("OLLAMA_API_KEY",), needs_key=False
    ),
}
# A variable of its own, so that a provider's key never goes to some other server.
ANY_SERVER = Provider("", "", ("SIXTRIES_API_KEY",), needs_key=False)


def openai_headers() -> dict[str, str]:
    """The headers that OpenAI's client takes from the environment."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    return {name.strip(): text.strip() for name, _, text in (each.partition(":") for each in lines)}


@dataclass(frozen=True)
class Endpoint:
    provider: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    most_choices: int | None

    @classmethod
    def find(cls, provider: str, base_url: str | None) -> "Endpoint":
        known = PROVIDERS.get(provider, ANY_SERVER)
        url = base_url or os.environ.get(known.url_variable) or known.url
        keys = (os.environ.get(name, "").strip() for name in known.key_variables)
        key = next(filter(None, keys), "")
        variable = known.key_variables[0]
        if not key and known.needs_key and url == known.url:
            raise InputError(f"no key for {provider}: set {variable}")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no key has: copy it again")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError("the base URL is not an address: write it as http://HOST:PORT/v1")
        return cls(provider, url, key, known.most_choices)

    @property
    def address(self) -> str:
        """The URL without the parts that can hold a key."""
        parts = urlsplit(self.url)
        path = self.redact(parts.path)
        return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, "", ""))

    @property
    def base(self) -> str:
        """The URL up to the end of its path."""
        return urlsplit(self.url)._replace(query="", fragment="").geturl().rstrip("/")

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))

    @property
    def login(self) -> str:
        """The URL's user and password, as HTTP's basic authentication sends them; or nothing."""
        parts = urlsplit(self.url)
        given = unquote(f"{parts.username or ''}:{parts.password or ''}")
        return "" if given == ":" else b64encode(given.encode()).decode()

    def redact(self, text: str, shortest: int = 6) -> str:
        """Keys under `shortest` are taken for placeholders, which would match ordinary words."""
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "***")
        return text

    @cached_property
    def _secrets(self) -> list[str]:
        parts = urlsplit(self.url)
        in_url = [parts.password or "", parts.username or ""]
        in_url += [part for part in parts.path.split("/") if not _USUAL_PART.fullmatch(part)]
        in_url += [field.rpartition("=")[2] or field for field in parts.query.split("&")]
        in_url += self.query.values()
        in_headers = [text.rpartition(" ")[2] for text in openai_headers().values()]
        every = {self.key, self.login, *in_headers, *in_url, *map(unquote, in_url)}
        return sorted(every, key=len, reverse=True)

    async def check_reachable(self) -> None:
        """Open a connection and send nothing, which costs nothing on any provider."""
        parts = urlsplit(self.url)
        if urllib.request.getproxies().keys() & {parts.scheme, "all"} and not (
            urllib.request.proxy_bypass(parts.hostname or "")
        ):
            return  # only the proxy can tell
        port = parts.port or (443 if parts.scheme == "https" else 80)
        try:
            async with asyncio.timeout(10):
                _, writer = await asyncio.open_connection(parts.hostname, port)
        except (OSError, UnicodeError) as error:
            cure = "start the server, or check the address and the network"
            raise InputError(f"cannot reach {self.address}: {cure}") from error
        writer.close()
