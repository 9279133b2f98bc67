"""Seeded edits of sound rules: slips that change what a file says, and layouts that do not."""

import re

from rulec.front.syntax.lexer import tokenize
from rulec.front.syntax.lines import split_comment
from rulec.front.syntax.words import RESERVED

_PIECE = re.compile(r'"[^"]*"|\d{4}-\d\d-\d\d|->|[<>]=|[\w.%℃℉]+|\s+|.')
_STRANGERS = (
    *sorted(RESERVED), *"-|,:()[]?@=<>+*/#\"\r\x00\ufeff→　", "->", "0", "-1", "1.5", "0%", "150%",
    "1g", "1円", "1℉", "9223372036854775807", "0001-01-01", "9999-12-31", '""', '"a"', "a:b",
    "bool", "date", "string", "number", "rate", "money", "incl_tax", "first",
)  # fmt: skip
_VARIANTS = {"->": "→", "<=": "≦", ">=": "≧", "<": "＜", ">": "＞", "*": "×", "/": "÷", "-": "−"}
_FULL_WIDTH = str.maketrans("0123456789%", "０１２３４５６７８９％")


def _kind(piece):
    return piece[0].isdigit(), piece[0].isalpha(), piece[0] in "<>", piece[0] in "+-*/"


def mistyped(text, random):
    """One to three slips. Most swap a word for another of its kind, so the file still parses."""
    lines = [line for line in text.split("\n") if not line.startswith("#")]
    lines = [split_comment(line)[0] for line in lines]
    own = [piece for line in lines for piece in _PIECE.findall(line) if piece.strip()]
    for _ in range(random.choice((1, 1, 2, 3))):
        lines.append("")
        at = random.randrange(len(lines))
        pieces = _PIECE.findall(lines[at])
        places = [index for index, piece in enumerate(pieces) if piece.strip()]
        slip = random.randrange(12)
        if slip < 3 or not places:
            moved = lines[at] if slip == 0 else lines.pop(at)
            if slip < 2:
                lines.insert(random.randrange(len(lines)), moved)
            continue
        index = random.choice(places)
        if slip == 3:
            pieces[index] = random.choice(("", f"{pieces[index]}?", f"-{pieces[index]}"))
        elif slip < 6:
            pieces[index] = random.choice(_STRANGERS)
        else:
            pieces[index] = random.choice([p for p in own if _kind(p) == _kind(pieces[index])])
        lines[at] = "".join(pieces)
    return "\n".join(lines)


def scrambled(text, random):
    """The same tokens and comments, with other spacing, symbols and digits."""

    def gap(least):
        return "".join(random.choices(" \t　", k=random.randint(least, 3)))

    def respelled(token):
        if random.random() < 0.5:
            return token.text
        if token.type in ("NUMBER", "DATE"):
            return token.text.translate(_FULL_WIDTH)
        return (
            random.choice("、，・") if token.text == "," else _VARIANTS.get(token.text, token.text)
        )

    lines = []
    for line in text.split("\n"):
        code, comment = split_comment(line)
        if not line:
            lines += [gap(0)] * random.randint(1, 2)
        elif not code.strip() or code.startswith("rule "):
            lines.append(line + gap(0))
        else:
            parts = (respelled(t) + gap(0 if t.text == "|" else 1) for t in tokenize(code))
            lines.append(gap(0) + "".join(parts) + comment)
    return "\n".join(lines)
