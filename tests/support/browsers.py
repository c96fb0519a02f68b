"""The real browser that the tests drive."""

import pytest


def chromium_path():
    """The path of a Chrome or Chromium. Skips the test where there is none, or no Playwright."""
    pytest.importorskip("playwright", reason="needs the browser extra")
    import shutil

    found = shutil.which("chromium") or shutil.which("google-chrome")
    if found is None:
        pytest.skip("needs Chrome or Chromium")
    return found
