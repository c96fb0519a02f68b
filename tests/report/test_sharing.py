"""What a file that is made to be sent leaves out."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from sixtries.models import retries
from tests.support.packed import all_packed_in


class Busy(BaseHTTPRequestHandler):
    """A gateway whose errors name it."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        body = f'{{"error": {{"message": "{self.headers["Host"]} is busy"}}}}'.encode()
        self.send_response(500)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def test_an_error_names_no_server_in_the_report_or_a_leaderboard(sixtries_cli, monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        sixtries_cli("eval", "--model=m", "--base-url", url, "--limit=1", "--out=run")
        server.shutdown()
    page = Path("run", "report.html").read_text("utf-8")
    shared = [page + str(all_packed_in(page))]
    for kind in ("markdown", "csv"):
        shared.append(sixtries_cli("export", "leaderboard", "run", "--format", kind)[1])
    assert [("is busy" in text, "127.0.0.1" in text) for text in shared] == [(True, False)] * 3
    assert f"127.0.0.1:{server.server_port} is busy" in sixtries_cli("replay", "run", 1)[1]
