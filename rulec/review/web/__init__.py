"""A page as one HTML file. Its policy lets it run its own scripts and load nothing."""

import base64
import hashlib
import json
import re
from pathlib import Path

from rulec.report.document import Page, Section, plain
from rulec.report.finding import say
from rulec.report.writers.html import Writer
from rulec.report.writers.markup import Markup, element, opening, together
from rulec.review.context import Context
from rulec.review.web.form import Trial, trial

# In generated code these can stand only in strings and comments, where `\x3c` does as well.
_ENDS_A_SCRIPT = re.compile(r"<(?=/?script|!--)", re.IGNORECASE)
_SCRIPTS = ("values.js", "affine.js", "cuts.js", "plot.js", "form.js")


def write_html(page: Page, context: Context, lang: str, tried: Trial | None = None) -> str:
    """`tried` saves generating the code again for a second language."""
    tried = tried or trial(context)
    writer = Writer(lang, tried.tables)
    style = _asset("page.css")
    scripts = [_ENDS_A_SCRIPT.sub(r"\\x3c", module) for module in tried.modules]
    scripts.append("\n".join(map(_asset, _SCRIPTS)))
    data = json.dumps(
        tried.data, ensure_ascii=False, separators=(",", ":"), default=lambda it: plain(it, lang)
    )
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_digest(style)}; "
        f"script-src {' '.join(map(_digest, scripts))}"
    )
    head = [
        opening("meta", charset="utf-8"),
        opening("meta", http_equiv="Content-Security-Policy", content=policy),
        opening("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", plain(page.title, lang)),
        element("style", Markup(style)),
    ]
    body = [
        *_body(page, writer),
        element("script", Markup(data.replace("<", r"\u003c")), type="application/json", id="data"),
        *(element("script", Markup(script), type="module") for script in scripts),
    ]
    parts = element("head", together(head, "\n")), element("body", together(body, "\n"))
    return f"<!DOCTYPE html>\n{element('html', together(parts, chr(10)), lang=lang)}\n"


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _body(page: Page, writer: Writer) -> list[Markup]:
    form = Section("try", say("Try a case"), [])
    links = (element("a", writer.inline(s.title), href=f"#{s.key}") for s in (form, *page.sections))
    no_script = element("noscript", writer.inline(say("Trying a case needs JavaScript.")))
    blanks = (say("Approved by"), say("Date of approval"))
    signature = element(
        "div", *(element("p", writer.inline(b)) for b in blanks), class_="signature"
    )
    return [
        element(
            "header",
            element("h1", writer.inline(page.title)),
            *writer.blocks(page.opening),
            element("nav", *links),
        ),
        element("aside", element("h2", writer.inline(form.title)), no_script, id=form.key),
        element("main", together([*map(writer.section, page.sections), signature], "\n")),
    ]
