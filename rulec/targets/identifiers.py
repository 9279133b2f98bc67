"""Makes aliases into identifiers: legal characters, a letter case, and no two alike."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

LetterCase: TypeAlias = Callable[[str], str]

# Kana and the common kanji: letters in every language that allows any, and stable under NFKC.
_JAPANESE = "ぁ-ゖァ-ヺー々一-鿐"
_FOREIGN = {False: re.compile(r"[^A-Za-z0-9_]"), True: re.compile(rf"[^A-Za-z0-9_{_JAPANESE}]")}


def as_written(stem: str) -> str:
    return stem


def snake(stem: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_+", "_", stem).lower()


def pascal(stem: str) -> str:
    return "".join(piece[:1].upper() + piece[1:] for piece in stem.split("_"))


def camel(stem: str) -> str:
    joined = pascal(stem)
    return joined[:1].lower() + joined[1:]


def public_stem(alias: str, japanese: bool = False) -> str:
    """For a name that callers write. It starts with a letter and depends on the alias alone.

    A character that the language does not take becomes its code point: é is u00e9.
    """
    stem = _FOREIGN[japanese].sub(lambda found: f"u{ord(found[0]):04x}", alias.replace(":", "_"))
    stem = stem.lstrip("_")
    return stem if stem[:1].isalpha() else f"v{stem}"


def private_stem(alias: str, role: str, japanese: bool = False) -> str:
    """For a name that only the generated code uses. The role stands in for what cannot be kept."""
    stem = re.sub("_+", "_", _FOREIGN[japanese].sub("_", alias)).strip("_")
    lost_start = _FOREIGN[japanese].match(alias) or not stem[:1].isalpha()
    return f"{role}_{stem}".rstrip("_") if lost_start else stem


class Scope:
    """Hands out identifiers. A reserved one is escaped; one that is taken gets a number."""

    def __init__(
        self,
        reserved: Iterable[str],
        *,
        escape: Callable[[str], str] = "{}_".format,
        ignores_case: bool = False,
        max_bytes: int = 200,
    ) -> None:
        self._escape, self._ignores_case, self._max_bytes = escape, ignores_case, max_bytes
        self._reserved = {self._key(name) for name in reserved}
        self._taken: set[str] = set()
        self._tries: Counter[str] = Counter()

    def _key(self, name: str) -> str:
        return name.lower() if self._ignores_case else name

    def mint(self, stem: str, case: LetterCase = as_written) -> str:
        while True:
            self._tries[wanted := self._key(case(stem))] += 1
            suffix = f"_{self._tries[wanted]}" if self._tries[wanted] > 1 else ""
            # Many long stems can be cut to the same text, so room is left for the suffix.
            cut = stem.encode()[: self._max_bytes - len(suffix)].decode(errors="ignore")
            name = case(cut + suffix)
            if self._key(name) in self._reserved:
                name = self._escape(name)
            if self._key(name) not in self._taken and self._key(name) not in self._reserved:
                self._taken.add(self._key(name))
                return name

    def mint_all(self, stems: Sequence[str], case: LetterCase = as_written) -> list[str]:
        """Those that need no number or escape are served first, so `a_2` is never displaced."""
        first = {self._key(case(stem)): index for index, stem in reversed(list(enumerate(stems)))}
        unavailable = self._reserved | self._taken
        plain = {index for key, index in first.items() if key not in unavailable}
        order = sorted(range(len(stems)), key=lambda index: index not in plain)
        names = {index: self.mint(stems[index], case) for index in order}
        return [names[index] for index in range(len(stems))]
