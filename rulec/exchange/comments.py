"""The comments of a draft."""

import textwrap
from collections.abc import Iterable, Iterator

from rulec.report.display import harmless
from rulec.report.finding import Prose, say
from rulec.report.wording import word

_WIDTH = 100


def guess_lines(guesses: Iterable[Prose], lang: str, margin: str = "") -> Iterator[str]:
    return comment_lines((say("guess: {what}", what=guess) for guess in guesses), lang, margin)


def comment_lines(comments: Iterable[Prose], lang: str, margin: str = "") -> Iterator[str]:
    for text in dict.fromkeys(one_line(each, lang) for each in comments):
        yield from textwrap.wrap(
            text,
            _WIDTH,
            initial_indent=f"{margin}# ",
            subsequent_indent=f"{margin}#   ",
            break_long_words=False,
            break_on_hyphens=False,
        )


def one_line(prose: Prose, lang: str) -> str:
    return harmless(" ".join(word(prose, lang).split()))
