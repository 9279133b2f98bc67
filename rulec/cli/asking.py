"""The questions of an import: a dialogue on a terminal, and elsewhere all of them at once."""

import shlex
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from rulec.documents.errors import Question, Refused
from rulec.exchange.sheets.options import Options, flags, with_flags
from rulec.report.display import harmless

_T = TypeVar("_T")


def is_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def answered(run: Callable[[Options], _T], options: Options, command: Sequence[str]) -> _T:
    """`command` is what was typed, without the flags of `options`.

    With nobody to ask, each question gets its likeliest answer, only to come to the next one.
    """
    asked: list[str] = []
    answers: list[str] = []
    while True:
        try:
            result = run(with_flags(options, answers))
        except Question as question:
            if question.args[0] in asked:
                raise Refused(*([] if is_a_terminal() else asked[:-1]), *question.args) from None
            asked.append(question.args[0])
            answers += _chosen(question) if is_a_terminal() else question.choices[0]
        except Refused as refusal:
            if not asked or is_a_terminal():
                raise
            raise Refused(*asked, f"with {shlex.join(answers)}: {refusal.args[-1]}") from None
        else:
            if not asked or is_a_terminal():
                return result
            given = [word for flag in flags(options) for word in flag]
            whole = shlex.join([*command, *given, *answers])
            raise Refused(*asked, f"if the first answer to each is right, run: {whole}")


def _chosen(question: Question) -> Sequence[str]:
    _say(question.text)
    for number, choice in enumerate(question.choices, 1):
        _say(f"  {number}. {shlex.join(choice)}")
    chosen: int = click.prompt("Which", type=click.IntRange(1, len(question.choices)), err=True)
    return question.choices[chosen - 1]


def corrections(reading: Sequence[str]) -> list[str]:
    """Shows how the sheet was read, and gives the flags that the user types to change that."""
    for line in reading:
        _say(line)
    while True:
        prompt = "Enter accepts this. Or correct it, as in `B=input,kg,up-to` or `--policy sum`"
        typed = click.prompt(prompt, default="", show_default=False, err=True).strip()
        try:
            words = shlex.split(typed) if typed[:2] in ("", "--") else ["--column", typed]
            with_flags(Options(), words)
        except (Refused, ValueError) as error:
            _say(str(error))
        else:
            return words


def _say(line: str) -> None:
    click.echo(harmless(line), err=True)
