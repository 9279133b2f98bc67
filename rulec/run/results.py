"""The result of testing one route. The fields are the keys of `rulec test --format json`."""

from msgspec import Struct


class Difference(Struct, frozen=True):
    line: int  # in the vector file that the error names
    generated: str
    expected: str


class RouteResult(Struct, frozen=True):
    rule: str
    lang: str
    via: str
    vectors: int = 0
    refused: int = 0
    calls: int = 0
    ok: bool = False
    ran: bool = False
    first_diff: Difference | None = None
    error: str | None = None
    left_out: int = 0  # vectors and calls that were not sent, where a route takes a sample
