"""The three writers of a document. Markdown is judged by how a parser reads it."""

from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rulec.report import document as doc
from rulec.report.display import harmless
from rulec.report.finding import say
from rulec.report.inline import in_both, more, named, plain, stacked
from rulec.report.writers.html import App, write_html
from rulec.report.writers.markdown import mermaid, write_markdown
from rulec.report.writers.text import write_text

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "<!-- &amp; &#60;",
    "[x](http://example.com) ![y](z)",
    "**a** __b__ _c_ d_e_f ~~g~~",
    "a | b \\| c \\",
    "`a` `` b ```",
    "# a #",
    "- a",
    "1. a",
    "2) a",
    "> a",
    "---",
    "===",
    "{name} {0} {",
    "a\n\n# b\r\u2028c",
    "\x1b[2J\u202eb",
]


class Parsed(HTMLParser):
    """The elements of a page in order, and the texts between them."""

    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.texts += [data.strip()] * bool(data.strip())


def everywhere(text):
    blocks = [doc.Heading(text), doc.Paragraph(text), doc.Paragraph(text, "note")]
    table = doc.grid([text, text], [[text, stacked([text, text])]])
    return doc.Section(text, [*blocks, doc.Bullets([text, text]), table])


def as_markdown(page):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    return Parsed(parser.render(write_markdown([page], "en")))


def as_html(page):
    return Parsed(write_html(page, "en"))


def check_stays_text(read, mark, text):
    page, tame = read(everywhere(mark(text))), read(everywhere(mark("tame")))
    assert page.tags == tame.tags
    assert page.texts == [harmless(text).strip() if it == "tame" else it for it in tame.texts]


@pytest.mark.parametrize("text", HOSTILE)
@pytest.mark.parametrize("mark", [str, named])
@pytest.mark.parametrize("read", [as_markdown, as_html])
def test_users_text_stays_text(read, mark, text):
    check_stays_text(read, mark, text)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.text("\\`*_[]()<>&|#~!-+=.1a あ", min_size=1, max_size=8).filter(str.strip),
    st.sampled_from([str, named]),
)
@pytest.mark.campaign
def test_no_mix_of_markdowns_signs_is_obeyed(text, mark):
    check_stays_text(as_markdown, mark, text)


@pytest.mark.parametrize("text", HOSTILE)
def test_a_terminal_gets_no_control_and_no_extra_line(text):
    written, tame = (write_text([everywhere(it)], "en") for it in (text, "tame"))
    assert written == tame.replace("tame", harmless(text))
    assert written.replace("\n", "").isprintable()


@pytest.mark.parametrize("read", [as_markdown, as_html])
def test_a_listing_keeps_its_lines_and_cannot_be_closed_from_within(read):
    page = read(doc.Section("t", [doc.Listing("a\tb\r\n```\n</pre><b>\x1b\n")]))
    assert page.texts[-1] == "a\tb\n```\n</pre><b><U+001B>"


@pytest.mark.parametrize("text", HOSTILE)
def test_a_picture_obeys_no_label(text):
    def picture(label):
        return doc.Picture(label, [doc.Box([label], "item")] * 2, [doc.Arrow(0, 1, [label])])

    drawn = as_html(doc.Section("t", [picture(text)]))
    assert {tag for tag, _ in drawn.tags} == {
        tag for tag, _ in as_html(doc.Section("t", [picture("tame")])).tags
    }
    written, tame = mermaid(picture(text), "en"), mermaid(picture("tame"), "en")
    assert [written.count(sign) for sign in '"\n<`|'] == [tame.count(sign) for sign in '"\n<`|']


def test_data_and_scripts_cannot_end_their_element():
    app = App(doc.Section("panel", [], "panel"), "", ['"</SCRIPT><b>"'], ["</script><b>"])
    tags = [tag for tag, _ in Parsed(write_html(doc.Section("t", []), "en", app)).tags]
    assert tags.count("script") == 2 and "b" not in tags


def test_headings_nest_and_an_empty_section_is_left_out():
    inner = doc.section("b", [doc.Heading("c")]) + doc.section("d", [doc.Bullets([])])
    assert write_markdown([doc.Section("a", inner)], "en", level=2) == "## a\n\n### b\n\n#### c\n"


def test_as_text_a_lines_first_cell_heads_its_others():
    table = doc.grid(["Rule", "Fee", "Note"], [[named("a"), stacked(["1", "2"]), ""]])
    assert write_text([table], "en") == "a\n  Fee: 1\n  Fee: 2\n"


def test_a_keyword_in_a_sentence_is_not_translated():
    assert plain(say("final"), "ja") != "final"
    assert plain(in_both("`final` {a}", "`final` は {a}"), "ja") == "final は {a}"


def test_only_a_list_that_is_cut_short_says_so():
    assert more(3, 3, "x") == []
    assert [plain(it, "en") for it in more(5, 3, "x")] == ["… and 2 more, which x lists."]
