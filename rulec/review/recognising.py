"""Recognises a page that rulec wrote, so that `doc --out` never replaces a user's document."""

import re

from rulec.report.finding import say
from rulec.report.wording import word

_VERSION = re.compile(r"\brulec \d+\.\d+")
_FINGERPRINT = re.compile(r"SHA-256.*\b[0-9a-f]{64}\b")


def is_page(text: str) -> bool:
    """An approver's page says which rulec wrote it. A customer's article has only its headings."""
    lines = text.splitlines()
    if any(_VERSION.search(line) and _FINGERPRINT.search(line) for line in lines):
        return True
    headings = say("What it depends on"), say("The answer")
    return any(
        {f"## {word(headings[0], lang)}", f"### {word(headings[1], lang)}"} <= set(lines)
        for lang in ("en", "ja")
    )
