import re
import shutil
from pathlib import Path

import pytest

from tests.cli.conftest import rulec

__all__ = ["rulec"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("no chromium: install it from your distribution")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, rulec):
    """Writes a rule's page and opens it. A script's error or a request fails the test."""
    context, complaints = browser.new_context(), []

    def open_page(rule, *flags, width=1280, script=""):
        ran = rulec("doc", str(rule), "--format", "html", *flags)
        assert (ran.status, ran.err) == (0, "")
        # A test's own script joins the page's, which its content security policy would refuse.
        text = ran.out.replace("load(data.start);", f"{script}load(data.start);")
        text = re.sub("<meta[^>]*Content-Security-Policy[^>]*>", "", text) if script else text
        Path("page.html").write_bytes(text.encode())
        page, address = context.new_page(), Path("page.html").resolve().as_uri()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda sent: sent.url == address or complaints.append(sent.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert complaints == []
