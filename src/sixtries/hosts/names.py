"""Hosts by the name that `--host` takes."""

from sixtries.errors import InputError, needs_extra
from sixtries.hosts.local import LocalHost
from sixtries.hosts.protocol import Host


def open_host(name: str) -> Host:
    if name == "local":
        return LocalHost()
    if name == "browser":
        with needs_extra("browser", "--host browser"):
            from sixtries.hosts.browser import BrowserHost
        return BrowserHost()
    if name.startswith(("http://", "https://")):
        with needs_extra("serve", "--host URL"):
            from sixtries.hosts.remote import RemoteHost
        return RemoteHost(name)
    # The name is not repeated, since an address can hold a password.
    raise InputError("unknown host: give local, browser or an address like http://127.0.0.1:8080")
