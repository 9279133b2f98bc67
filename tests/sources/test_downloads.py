"""Documents with a `url`: `fetch` and `outdated`, and where a download may be written."""

import gzip
import os
import shutil
import ssl
import subprocess
from pathlib import Path

import pytest

from tests.sources.server import ERROR_PAGE, Server, endless, hang_up, reply, silence
from tests.sources.support import (
    COPY,
    GRID,
    TARIFF,
    citing,
    codes,
    parcel,
    pin,
    read,
    saved,
    snapshot,
    word_document,
    workbook,
    write,
)

FAILURES = {
    "404": (reply("", 404), "HTTP status 404"),
    "500": (reply(ERROR_PAGE, 500), "HTTP status 500"),
    "empty": (reply(""), "the reply is empty"),
    "page": (reply(ERROR_PAGE), "a web page"),
    "comment": (reply(b"<!-- proxy -->\n<HEAD><title>Sign in"), "a web page"),
    "fragment": (reply("<h1>Sorry</h1>", Content_Type="text/html; charset=utf-8"), "a web page"),
    "cut short": (reply(TARIFF, Content_Length=999), "complete message body"),
    "hang-up": (hang_up, "disconnected"),
    "silence": (silence, "no whole reply in"),
    "drip": (endless(b"1", pause=0.02), "no whole reply in"),
    "endless": (endless(b"1" * 2**20), "over 16 MiB"),
    "gzip bomb": (reply(gzip.compress(bytes(17 << 20)), Content_Encoding="gzip"), "over 16 MiB"),
    "gzip twice": (reply("x", Content_Encoding="gzip, gzip"), "not asked for"),
    "bad gzip": (reply("xxxx", Content_Encoding="gzip"), "decompressing"),
    "loop": (reply("", 302, Location="/tariff"), "too many redirects"),
    "to a file": (reply("", 302, Location="file://127.0.0.1/a.rule"), "unsupported protocol"),
}


@pytest.fixture
def pinned(rulec, server):
    server.replies["/tariff"] = reply(TARIFF)
    write("a.rule", parcel(url=f"{server.url}/tariff"))
    assert rulec("source", "fetch", ".") == (0, "tariff.csv\ntariff.csv.fragments/table1.tsv\n", "")
    assert rulec("source", "pin", ".").status == 0
    assert (read("tariff.csv"), codes("a.rule")) == (TARIFF, [])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", COPY),
        ("a.md", COPY.replace("\t", "|").replace("\n", "\n-|-|-\n", 1)),
        ("a.xlsx", saved(workbook())),
        ("in/a.docx", saved(word_document(GRID))),
    ],
    ids=["csv", "md", "xlsx", "docx"],
)
def test_each_format_is_downloaded_once_and_no_rule_is_edited(rulec, server, name, data):
    server.replies["/old"] = endless(b"moved" * 999, status=301, Location="/new")
    server.replies["/new"] = reply(data, Content_Type="text/html")
    rule = parcel(name, f"{server.url}/old")
    write("a.rule", rule)
    write("b.rule", rule)
    assert rulec("source", "fetch", ".").status == 0
    assert (read(f"{name}.fragments/table1.tsv"), read("a.rule")) == (COPY, rule)
    assert server.asked == ["/old", "/new"]
    assert rulec("source", "pin", ".").status == rulec("source", "outdated", ".").status == 0


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_download_changes_nothing(rulec, server, pinned, monkeypatch, failure):
    server.replies["/tariff"], cause = FAILURES[failure]
    if "no whole reply" in cause:
        monkeypatch.setenv("RULEC_HTTP_TIMEOUT", "0.2")
    before = snapshot()
    for command in ("fetch", "outdated"):
        status, out, error = rulec("source", command, ".")
        assert (status, out) == (2, "") and cause in error
    assert snapshot() == before


@pytest.mark.parametrize("second", [reply("", 503), reply("£".encode("cp1252"))])
def test_one_failure_keeps_every_other_download_from_being_written(rulec, server, pinned, second):
    server.replies |= {"/tariff": reply(TARIFF.replace("7.50", "7.80")), "/second": second}
    write("b.rule", parcel("new/b.csv", f"{server.url}/second"))
    before = snapshot()
    status, _, error = rulec("source", "fetch", ".")
    assert status == 2 and "Nothing was written" in error and snapshot() == before


def test_a_file_that_cannot_be_written_undoes_the_others(rulec, server, pinned, monkeypatch):
    server.replies["/tariff"] = reply(TARIFF.replace("7.50", "7.80"))
    write("b.rule", parcel("new/b.csv", f"{server.url}/tariff"))
    before, replace = snapshot(), os.replace

    def until_the_last(draft, target):
        if Path(target).parent.name == "b.csv.fragments":
            raise OSError(28, "No space left on device", str(target))
        return replace(draft, target)

    monkeypatch.setattr(os, "replace", until_the_last)
    status, _, error = rulec("source", "fetch", ".")
    assert status == 2 and "No space left" in error and snapshot() == before


