"""How kernels are compiled and cached."""

# Numba's internals are untyped.
# mypy: disable-error-code="no-untyped-call"

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.core import caching, event

F = TypeVar("F", bound=Callable[..., Any])

_njit: Any = numba.njit
_extending: Any = extending
# Kernels allocate nothing, so they run without Numba's reference counts.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """A function that only other kernels call."""
    return cast(F, _njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: F) -> F:
    """A kernel so small that a call would cost more than its body."""
    return cast(F, _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def entry(function: F) -> F:
    """A kernel that Python calls. It is cached on disk, with all the kernels that it uses."""
    # Numba would notice a change to the entry's own file only. It names the cache after this.
    function.__qualname__ += "_" + _source_digest()
    dispatcher = _njit(**_OPTIONS)(function)
    dispatcher._cache = _QuickCache(function)
    return cast(F, dispatcher)


class _QuickCache(caching.FunctionCache):
    """Numba's cache, less the loading of its whole compiler (and of SciPy) before each read.

    That is half of a warm `hint`, and code that allocates nothing has no need of it.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged file can raise anything as it is unpickled
            self.flush()
            return None


def compile_for(function: Any, *examples: object) -> None:
    """Make an entry ready for arguments of these types, without running it."""
    function.compile(tuple(map(function.typeof_pyval, examples)))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """An operation written in LLVM. `typer` maps argument types to a signature and a generator."""
    return cast(Callable[..., Any], _extending.intrinsic(typer))


@cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]


class _Notice(event.Listener):
    given = False

    def on_start(self, event: Any) -> None:
        if not _Notice.given:
            _Notice.given = True
            logging.getLogger("sixtries").warning("Compiling the engine, once: about 20 seconds.")

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def compile_notice() -> Iterator[None]:
    """Log one warning if a kernel has to be compiled, and none if it loads from the cache."""
    install: Any = event.install_listener
    with install("numba:compile", _Notice()):
        yield
