"""Makes users' text safe to print, and measures its width on a terminal."""

import re

# Controls, which can move the cursor or end a line; the marks that reorder text; and the
# invisible characters that make two different names look the same.
UNSAFE = "[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff]"
_TAB = "    "
CUT = "..."


def harmless(text: str) -> str:
    if text.isprintable():
        return text
    return re.sub(UNSAFE, lambda m: _TAB if m[0] == "\t" else f"<U+{ord(m[0]):04X}>", text)


def harmless_lines(text: str) -> str:
    """Keeps tabs and the breaks between lines, so that a file can be copied from it."""
    return re.sub(r"[^\t\n]+", lambda run: harmless(run[0]), text.replace("\r\n", "\n").rstrip())


def shorten(text: str, length: int) -> str:
    """Keeps both ends."""
    return text if len(text) <= length else text[: length // 2] + CUT + text[-(length // 2) :]


def display_width(text: str) -> int:
    """In terminal cells: 2 for a wide character, 0 for a combining one."""
    if text.isascii():
        return len(text)
    from wcwidth import wcwidth  # slow to import, and most text never needs it

    return sum(max(wcwidth(character), 0) for character in text)
