"""GitHub's token and its rate limit."""

import pytest

from tests.sources.server import Server, reply
from tests.sources.support import TARIFF, parcel, write

COMPARISON = "/github_api/repos/acme/post/compare/0123abc...HEAD"
UNCHANGED = reply({"files": []})


@pytest.fixture(autouse=True)
def rule(rulec):
    write("a.rule", parcel(url="https://raw.githubusercontent.com/acme/post/0123abc/tariff.csv"))


@pytest.mark.parametrize("variable", ["GH_TOKEN", "GITHUB_TOKEN"])
def test_the_token_goes_with_the_comparison_alone(rulec, server, monkeypatch, variable):
    monkeypatch.setenv(variable, "made-up\n")
    server.replies |= {COMPARISON: UNCHANGED, "/tariff.csv": reply(TARIFF)}
    write("b.rule", parcel(url=f"{server.url}/tariff.csv"))
    assert rulec("source", "outdated", "a.rule").status == 0
    assert rulec("source", "fetch", "b.rule").status == 0
    assert server.authorizations == ["Bearer made-up", None]


def test_the_token_follows_no_redirect(rulec, server, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "made-up")
    with Server() as other:
        server.replies[COMPARISON] = reply("", 301, Location="/moved")
        server.replies["/moved"] = reply("", 302, Location=f"{other.url}/there")
        other.replies["/there"] = UNCHANGED
        assert rulec("source", "outdated", ".").status == 0
    assert server.authorizations + other.authorizations == ["Bearer made-up", None, None]


SPENT = {"X_RateLimit_Remaining": 0, "X_RateLimit_Reset": 5400}


@pytest.mark.parametrize(
    ("token", "refusal", "advice"),
    [
        (
            "",
            reply({"message": "API rate limit exceeded"}, 403, **SPENT),
            "01:30 UTC, or set GITHUB_TOKEN",
        ),
        ("made-up", reply({"message": "Slow down"}, 429, Retry_After=60), "try again in 60 s\n"),
        ("made-up", reply({"message": "Bad credentials"}, 401), "accept the token in GITHUB_TOKEN"),
        ("", reply({"message": "Not Found"}, 404), "a private repository needs"),
        ("made-up\nmore", UNCHANGED, "a character that no token has"),
    ],
)
def test_a_refusal_says_what_to_do(rulec, server, monkeypatch, token, refusal, advice):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    server.replies[COMPARISON] = refusal
    status, out, error = rulec("source", "outdated", ".")
    assert (status, out) == (2, "") and advice in error and "made-up" not in error
