"""What a merge cannot decide, and the answers that `--answer` gives."""

from collections.abc import Mapping, Sequence

from rulec.exchange.errors import Refused, quoted

_MOST_SHOWN = 20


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
        place = f"'{key}'" if " " in key else key
        ways = " or ".join(f"`--answer {place}={choice}`" for choice in choices)
        self._open.setdefault(key, f"{question} Give {ways}")
        return None

    def raise_open(self) -> None:
        if lines := list(self._open.values()):
            more = [f"and {len(lines) - _MOST_SHOWN} more"] * (len(lines) > _MOST_SHOWN)
            raise Refused(*lines[:_MOST_SHOWN], *more)

    def raise_unused(self) -> None:
        for key in sorted(self._answers.keys() - self._used):
            raise Refused(f"--answer: nothing is asked about {quoted(key)}")
