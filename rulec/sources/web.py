"""The only place where rulec uses the network: GETs that are limited in time and size."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import closing
from typing import NamedTuple, TypeVar

import httpx
import msgspec

from rulec import __version__
from rulec.sources.errors import SourceError
from rulec.syntax import MAX_FILE_BYTES

T = TypeVar("T")

RETRY_WAITS = (2.0, 4.0)
_MOST_JSON_BYTES = 4 * MAX_FILE_BYTES  # a whole law, in base64
SERVICES = {
    "RULEC_EGOV_URL": "https://laws.e-gov.go.jp/api/2",
    "RULEC_ECFR_URL": "https://www.ecfr.gov/api/versioner/v1",
    "RULEC_GITHUB_API_URL": "https://api.github.com",
}
_MOST_REDIRECTS = 10
_WEB_PAGE = re.compile(
    rb"(?is)(?:\xef\xbb\xbf)?(?>\s|<\?xml.*?>|<!--.*?-->)*+<(?:(?:!doctype\s+)?html|head|body)\b"
)


class NotFound(SourceError):
    """The service itself says that there is no such thing."""


class Reply(NamedTuple):
    url: str
    status: int
    content_type: str
    body: bytes

    @property
    def is_web_page(self) -> bool:
        # Neither sign is enough: a page may lack its `<html>`, and scripts label CSV as HTML.
        start = self.body[:4096]
        is_markup = start.lstrip().startswith(b"<")
        return bool(_WEB_PAGE.match(start)) or (is_markup and "text/html" in self.content_type)

    def content(self) -> bytes:
        if self.status != httpx.codes.OK:
            absent = self.status == httpx.codes.NOT_FOUND and not self.is_web_page
            raise (NotFound if absent else SourceError)(f"{self.url}: HTTP status {self.status}")
        if not self.body:
            raise SourceError(f"{self.url}: the reply is empty")
        return self.body


def base_url(variable: str) -> str:
    return (os.environ.get(variable) or SERVICES[variable]).rstrip("/")


def _seconds_allowed() -> float:
    text = os.environ.get("RULEC_HTTP_TIMEOUT") or "60"
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text):
        raise SourceError(f"RULEC_HTTP_TIMEOUT is {text!r}; it must be a number of seconds")
    return float(text)


class Web:
    """Asks for each address once, so that all the rules of one command see the same reply."""

    def __init__(self) -> None:
        self._client: httpx.Client | None = None
        self._replies: dict[str, Reply] = {}

    def close(self) -> None:
        if self._client:
            self._client.close()

    def get(
        self, url: str, query: Mapping[str, str] | None = None, limit: int = MAX_FILE_BYTES
    ) -> Reply:
        url += f"?{httpx.QueryParams(query)}" if query else ""
        if url not in self._replies:
            try:
                self._replies[url] = self._download(url, limit)
            except httpx.TimeoutException:
                raise SourceError(f"{url}: no whole reply in {_seconds_allowed():g} s") from None
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                raise SourceError(f"{url}: {error}") from None
        return self._replies[url]

    def json(self, url: str, query: Mapping[str, str], shape: type[T]) -> T:
        """A service under load answers with a page that is not JSON, and is asked again."""
        for wait in (*RETRY_WAITS, None):
            reply = self.get(url, query, _MOST_JSON_BYTES)
            try:
                parsed = msgspec.json.decode(reply.body)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                del self._replies[reply.url]
                time.sleep(wait or 0)
                continue
            reply.content()
            try:
                return msgspec.convert(parsed, shape)
            except msgspec.ValidationError as error:
                raise SourceError(f"{reply.url}: unexpected reply: {error}") from None
        tries = len(RETRY_WAITS) + 1
        raise SourceError(f"{reply.url}: no JSON in {tries} tries (HTTP status {reply.status})")

    def _download(self, url: str, limit: int) -> Reply:
        self._client = client = self._client or _new_client()
        seconds = _seconds_allowed()
        deadline = time.monotonic() + seconds
        request = client.build_request("GET", url, timeout=seconds)
        for _ in range(_MOST_REDIRECTS):  # httpx would read each redirect's body without a limit
            with closing(client.send(request, stream=True)) as response:
                if response.next_request is None:
                    body = _body(url, response, limit, deadline)
                    content_type = response.headers.get("Content-Type", "").lower()
                    return Reply(url, response.status_code, content_type, body)
                request = response.next_request
        raise SourceError(f"{url}: too many redirects")


def _new_client() -> httpx.Client:
    try:
        return httpx.Client(
            headers={"User-Agent": f"rulec/{__version__}", "Accept-Encoding": "gzip"}
        )
    except (ImportError, ValueError, OSError) as error:
        raise SourceError(f"the proxy or SSL_CERT_FILE cannot be used: {error}") from None


def _body(url: str, response: httpx.Response, limit: int, deadline: float) -> bytes:
    too_large = SourceError(f"{url}: the reply is over {limit >> 20} MiB")
    if int(response.headers.get("Content-Length", "0").partition(",")[0]) > limit:
        raise too_large
    encoding = response.headers.get("Content-Encoding", "").lower()
    if "," in encoding or encoding in ("br", "zstd"):  # one chunk could be gigabytes
        raise SourceError(
            f"{url}: the reply is compressed as `{encoding}`, which was not asked for"
        )
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > limit:
            raise too_large
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("too slow")
    return bytes(body)