def test_two_sources_that_disagree_about_one_file(rulec, server, pinned):
    server.replies["/other"] = reply(COPY)
    write("b.rule", parcel(url=f"{server.url}/other"))
    assert "other content" in rulec("source", "fetch", ".").err
    assert read("tariff.csv") == TARIFF


@pytest.mark.parametrize(
    "path",
    ["../a.csv", "{root}/a.csv", "out/a.csv", ".git/hooks/pre-commit", "a.rule", "dodo.PY", "."],
)
def test_where_a_download_may_not_land(rulec, server, tmp_path, path):
    server.replies["/tariff"] = reply(TARIFF)
    write(
        "rules/a.rule", citing(f'file "{path.format(root=tmp_path)}" url "{server.url}/tariff"', "")
    )
    Path("rules/out").symlink_to(tmp_path)
    before = snapshot()
    assert rulec("source", "fetch", "rules/a.rule").status == 2
    assert (snapshot(), server.asked) == (before, [])


@pytest.mark.parametrize(
    ("link", "to"),
    [("tariff.csv.fragments", "elsewhere"), ("tariff.csv.fragments/table1.tsv", "elsewhere/kept")],
)
def test_a_copy_is_not_written_through_a_link(rulec, tmp_path, link, to):
    write("elsewhere/kept", "mine")
    write("a.rule", parcel())
    write("tariff.csv", TARIFF)
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(tmp_path / to)
    before = snapshot()
    assert "symbolic link" in rulec("source", "fetch", "a.rule").err
    assert snapshot() == before


def test_a_web_page_that_is_the_document(rulec, server):
    server.replies["/terms"] = reply(ERROR_PAGE)
    write("a.rule", citing(f'file "terms.html" url "{server.url}/terms"', ""))
    assert rulec("source", "fetch", ".") == (0, "terms.html\n", "")


def test_outdated_says_which_cited_tables_differ(rulec, server):
    tables = "a|b\n-|-\n1|2\n\nc|d\n-|-\n3|4\n"
    server.replies["/t"] = reply(tables)
    write("a.rule", citing(f'file "t.md" url "{server.url}/t"', "table1, table2"))
    assert "no pin to compare with" in rulec("source", "outdated", ".").err
    rulec("source", "fetch", ".")
    rulec("source", "pin", ".")
    assert rulec("source", "outdated", ".") == (0, "a.rule: act: unchanged\n", "")
    server.replies["/t"] = reply(changed := tables.replace("4", "5"))
    before = snapshot()
    status, out, _ = rulec("source", "outdated", ".")
    assert (status, snapshot()) == (1, before)
    assert out.replace("a.rule: act: ", "").splitlines() == [
        f"{server.url}/t has changed: it is now {pin(changed)}",
        "table1 is as it was pinned",
        "table2 has changed",
    ]


def test_outdated_says_what_it_did_not_ask(rulec):
    write("a.rule", parcel())
    assert rulec("source", "outdated", ".")[:2] == (
        0,
        "a.rule: tariff: not checked: it has no url\n",
    )


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ([], 0),
        ([{"filename": "tariff.csv"}], 0),
        ([{"filename": "our prices/tariff.csv"}], 1),
        ([{"filename": "moved.csv", "previous_filename": "our prices/tariff.csv"}], 1),
        ([{"filename": f"{n}.txt"} for n in range(300)], 2),
        (None, 2),
    ],
)
def test_a_github_address_at_a_commit_is_asked_of_the_repository(rulec, server, files, status):
    url = "https://raw.githubusercontent.com/acme/post/0123abc/our%20prices/tariff.csv"
    comparison = "/github_api/repos/acme/post/compare/0123abc...HEAD"
    server.replies[comparison] = reply({"files": files})
    write("a.rule", parcel(url=url))
    assert rulec("source", "outdated", ".").status == status
    assert server.asked == [comparison]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("RULEC_HTTP_TIMEOUT", "soon", "a number of seconds"),
        ("HTTPS_PROXY", "gopher://127.0.0.1", "the proxy or SSL_CERT_FILE"),
        ("SSL_CERT_FILE", "absent.pem", "the proxy or SSL_CERT_FILE"),
    ],
)
def test_a_setting_that_cannot_be_used(rulec, pinned, monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    status, _, error = rulec("source", "fetch", ".")
    assert status == 2 and cause in error


@pytest.mark.process
@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_certificates_and_proxies(rulec, server, monkeypatch):
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem"
        " -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(request.split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with Server(tls) as secure:
        secure.replies["/tariff"] = reply(TARIFF)
        write("a.rule", parcel(url=f"{secure.url}/tariff"))
        assert "CERTIFICATE_VERIFY_FAILED" in rulec("source", "fetch", ".").err
        monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
        monkeypatch.setenv("HTTPS_PROXY", server.url)
        assert rulec("source", "fetch", ".").status == 2
        assert (server.asked, secure.asked) == ([secure.url.removeprefix("https://")], [])
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert rulec("source", "fetch", ".").status == 0
