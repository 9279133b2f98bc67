"""Asks GitHub whether a file has changed since a commit."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from urllib.parse import unquote

from msgspec import Struct

from rulec.documents.errors import Refused
from rulec.sources.web import HttpError, Web, base_url

AT_A_COMMIT = re.compile(
    r"https://raw\.githubusercontent\.com/([\w.-]+/[\w.-]+)/([0-9a-fA-F]{7,40})/([^?#]+)"
)
_MOST_FILES_COMPARED = 300  # GitHub lists no more
_TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")  # as the `gh` command reads them


class _ChangedFile(Struct):
    filename: str
    previous_filename: str = ""


class _Comparison(Struct):
    files: list[_ChangedFile]


def changes_since(web: Web, repository: str, commit: str, path: str) -> Iterator[str]:
    """An address fixed at a commit always gives the same bytes, so the repository is asked."""
    url = f"{base_url('RULEC_GITHUB_API_URL')}/repos/{repository}/compare/{commit}...HEAD"
    variable, token = _token()
    try:
        files, path = web.json(url, {}, _Comparison, token).files, unquote(path)
    except HttpError as error:
        raise Refused(f"{error}{_advice(error, variable)}") from None
    if any(path in (file.filename, file.previous_filename) for file in files):
        yield f"{path} has changed in {repository} since {commit}"
    elif len(files) >= _MOST_FILES_COMPARED:
        raise Refused(f"too many files have changed since {commit} to tell whether {path} has")


def _token() -> tuple[str, str]:
    """The variable that holds one, and the token."""
    for variable in _TOKEN_VARIABLES:
        if token := os.environ.get(variable, "").strip():
            if not re.fullmatch("[!-~]+", token):  # httpx would quote it in its message
                raise Refused(f"{variable} holds a character that no token has")
            return variable, token
    return "", ""


def _advice(error: HttpError, variable: str) -> str:
    status, headers = error.reply.status, error.reply.headers
    is_spent = headers.get("X-RateLimit-Remaining") == "0"
    if is_spent or status == HTTPStatus.TOO_MANY_REQUESTS or "rate limit" in error.reason:
        reset, pause = headers.get("X-RateLimit-Reset", ""), headers.get("Retry-After", "")
        when = f"in {pause} s" if pause.isdecimal() else "later"
        if is_spent and re.fullmatch("[0-9]{1,10}", reset):
            when = f"after {datetime.fromtimestamp(int(reset), UTC):%H:%M} UTC"
        remedy = "" if variable else ", or set GITHUB_TOKEN for a higher one"
        return f"; GitHub's rate limit is reached: try again {when}{remedy}"
    if status == HTTPStatus.UNAUTHORIZED and variable:
        return f"; GitHub does not accept the token in {variable}"
    if status == HTTPStatus.NOT_FOUND and not variable:
        return "; a private repository needs GITHUB_TOKEN"
    return ""
