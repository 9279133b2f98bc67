"""Engines that answer as newer Docker and Podman do, played by a server on a socket of our own."""

import json
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingUnixStreamServer
from types import SimpleNamespace

import pytest

from rulec.toolchains import Resolver, ToolchainError, building, engine, host, image_tag
from rulec.toolchains.building import build_image, obtain_image

FAILURE = {"errorDetail": {"message": "it went wrong"}}


@pytest.fixture
def played(tmp_path, monkeypatch):
    """Set `tags` to what the engine lists, and `last` to the event that ends each stream."""
    state = SimpleNamespace(tags=[building.LOCAL_IMAGE], last=FAILURE)

    class Engine(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            listing = [{"Id": "sha256:0", "RepoTags": state.tags}]
            version = {"ApiVersion": "1.48", "Arch": "amd64"}
            body = json.dumps(version if self.path.endswith("/version") else listing).encode()
            self.reply(body, "Content-Length", len(body))

        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            events = (json.dumps(it).encode() for it in ({"stream": "Step 1/2\n"}, state.last))
            chunks = b"".join(b"%x\r\n%b\r\n" % (len(event), event) for event in events)
            self.reply(chunks + b"0\r\n\r\n", "Transfer-Encoding", "chunked")

        def reply(self, body, *header):
            self.send_response_only(200)
            self.send_header(*header)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

    with (
        tempfile.TemporaryDirectory() as short,  # a socket's path must be
        ThreadingUnixStreamServer(f"{short}/engine", Engine) as server,
    ):
        monkeypatch.setenv("DOCKER_HOST", f"unix://{short}/engine")
        monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("RULEC_BASE_IMAGE", building.LOCAL)
        monkeypatch.setattr(host, "files", dict)
        monkeypatch.setattr(host, "proxies", dict)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield state
        server.shutdown()


@pytest.mark.parametrize(
    ("last", "cause"),
    [(FAILURE, "it went wrong"), ({"error": "as of old"}, "as of old"), ({}, "without making it")],
)
def test_a_failed_build_is_a_failure(played, last, cause):
    played.last = last
    with pytest.raises(ToolchainError, match=f"could not build .*{cause}\nStep 1/2"):
        build_image("php")


def test_a_failed_pull_or_push_is_named(played, monkeypatch):
    played.tags.append(image_tag("php"))
    monkeypatch.setattr("rulec.toolchains.building._untag", lambda *_: None)
    assert obtain_image("php", "registry.invalid", push=True).endswith("it went wrong")
    with engine.connect() as client, pytest.raises(ToolchainError, match=r"debian: it went wrong$"):
        building.pull(client, "registry.invalid/debian")


@pytest.mark.parametrize("prefix", ["", "docker.io/library/", "localhost/", "elsewhere.invalid/"])
def test_an_image_is_seen_as_podman_lists_it(played, prefix):
    played.tags = [prefix + image_tag("php")]
    assert Resolver("docker").resolve("php").needs_build == ("elsewhere" in prefix)
