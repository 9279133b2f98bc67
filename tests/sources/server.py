"""A loopback web server that gives the replies a test sets, and notes what it was asked."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ERROR_PAGE = b"<!DOCTYPE html>\n<html><body><h1>We will be back soon</h1></body></html>"


def reply(body, status=200, **headers):
    if isinstance(body, dict):
        body = json.dumps(body)
    body = body.encode() if isinstance(body, str) else body

    def send(request):
        request.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(body)

    return send


def egov_refusal(code, message):
    return reply({"code": code, "message": message}, int(code[:3]))


def ecfr_too_late(day, last):
    said = f"The requested date {day} is past the title's most recent issue date of {last}."
    return reply({"error": said}, 404)


def unknown(path):
    """What each service says about an address for which a test has set no reply."""
    if path.startswith("/egov/law_data/") and (asof := re.search("asof=([0-9-]+)", path)):
        if asof[1] < "2017-04-01":
            return egov_refusal(
                "400044", "法令の時点（asof）には2017-04-01以降を指定してください。"
            )
        if "elm=" in path:
            return egov_refusal("400021", "要素（elm）に合致する要素が法令本文に存在しません。")
    if path.startswith("/egov/"):
        return egov_refusal(
            "404004", "指定のパラメータで取得できる法令本文ファイルは存在しません。"
        )
    if path.startswith("/ecfr/"):
        return reply({"error": "No matching content found."}, 404)
    return reply({"message": "Not Found"}, 404)


def in_turn(*replies):
    turns = iter(replies)
    return lambda request: next(turns)(request)


def silence(request):
    request.server.closing.wait()


def hang_up(request):
    request.connection.close()


def endless(piece, pause=0, status=200, **headers):
    def send(request):
        request.send_response(status)
        for name, value in headers.items():
            request.send_header(name, value)
        request.end_headers()
        while not request.server.closing.wait(pause):
            request.wfile.write(piece)

    return send


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.authorizations.append(self.headers["Authorization"])
        with suppress(OSError):  # the client may give up first
            self.server.replies.get(self.path, unknown(self.path))(self)

    do_CONNECT = do_GET

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.replies = {}  # by path and query, exactly as they are sent
        self.asked = []
        self.authorizations = []  # one for each request
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.002,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
