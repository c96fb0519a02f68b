"""Where a hosted model is reached, and with which key."""

import asyncio
import hashlib
import os
import urllib.request
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlsplit

from sixtries.errors import InputError
from sixtries.models.hosted.providers import Provider, provider_of
from sixtries.models.protocol import Json
from sixtries.redaction import keys_in, keys_in_body, redact


def openai_headers() -> dict[str, str]:
    """The headers that OpenAI's client takes from the environment."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    return {name.strip(): text.strip() for name, _, text in (each.partition(":") for each in lines)}


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Endpoint:
    prefix: str
    url: str = field(repr=False)  # empty if the provider's own client knows it
    key: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    body_keys: frozenset[str] = field(repr=False)  # what could be keys in each request's body

    @classmethod
    def find(
        cls,
        prefix: str,
        base_url: str | None,
        key_env: str | None,
        headers: Mapping[str, str],
        extra_body: Json | None = None,
    ) -> "Endpoint":
        """`key_env` is the key's variable: by default the provider's, and if empty none."""
        known = provider_of(prefix)
        own = known.client == "own"
        url = base_url or ("" if own else os.environ.get(known.url_variable) or known.url)
        variables = known.key_variables if key_env is None else (key_env,)
        key = next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")
        variable = "the variable that key-env names" if key_env else "".join(variables[:1])
        if not url and not own:
            raise InputError(f"no address for {prefix}: set {known.url_variable}, or a base URL")
        if not key and (key_env or (known.needs_key and url == known.url and not own)):
            raise InputError(f"no key for {prefix}: set {variable}")
        sent = {name: os.path.expandvars(text).strip() for name, text in headers.items()}
        if not all(text.isascii() and text.isprintable() for text in (*sent, *sent.values())):
            raise InputError("a header holds characters that none may have: copy it again")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no key has: copy it again")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if url and not usable:
            raise InputError("the base URL is not an address: write it as http://HOST:PORT/v1")
        return cls(prefix, url, key, sent, frozenset(keys_in_body(extra_body or {})))

    @property
    def provider(self) -> Provider:
        return provider_of(self.prefix)

    @property
    def address(self) -> str:
        """The URL without the parts that can hold a key."""
        parts = urlsplit(self.url)
        origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        return origin + redact(parts.path, self.keys) if self.url else self.prefix

    @cached_property
    def server(self) -> str:
        """The address, marked so that two which differ only in a hidden part are not the same."""
        path = urlsplit(self.base).path
        headers = openai_headers() if self.prefix.startswith("openai") else {}
        sent = sorted((name.lower(), text) for name, text in {**headers, **self.headers}.items())
        query = sorted(parse_qsl(urlsplit(self.url).query, keep_blank_values=True))
        if sent or query:  # a gateway can choose the model by either
            return f"{self.address}#{_checksum(repr([path, query, sent]))[:8]}"
        return f"{self.address}#{_checksum(path)[:4]}" if "***" in self.address else self.address

    @property
    def base(self) -> str:
        """The URL up to the end of its path."""
        return urlsplit(self.url)._replace(query="", fragment="").geturl().rstrip("/")

    @property
    def versioned_base(self) -> str:
        """The base under which `chat/completions` and its like are found."""
        if self.prefix.startswith("azure") and not self.base.endswith("/v1"):
            return f"{self.base.removesuffix('/openai')}/openai/v1"  # it needs no API version
        if self.provider.client in ("anthropic", "mistral"):
            return f"{self.base.removesuffix('/v1')}/v1"
        return self.base

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))

    @property
    def login(self) -> str:
        """The URL's user and password, as HTTP's basic authentication sends them; or nothing."""
        parts = urlsplit(self.url)
        given = unquote(f"{parts.username or ''}:{parts.password or ''}")
        return "" if given == ":" else b64encode(given.encode()).decode()

    @property
    def account_headers(self) -> dict[str, str]:
        """The headers that OpenAI's client would add for its own servers."""
        if not self.prefix.startswith("openai"):
            return {}
        named = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
        found = {name: os.environ.get(variable) for name, variable in named.items()}
        return {name: text for name, text in (found | openai_headers()).items() if name and text}

    @cached_property
    def keys(self) -> set[str]:
        """All that is sent to this server and must not be shown."""
        in_headers = [
            text.rpartition(" ")[2] for text in {**openai_headers(), **self.headers}.values()
        ]
        return {self.key, self.login, *in_headers, *self.body_keys, *keys_in(self.url)}

    async def check_reachable(self) -> None:
        """Open a connection and send nothing, which costs nothing on any provider."""
        parts = urlsplit(self.url)
        proxied = urllib.request.getproxies().keys() & {parts.scheme, "all"}
        if not self.url or (proxied and not urllib.request.proxy_bypass(parts.hostname or "")):
            return  # only a call can tell
        port = parts.port or (443 if parts.scheme == "https" else 80)
        try:
            async with asyncio.timeout(10):
                _, writer = await asyncio.open_connection(parts.hostname, port)
        except (OSError, UnicodeError) as error:
            cure = "start the server, or check the address and the network"
            raise InputError(f"cannot reach {self.address}: {cure}") from error
        writer.close()
