import socket
import threading
from contextlib import ExitStack

import pytest

from sixtries.report.html.page import make_report
from sixtries.report.view import selection
from sixtries.report.view.keys import Keys, new_key
from sixtries.report.view.server import ViewServer
from tests.report import sample_runs
from tests.support.browsers import chromium_path


@pytest.fixture(scope="package")
def ladder(tmp_path_factory):
    return sample_runs.ladder(tmp_path_factory.mktemp("runs") / "ladder")


@pytest.fixture(scope="package")
def study(tmp_path_factory):
    return sample_runs.study(tmp_path_factory.mktemp("runs") / "study")


@pytest.fixture(scope="module")
def browser():
    path = chromium_path()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the report of some runs, and gives the page and the report's JSON.

    The test fails if the page logs anything, raises, or asks for anything but itself.
    """
    trouble, pages = [], []

    def open_report(*runs, at="", transcripts=11, **device):
        file = tmp_path / f"report-{len(pages)}.html"
        document = make_report(runs, file, transcripts)
        pages.append(page := browser.new_page(**device))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda r: r.url.startswith(file.as_uri()) or trouble.append(r.url))
        page.goto(file.as_uri() + at)
        if device.get("java_script_enabled", True):
            page.wait_for_selector("body[data-shown]")
        return page, document

    yield open_report
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def serve(monkeypatch):
    """Serves a folder from a thread, with no rest between updates, and gives the address."""
    monkeypatch.setattr(selection, "REST", 0)
    with ExitStack() as stack:

        def start(folder):
            keys = Keys(new_key(), new_key())
            server = ViewServer(folder, socket.create_server(("127.0.0.1", 0)), keys)
            stack.enter_context(server)
            threading.Thread(target=server.serve_forever, args=(0.02,)).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_address[1]}/{keys.own}/"

        yield start


@pytest.fixture
def page(browser):
    made, raised = browser.new_page(), []
    made.set_default_timeout(120_000)
    made.on("pageerror", raised.append)
    yield made
    assert raised == [] and made.locator("#failure:visible").count() == 0
    made.close()
