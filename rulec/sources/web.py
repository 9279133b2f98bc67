"""The only place where rulec uses the network: GETs that are limited in time and size."""

import os
import re
import time
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import httpx
import msgspec

from rulec import __version__
from rulec.sources.errors import SourceError
from rulec.syntax import MAX_FILE_BYTES

T = TypeVar("T")

RETRY_WAITS = (2.0, 4.0)
_MOST_JSON_BYTES = 4 * MAX_FILE_BYTES  # a whole law, in base64
_SERVICES = {
    "RULEC_EGOV_URL": "https://laws.e-gov.go.jp/api/2",
    "RULEC_ECFR_URL": "https://www.ecfr.gov/api/versioner/v1",
    "RULEC_GITHUB_API_URL": "https://api.github.com",
}
_WEB_PAGE = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<\?xml.*?>\s*)?<(?:!doctype\s+)?html\b")


class NotFound(SourceError):
    """The service itself says that there is no such thing."""


class Reply(NamedTuple):
    url: str
    status: int
    body: bytes

    @property
    def is_web_page(self) -> bool:
        return bool(_WEB_PAGE.match(self.body[:1024]))

    def content(self) -> bytes:
        if self.status != httpx.codes.OK:
            absent = self.status == httpx.codes.NOT_FOUND and not self.is_web_page
            raise (NotFound if absent else SourceError)(f"{self.url}: HTTP status {self.status}")
        if not self.body:
            raise SourceError(f"{self.url}: the reply is empty")
        return self.body


def base_url(variable: str) -> str:
    return (os.environ.get(variable) or _SERVICES[variable]).rstrip("/")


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
        if self._client is None:
            headers = {"User-Agent": f"rulec/{__version__}", "Accept-Encoding": "gzip"}
            self._client = httpx.Client(headers=headers, follow_redirects=True)
        seconds = _seconds_allowed()
        deadline = time.monotonic() + seconds
        too_large = SourceError(f"{url}: the reply is over {limit >> 20} MiB")
        body = bytearray()
        with self._client.stream("GET", url, timeout=seconds) as response:
            if int(response.headers.get("Content-Length", "0").partition(",")[0]) > limit:
                raise too_large
            if "," in response.headers.get("Content-Encoding", ""):  # one chunk could be gigabytes
                raise SourceError(f"{url}: the reply is compressed more than once")
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > limit:
                    raise too_large
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("too slow")
        return Reply(url, response.status_code, bytes(body))
