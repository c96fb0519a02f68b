"""Hosts by the name that `--host` takes."""

from sixtries.errors import unknown
from sixtries.hosts.local import LocalHost
from sixtries.hosts.protocol import Host


def open_host(name: str) -> Host:
    if name == "local":
        return LocalHost()
    raise unknown("host", name, ["local"])
