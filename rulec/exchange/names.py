"""Headings and labels as the names of a rule."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from rulec.core.names import is_word
from rulec.core.units import KINDS_WITH_UNITS
from rulec.descriptors import BUILTINS, KEYWORDS, MODULES
from rulec.documents.labels import spelled_out
from rulec.front.syntax.words import HEADS, RESERVED
from rulec.report.finding import Prose, say

_LONGEST = 60
_TYPES = {"bool", "number", "date", "string", "rate", *KINDS_WITH_UNITS}
_TAKEN_BY_TARGETS = frozenset().union(*KEYWORDS.values())
_TAKEN_BY_LIBRARIES = frozenset().union(*BUILTINS.values(), *MODULES.values())


class Name(NamedTuple):
    text: str
    alias: str = ""

    @property
    def declared(self) -> str:
        return f"{self.text}({self.alias})" if self.alias else self.text


def as_word(text: str, fallback: str) -> str:
    """`text` itself if it can be a name. `fallback` stands for no text, and precedes a digit."""
    word = spelled_out(text)[:_LONGEST]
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

    def words(self, texts: Iterable[str], fallback: str) -> dict[str, str]:
        """A text that is already a word keeps it, wherever it comes among the others."""
        words = dict.fromkeys(texts, "")
        for text in sorted(words, key=lambda t: as_word(t, fallback) != t or t in self._forbidden):
            words[text] = self.word(text, fallback)
        return words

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


class Namespaces:
    """Those of one rule."""

    def __init__(self) -> None:
        self.values, self._enums = Namespace(), Namespace()

    def enum_name(self, variable: str) -> str:
        clashes = variable in _TYPES or variable in _TAKEN_BY_TARGETS or _is_in_a_library(variable)
        return self._enums.word(f"{variable.rstrip('_')}_kind" if clashes else variable, "kind")


def alias_guess(name: Name) -> Prose:
    return say("generated code calls this `{alias}`.", alias=name.alias)


def respellings(words: Mapping[str, str]) -> list[Prose]:
    pairs = ", ".join(f'"{text}" = {word}' for text, word in words.items() if word != text)
    return [say("callers send these respelled: {pairs}.", pairs=pairs)] if pairs else []


def other_guess(word: str) -> Prose:
    return say("`{word}` stands for any value that the table does not name.", word=word)


def _is_in_a_library(word: str) -> bool:
    return not _TAKEN_BY_LIBRARIES.isdisjoint({word, word.title().replace("_", "")})


def rule_name(text: str) -> Name:
    return Namespace().name(text, "imported", is_module=True)


def quoted_value(text: str) -> str:
    """A label as an enum's value. A rule's strings have no escapes, so `"` becomes `'`."""
    plain = "".join(c for c in text.replace('"', "'") if c.isprintable())
    return plain if is_word(plain) else f'"{plain}"'
