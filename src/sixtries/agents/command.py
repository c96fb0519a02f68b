"""The command that starts an outside agent, as a user gives it: `NAME=COMMAND`."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sixtries.errors import InputError
from sixtries.files import expanded, read_bytes
from sixtries.limits import MAX_COMMAND, MAX_NAME

SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb")
_NAME = re.compile(rf"\w[\w.-]{{0,{MAX_NAME - 1}}}")
# A shell's word with its quotes, or one of its operators.
_TOKEN = re.compile(r"""(?:[^\s'"\\;&|<>()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|[;&|<>()\n]""", re.S)
_BEFORE_A_PROGRAM = (";", "&", "|", "(", "\n")
_LABEL = re.compile(r"[\w-]+=")  # of an option's value, or a variable's


@dataclass(frozen=True)
class Command:
    name: str
    line: str  # for the shell. It names files by their full paths, so it runs in any folder
    checksum: str  # of its words and its scripts, but not of where those lie

    @classmethod
    def read(cls, given: str, folder: Path) -> "Command":
        """Read `NAME=COMMAND`, with paths from `folder`. No error repeats it, for fear of a key."""
        name, equals, line = (part.strip() for part in given.partition("="))
        if not (equals and line and _NAME.fullmatch(name)):
            form = 'mine="python my_agent.py", with a NAME of letters, digits, - and _'
            raise InputError(f"write an agent as NAME=COMMAND, as in {form}")
        if len(line) > MAX_COMMAND or "\0" in line:
            raise InputError(f"agent {name}: a command is a text of up to {MAX_COMMAND:,} letters")
        if _TOKEN.sub("", line).strip():
            raise InputError(f"agent {name}: its command has a quote that is never closed")
        words = list(_words(line, folder.absolute()))
        located = iter(word.located for word in words)
        digest = hashlib.sha256(b"\0".join(word.identity for word in words))
        return cls(name, _TOKEN.sub(lambda _: next(located), line), digest.hexdigest()[:16])

    @property
    def arguments(self) -> list[str]:
        return [*_shell(), self.line]

    @property
    def variables(self) -> set[str]:
        """The names of the variables that it reads, as in `$NAME`."""
        return set(re.findall(r"\$\{?(\w+)", self.line))

    def check_program(self) -> None:
        """Refuse a command that no shell could start."""
        if os.name != "posix":
            raise InputError("outside agents need Linux or macOS: on Windows, use WSL")
        first = _TOKEN.findall(self.line)[0]
        if re.search(r"[=$`(~<>]", first):  # only running it would tell
            return
        program = shlex.split(first)[0]
        if "/" in program:
            found = os.access(program, os.X_OK) and Path(program).is_file()
        else:
            asked = [*_shell(), 'command -v -- "$0"', program]
            found = subprocess.run(asked, capture_output=True).returncode == 0
        if not found:
            cure = "check its path, or start a script through its interpreter"
            raise InputError(f"agent {self.name}: {program} is no program that can be run: {cure}")


def _shell() -> list[str]:
    """Under bash, an agent that fails before `| tee log` is still seen to fail."""
    bash = shutil.which("bash")
    return [bash, "-o", "pipefail", "-c"] if bash else ["/bin/sh", "-c"]


class _Word(NamedTuple):
    located: str  # as typed, or with the full path of the file that it names
    identity: bytes


def _words(line: str, folder: Path) -> Iterator[_Word]:
    before = ";"
    for typed in _TOKEN.findall(line):
        found = _LABEL.match(typed)
        label = found[0] if found else ""
        text = "".join(shlex.split(typed.removeprefix(label)))
        path = folder / expanded(text)
        if not text or (before in _BEFORE_A_PROGRAM and not label and "/" not in text):
            is_path = False
        elif label or "/" in text or text in (".", "..") or before == "cd":
            is_path = os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a long word)
        else:  # a bare word is more likely a module or an image than a folder
            is_path = os.path.isfile(path)  # noqa: PTH113
        located = label + shlex.quote(str(path)) if is_path else typed
        yield _Word(located, os.fsencode(label) + _identity(text or typed, folder))
        if is_path and before == "cd":
            folder = path
        if not (label and before in _BEFORE_A_PROGRAM):  # a variable comes before the program
            before = typed


def _identity(text: str, folder: Path) -> bytes:
    """Only a script counts by its contents: an agent may make other files, and write to them."""
    script = folder / expanded(os.path.expandvars(text))
    if script.suffix in SCRIPTS and os.path.isfile(script):  # noqa: PTH113
        return read_bytes(script)
    if "://" in text or text.split() != [text]:
        return os.fsencode(text)
    return os.fsencode(Path(os.path.normpath(folder / text)).name)
