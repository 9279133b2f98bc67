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
from rulec.documents.errors import Refused
from rulec.front.syntax import MAX_FILE_BYTES

T = TypeVar("T")

RETRY_WAITS = (2.0, 4.0)
_MOST_JSON_BYTES = 4 * MAX_FILE_BYTES  # a whole law, in base64
SERVICES = {
    "RULEC_EGOV_URL": "https://laws.e-gov.go.jp/api/2",
    "RULEC_ECFR_URL": "https://www.ecfr.gov/api/versioner/v1",
    "RULEC_GITHUB_API_URL": "https://api.github.com",
}
_MOST_REDIRECTS = 10
_LONGEST_REASON = 400
_WEB_PAGE = re.compile(
    rb"(?is)(?:\xef\xbb\xbf)?(?>\s|<\?xml.*?>|<!--.*?-->)*+<(?:(?:!doctype\s+)?html|head|body)\b"
)


class _Explanation(msgspec.Struct):
    """What e-Gov, eCFR and GitHub put in the body of a refusal."""

    code: str | int = ""
    message: str = ""
    error: str = ""


class HttpError(Refused):
    """A reply with a status other than 200. Each service has its own meanings for them."""

    def __init__(self, reply: "Reply") -> None:
        try:
            said = msgspec.json.decode(reply.body, type=_Explanation)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            said = _Explanation()
        self.reply, self.code = reply, str(said.code)
        self.reason = (said.message or said.error)[:_LONGEST_REASON]
        words = " ".join(filter(None, (self.reason, self.code and f"(code {self.code})")))
        super().__init__(f"{reply.url}: HTTP status {reply.status}{words and ': '}{words}")


class Reply(NamedTuple):
    url: str
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def is_web_page(self) -> bool:
        # Neither sign is enough: a page may lack its `<html>`, and scripts label CSV as HTML.
        start = self.body[:4096]
        is_markup = start.lstrip().startswith(b"<")
        is_labelled = "text/html" in self.headers.get("Content-Type", "").lower()
        return bool(_WEB_PAGE.match(start)) or (is_markup and is_labelled)

    def content(self) -> bytes:
        if self.status != httpx.codes.OK:
            raise HttpError(self)
        if not self.body:
            raise Refused(f"{self.url}: the reply is empty")
        return self.body


def base_url(variable: str) -> str:
    return (os.environ.get(variable) or SERVICES[variable]).rstrip("/")


def _seconds_allowed() -> float:
    text = os.environ.get("RULEC_HTTP_TIMEOUT") or "60"
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text):
        raise Refused(f"RULEC_HTTP_TIMEOUT is {text!r}; it must be a number of seconds")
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
        self,
        url: str,
        query: Mapping[str, str] | None = None,
        limit: int = MAX_FILE_BYTES,
        token: str = "",
    ) -> Reply:
        """`token` is sent with this request, and with none that it is redirected to."""
        url += f"?{httpx.QueryParams(query)}" if query else ""
        if url not in self._replies:
            try:
                self._replies[url] = self._download(url, limit, token)
            except httpx.TimeoutException:
                raise Refused(f"{url}: no whole reply in {_seconds_allowed():g} s") from None
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                raise Refused(f"{url}: {error}") from None
        return self._replies[url]

    def json(self, url: str, query: Mapping[str, str], schema: type[T], token: str = "") -> T:
        """A service under load answers with a page that is not JSON, and is asked again."""
        for wait in (*RETRY_WAITS, None):
            reply = self.get(url, query, _MOST_JSON_BYTES, token)
            try:
                parsed = msgspec.json.decode(reply.body)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                del self._replies[reply.url]
                time.sleep(wait or 0)
                continue
            reply.content()
            try:
                return msgspec.convert(parsed, schema)
            except msgspec.ValidationError as error:
                raise Refused(f"{reply.url}: unexpected reply: {error}") from None
        tries = len(RETRY_WAITS) + 1
        raise Refused(f"{reply.url}: no JSON in {tries} tries (HTTP status {reply.status})")

    def _download(self, url: str, limit: int, token: str) -> Reply:
        self._client = client = self._client or _new_client()
        seconds = _seconds_allowed()
        deadline = time.monotonic() + seconds
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        request = client.build_request("GET", url, headers=headers, timeout=seconds)
        for _ in range(_MOST_REDIRECTS):  # httpx would read each redirect's body without a limit
            with closing(client.send(request, stream=True)) as response:
                if response.next_request is None:
                    body = _body(url, response, limit, deadline)
                    return Reply(url, response.status_code, response.headers, body)
                request = response.next_request
                if token:
                    request.headers.pop("Authorization", None)
        raise Refused(f"{url}: too many redirects")


def _new_client() -> httpx.Client:
    try:
        return httpx.Client(
            headers={"User-Agent": f"rulec/{__version__}", "Accept-Encoding": "gzip"}
        )
    except (ImportError, ValueError, OSError) as error:
        raise Refused(f"the proxy or SSL_CERT_FILE cannot be used: {error}") from None


def _body(url: str, response: httpx.Response, limit: int, deadline: float) -> bytes:
    too_large = Refused(f"{url}: the reply is over {limit >> 20} MiB")
    if int(response.headers.get("Content-Length", "0").partition(",")[0]) > limit:
        raise too_large
    encoding = response.headers.get("Content-Encoding", "").lower()
    if "," in encoding or encoding in ("br", "zstd"):  # one chunk could be gigabytes
        raise Refused(f"{url}: the reply is compressed as `{encoding}`, which was not asked for")
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > limit:
            raise too_large
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("too slow")
    return bytes(body)
