"""A page's fenced blocks, each with the comments above it. tests/test_manual.py explains them."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
_NOTES = ("file", "output of", "tested by", "not run", "copy", "setup", "needs", "new folder")


class Block(NamedTuple):
    line: int
    language: str
    text: str
    notes: list[tuple[str, str]]

    def said(self, kind):
        return [value for found, value in self.notes if found == kind]

    @property
    def is_left_out(self):
        return bool(self.said("tested by") or self.said("not run"))

    @property
    def file(self):
        if named := self.said("file"):
            return named[0]
        heading = re.search(r"^(?:rule|enums) ([^\s(]+)(?:\((\w+)\))?", self.text, re.MULTILINE)
        return f"{heading[2] or heading[1]}.rule" if self.language == "rule" and heading else None

    @property
    def commands(self):
        """The text of all that is run for this block."""
        shown = self.language in ("console", "sh") and not (self.is_left_out or self.file)
        return "\n".join([*self.said("setup"), *self.said("output of"), self.text * shown]).strip()


def blocks_of(page_text):
    blocks, notes = [], []
    for token in MarkdownIt().parse(page_text):
        if token.type == "html_block":
            for comment in re.findall("<!--(.*?)-->", token.content, re.DOTALL):
                kind, _, value = comment.partition(":")
                notes.append((kind.strip(), value.strip()))
            continue
        if token.type in ("fence", "code_block"):
            blocks.append(Block(token.map[0] + 1, token.info.strip(), token.content, notes))
        notes = []
    return blocks


def unaccounted(page, blocks):
    """A line for each block that nothing runs, or whose comments are wrong."""
    return [
        f"{page}:{block.line}: {problem}"
        for index, block in enumerate(blocks)
        for problem in _problems(page, block, blocks[index + 1 :])
    ]


def _problems(page, block, later):
    for kind, value in block.notes:
        if kind not in _NOTES:
            yield f"`{kind}` is not one of {_NOTES}"
        elif not value and kind != "new folder":
            yield f"`{kind}` needs a value"
    for test in block.said("tested by"):
        path, _, name = test.partition("::")
        source = (ROOT / path).read_text("utf-8") if (ROOT / path).is_file() else ""
        if Path(page).name not in source or f"def {name or 'test'}" not in source:
            yield f"{test} is not a test that names this page"
    if block.is_left_out or block.said("output of"):
        return
    if block.file:
        if block.language != "rule" and not any(other.commands for other in later):
            yield f"no later command can use {block.file}"
    elif block.language not in ("console", "sh"):
        yield "nothing runs this block"
    elif block.language == "console" and not block.text.startswith("$ "):
        yield "a console starts with `$ `"
