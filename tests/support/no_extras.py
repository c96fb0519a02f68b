"""With `--no-extras`, the tests run as if only the `llm` and `dev` extras were installed."""

import sys
from importlib.machinery import PathFinder

# A test skips unless it can import the one of these that it needs.
MODULES = (
    "gymnasium",
    "huggingface_hub",
    "inspect_ai",
    "mcp",
    "ors",
    "playwright",
    "ray",
    "textarena",
    "torch",
    "transformers",
    "trl",
    "uvicorn",
)


class FinderWithoutExtras(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in MODULES else super().find_spec(name, path, target)


def pytest_addoption(parser):
    parser.addoption("--no-extras", action="store_true", help="skip all that needs another extra")


def pytest_configure(config):
    if config.getoption("no_extras"):
        sys.meta_path[sys.meta_path.index(PathFinder)] = FinderWithoutExtras
