import pytest

from sixtries.hosts.local import LocalHost
from tests.hosts.conformance import HostContract


class TestLocalHost(HostContract):
    @pytest.fixture
    def host(self):
        return LocalHost()
