"""Paths and addresses as users give them."""

import os
import re
from pathlib import Path

_URL = re.compile(r"(\b[a-z]+://)(?:[^/\s]*@)?([^?#\s]*)\S*", re.IGNORECASE)


def expanded(path: str | Path) -> Path:
    """With `~` as the home folder. `Path.expanduser` would crash on a slip such as `~runs`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def without_logins(text: str) -> str:
    """Each URL in the text, less the login, query and fragment, any of which can hold a key."""
    return _URL.sub(r"\1\2", text)
