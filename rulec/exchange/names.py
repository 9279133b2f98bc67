"""Headings and labels as the names of a rule."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from rulec.analyze.units import KINDS_WITH_UNITS
from rulec.diagnostics.finding import Prose, say
from rulec.model import reserved
from rulec.syntax.words import HEADS, RESERVED, RESERVED_IN_ENUMS

_LONGEST = 60
_SYMBOLS = {"+": "_plus_", "&": "_and_", "<": "_lt_", ">": "_gt_", "'": "", "’": ""}
_TYPES = {"bool", "number", "date", "string", "rate", *KINDS_WITH_UNITS}
_TAKEN_BY_TARGETS = frozenset().union(*reserved.KEYWORDS.values())
_TAKEN_BY_LIBRARIES = frozenset().union(*reserved.BUILTINS.values(), *reserved.MODULES.values())


class Name(NamedTuple):
    text: str
    alias: str = ""

    @property
    def declared(self) -> str:
        return f"{self.text}({self.alias})" if self.alias else self.text


def as_word(text: str, fallback: str) -> str:
    """`text` itself if it can be a name. `fallback` stands for no text, and precedes a digit."""
    pieces = (
        _SYMBOLS.get(
            c, c if c == "_" or unicodedata.category(c)[0] in "LM" or c.isdecimal() else " "
        )
        for c in unicodedata.normalize("NFKC", text)
    )
    word = "".join(pieces)
    if word != text:
        word = re.sub("[ _]+", "_", word).strip("_")
    word = "_".join(word.split())[:_LONGEST]
    return word if word[:1].isalpha() or word[:1] == "_" else f"{fallback}_{word}".rstrip("_")


class Namespace:
    """Gives out words that differ from each other and from the reserved ones."""

    def __init__(self, forbidden: Collection[str] = RESERVED | HEADS) -> None:
        self._forbidden = forbidden
        self._taken: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def word(self, text: str, fallback: str) -> str:
        stem = word = as_word(text, fallback)
        if stem in self._forbidden:
            stem = word = f"{stem}_"
        while word in self._taken:
            self._repeats[stem] += 1
            word = f"{stem.rstrip('_')}_{self._repeats[stem] + 1}"
        self._taken.add(word)
        return word

    def name(self, text: str, fallback: str, is_module: bool = False) -> Name:
        """With an alias if generated code could not use the word."""
        word = self.word(text, fallback)
        if not word.isascii():
            letters = unicodedata.normalize("NFKD", word.replace("ß", "ss"))
            plain = "".join(c for c in letters if not unicodedata.combining(c))
            return Name(word, self.word(plain if plain.isascii() else "", fallback))
        if word in _TAKEN_BY_TARGETS or (is_module and _is_in_a_library(word)):
            return Name(word, self.word(f"{word}_{'rule' if is_module else 'value'}", fallback))
        return Name(word)


class Namespaces(NamedTuple):
    values: Namespace
    enums: Namespace


def alias_guess(name: Name) -> Prose:
    return say("generated code calls this `{alias}`.", alias=name.alias)


def other_guess(word: str) -> Prose:
    return say("`{word}` stands for any value that the table does not name.", word=word)


def _is_in_a_library(word: str) -> bool:
    return not _TAKEN_BY_LIBRARIES.isdisjoint({word, word.title().replace("_", "")})


def rule_name(text: str) -> Name:
    return Namespace().name(text, "imported", is_module=True)


def enum_values() -> Namespace:
    return Namespace(RESERVED_IN_ENUMS)


def enum_name(variable: str, enums: Namespace) -> str:
    clashes = variable in _TYPES or variable in _TAKEN_BY_TARGETS or _is_in_a_library(variable)
    return enums.word(f"{variable.rstrip('_')}_kind" if clashes else variable, "kind")
