"""Every test runs in a folder of its own, with each service's address on a loopback server."""

import os
import socket

import pytest

from tests.cli.conftest import rulec  # noqa: F401
from tests.sources.server import Server


@pytest.fixture(autouse=True)
def server(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    look_up = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a test tried to reach {host}")
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    for name in ("RULEC_HTTP_TIMEOUT", "GH_TOKEN", "GITHUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    with Server() as server:
        for service in ("egov", "ecfr", "github_api"):
            monkeypatch.setenv(f"RULEC_{service.upper()}_URL", f"{server.url}/{service}")
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The pauses between tries, which are noted and not taken."""
    noted = []
    monkeypatch.setattr("rulec.sources.web.time.sleep", noted.append)
    return noted
