import os
import signal
from contextlib import ExitStack

import certifi
import pytest
import xdist
from hypothesis import settings

from sixtries.cli import main
from sixtries.models import retries
from sixtries.models.hosted.providers import ANY_SERVER, PROVIDERS
from tests.support.stand_in import StandIn

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = [
    "tests.support.real_models",
    "tests.support.no_extras",
    "tests.support.no_skips",
    "tests.support.workers",
]


@pytest.fixture(autouse=True, scope="session")
def isolated(tmp_path_factory, request):
    """No test sees the developer's keys or engine cache. The workers of a run share a new cache."""
    for provider in (*PROVIDERS.values(), ANY_SERVER):
        for name in (provider.url_variable, *provider.key_variables):
            os.environ.pop(name, None)
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    folder = tmp_path_factory.getbasetemp()
    if xdist.is_xdist_worker(request):
        folder = folder.parent
    os.environ["SIXTRIES_CACHE"] = str(folder / "engine-cache")


@pytest.fixture(autouse=True, scope="session")
def interruptible():
    """A shell starts a background job with Ctrl-C ignored, and some tests press it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def one_certificate(tmp_path_factory):
    """A stand-in needs none, and each new client would take long to load all of the system's."""
    end, file = "-----END CERTIFICATE-----", tmp_path_factory.mktemp("trusted") / "one.pem"
    file.write_text(certifi.contents().partition(end)[0] + end, "utf-8")
    return file


@pytest.fixture
def stand_in(monkeypatch, one_certificate):
    """Starts stand-in servers, and shortens the waits between retries."""
    monkeypatch.setenv("SSL_CERT_FILE", str(one_certificate))
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.001)
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(StandIn(*args, **options))


@pytest.fixture
def sixtries_cli(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder, and gives its exit code, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run
