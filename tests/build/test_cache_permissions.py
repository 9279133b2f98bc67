"""A cache on a stand-in for AWS's S3, for a caller who may not list the bucket."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.build.servers import LOOPBACK
from tests.build.test_cache_s3 import CACHE, sign_in

pytestmark = pytest.mark.process


@pytest.fixture
def bucket():
    """The port, and the objects by their paths."""
    objects = {}

    class S3(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if "Credential=writer/" not in self.headers["Authorization"]:
                self.refuse("InvalidAccessKeyId", "The AWS Access Key Id does not exist.")
            elif self.command == "PUT":
                objects[self.path] = body
                self.reply(200)
            elif self.command == "DELETE":
                objects.pop(self.path, None)
                self.reply(204)
            elif self.path in objects:
                self.reply(200, objects[self.path])
            else:  # a missing key and a listing alike
                self.refuse("AccessDenied", "Access Denied")

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer

        def refuse(self, code, message):
            self.reply(
                403, f"<Error><Code>{code}</Code><Message>{message}</Message></Error>".encode()
            )

        def reply(self, status, body=b""):
            self.send_response_only(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

    with ThreadingHTTPServer((LOOPBACK, 0), S3) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server.server_port, objects
        server.shutdown()


def test_a_miss_is_no_fault_but_wrong_credentials_are(fresh, bucket):
    port, _ = bucket
    sign_in(fresh, port)
    assert "warning" not in fresh.run("prove:fee", CACHE)["output"]
    shutil.rmtree(fresh.build)
    report = fresh.run("parse", "prove:fee", CACHE)
    assert (report["ran"], report["restored"]) == (["parse:door"], ["parse:fee", "prove:fee"])

    shutil.rmtree(fresh.build)
    sign_in(fresh, port, "stranger")
    assert "Access Key Id does not exist" in fresh.run("parse", CACHE)["output"]


def test_an_entry_is_withdrawn_without_a_listing(fresh, bucket):
    port, objects = bucket
    sign_in(fresh, port)
    fresh.copy_rulec()
    fresh.plant("parse", "if os.path.exists('fail'): return Result(ok=False)")
    fresh.run("parse:fee", CACHE)
    assert len(objects) == 1
    fresh.write("fail", "")
    fresh.run("-a", "parse:fee", CACHE, status=1)
    assert objects == {}
