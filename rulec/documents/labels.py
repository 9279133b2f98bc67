"""Words that are labels: how a name spells them, and those that mean the same in any table."""

import re
import unicodedata

TRUTHS = dict.fromkeys(["true", "yes", "はい", "○", "◯", "✓"], True) | dict.fromkeys(
    ["false", "no", "いいえ", "×", "✗"], False
)
_SYMBOLS = {"+": "_plus_", "&": "_and_", "<": "_lt_", ">": "_gt_", "'": "", "’": ""}
_MINUS = re.compile(r"(?<=[^\W_])[-−–]$")
_THE_REST = re.compile(
    r"(?i)(?:(?:all|any|every) ?)?(?:others?|else(?:where)?)(?: \w+)?"
    r"|(?:any|every)(?:where|thing|one)(?: else)?|otherwise|default|(?:the )?rest(?: of .*)?"
    r"|(?:all|any) \w+|その他|上記以外|共通|一律"
)


def spelled_out(text: str) -> str:
    """In the characters of a name. `B+` and `B-` stay apart from `B`."""
    if text.isidentifier() and text.isascii():
        return text
    pieces = (
        _SYMBOLS.get(
            c, c if c == "_" or unicodedata.category(c)[0] in "LM" or c.isdecimal() else " "
        )
        for c in _MINUS.sub("_minus", unicodedata.normalize("NFKC", text))
    )
    word = "".join(pieces)
    if word != text:
        word = re.sub("[ _]+", "_", word).strip("_")
    return "_".join(word.split())


def is_the_rest(label: str) -> bool:
    """Such as "any other" and "Rest of the world"."""
    return bool(_THE_REST.fullmatch(label))
