"""What a merge cannot decide, and the answers that `--answer` gives."""

import re
import shlex
from collections.abc import Mapping, Sequence

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused

SIDES = ("workbook", "rule")
_MOST_SHOWN = 20


def shell_word(key: str) -> str:
    """`shlex.quote` alone would quote every Japanese name."""
    return key if re.fullmatch(r"[\w:.]+", key) else shlex.quote(key)


class Questions:
    def __init__(self, answers: Mapping[str, str]) -> None:
        self._answers = answers
        self._used: set[str] = set()
        self._open: dict[str, str] = {}

    def answer_to(self, key: str) -> str | None:
        self._used.add(key)
        return self._answers.get(key)

    def ask(self, key: str, question: str, choices: Sequence[str]) -> str | None:
        """The answer, or None after noting the question."""
        if (answer := self.answer_to(key)) in choices:
            return answer
        ways = " or ".join(f"`--answer {shell_word(key)}={choice}`" for choice in choices)
        self._open.setdefault(key, f"{question} Give {ways}")
        if len(self._open) == _MOST_SHOWN:
            raise Refused(*self._open.values(), "there may be more questions after these")
        return None

    def raise_open(self) -> None:
        if self._open:
            raise Refused(*self._open.values())

    def raise_unused(self) -> None:
        for key in sorted(self._answers.keys() - self._used):
            raise Refused(f"--answer: nothing is asked about {quoted(key)}")
