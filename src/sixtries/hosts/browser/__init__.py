"""A game on a web page, in a real browser. Importing this needs the browser extra."""

from sixtries.hosts.browser.host import BrowserHost

__all__ = ["BrowserHost"]
