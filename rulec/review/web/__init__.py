"""The approver's page as HTML, with a form that runs the rule and a plot of its answer."""

from pathlib import Path

from rulec.report.document import Paragraph, Section
from rulec.report.finding import say
from rulec.report.writers.html import App, write_html
from rulec.review.context import Context
from rulec.review.web.form import form

_SCRIPTS = ("values.js", "affine.js", "tables.js", "cuts.js", "plot.js", "working.js", "form.js")


def app_for(context: Context) -> App:
    modules, data = form(context)
    panel = Section(say("Try a case"), [Paragraph(say("Trying a case needs JavaScript."))], "try")
    return App(panel, _asset("form.css"), [*modules, "\n".join(map(_asset, _SCRIPTS))], data)


def write_web_page(page: Section, app: App, lang: str) -> str:
    """Printed, it ends with lines for a signature."""
    blanks = (Paragraph(it, "signature") for it in (say("Approved by"), say("Date of approval")))
    return write_html(Section(page.title, [*page.blocks, *blanks]), lang, app)


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
