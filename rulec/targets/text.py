"""Escapes users' text for generated comments and strings, and wraps long lists."""

import re
from collections.abc import Callable, Iterable

WIDTH = 100

# Each of these means something inside a comment: `*/` and `/*` (which nests in some languages),
# PHP's `?>`, Java's `\u`, Ruby's `-*-`, and the two ends of a WAT block comment.
_LIVE_IN_COMMENTS = re.compile(r"-(?=\*-)|\*(?=/)|/(?=\*)|\?(?=>)|\\(?=u)|\((?=;)|;(?=\))")


def comment(text: str) -> str:
    """The text as it may follow a comment marker and some fixed words, in any target."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() or c == "\u3000" else f"<U+{ord(c):04X}>" for c in text)
    inert = _LIVE_IN_COMMENTS.sub(lambda live: f"{live[0]} ", text).rstrip()
    return f"{inert} ." if inert.endswith("\\") else inert


def braced_escape(point: int) -> str:
    return f"\\u{{{point:x}}}"


def fixed_width_escape(point: int) -> str:
    return f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"


def quoted(
    text: str, code_point: Callable[[int], str] = braced_escape, backslashed: str = ""
) -> str:
    """A literal in double quotes.

    `code_point` spells a character that does not print. `backslashed` holds any more characters
    that a backslash must precede, such as the `$` of interpolation.
    """

    if text.isprintable() and set(text).isdisjoint('"\\' + backslashed):
        return f'"{text}"'

    def spelled(character: str) -> str:
        if character in '"\\' or character in backslashed:
            return f"\\{character}"
        return character if character.isprintable() else code_point(ord(character))

    return f'"{"".join(map(spelled, text))}"'


def python_string(text: str) -> str:
    return quoted(text, fixed_width_escape)


def panic_message(text: str) -> str:
    """For Rust, where braces in it would be placeholders."""
    return quoted(text.replace("{", "{{").replace("}", "}}"))


def packed(numbers: Iterable[int | str], ending: str = ",") -> list[str]:
    """Lines of as many numbers as surely fit, each of which is followed by `ending`."""
    texts = [f"{number}{ending}" for number in numbers]
    count = (WIDTH - 12) // (max(map(len, texts)) + 1) or 1
    return [" ".join(texts[at : at + count]) for at in range(0, len(texts), count)]


def listed(
    items: Iterable[str], opening: str, closing: str, room: int = WIDTH, indent: str = "    "
) -> str:
    """On one line if there is room, else an item on each line, with a comma after the last too."""
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= room and "\n" not in line:
        return line
    lines = (f"{indent}{line}" for item in items for line in f"{item},".split("\n"))
    return "\n".join([opening, *lines, closing])
