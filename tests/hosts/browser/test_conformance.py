import pytest

from tests.hosts.conformance import HostContract

pytestmark = pytest.mark.asyncio(loop_scope="module")


class TestBrowserHost(HostContract):
    pass
