"""Holds the options, the checks and the error output that subcommands share.

A command ends with `finish(FAULT)` when a rule is at fault. When it cannot do its work, it raises
`click.ClickException`, `RulecError` or `OSError`, which `main` turns into `error: …` and status 2.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NoReturn, TypeVar

import click

from rulec import DEFAULT_BUDGET
from rulec.report.display import harmless
from rulec.report.finding import Finding, say
from rulec.report.progress import working_on
from rulec.writing import flush_or_discard

if TYPE_CHECKING:
    from rulec.check import Checked, Evidence
    from rulec.core.tables import Verdicts
    from rulec.origin.written import WrittenRule

FAULT = 1
TROUBLE = 2

_LANGUAGES = ("en", "ja")
_LANGUAGE_KEY = "rulec.lang"
_BUDGET_KEY = "rulec.budget"
_MEMO_KEY = "rulec.memo"
_UNCHECKABLE = "E129"

_Decorated = TypeVar("_Decorated", bound=Callable[..., object] | click.Command)


def _remember_language(ctx: click.Context, _: click.Parameter, lang: str | None) -> None:
    if lang is None:
        return
    if _LANGUAGE_KEY in ctx.meta:
        raise click.UsageError("--lang is given more than once.", ctx)
    ctx.meta[_LANGUAGE_KEY] = lang


language_option = click.option(
    "--lang",
    type=click.Choice(_LANGUAGES),
    expose_value=False,
    callback=_remember_language,
    help="The language of findings. Default: RULEC_LANG, else en.",
)

PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, dir_okay=False)


def _remember_budget(ctx: click.Context, _: click.Parameter, steps: int) -> None:
    ctx.meta[_BUDGET_KEY] = steps


budget_option = click.option(
    "--budget",
    type=click.IntRange(min=1),
    default=DEFAULT_BUDGET,
    show_default=True,
    metavar="N",
    expose_value=False,
    callback=_remember_budget,
    help="The most steps of work for one rule.",
)
"""For every command that checks a rule. `budget()` gives its value."""

file_argument = click.argument("file", type=PATH)
files_argument = click.argument("files", nargs=-1, required=True, type=PATH)
"""FILES, to be passed to `expand_files`."""


def options(*each: Callable[[_Decorated], _Decorated]) -> Callable[[_Decorated], _Decorated]:
    """Several options as one decorator."""

    def decorate(function: _Decorated) -> _Decorated:
        for option in reversed(each):
            function = option(function)
        return function

    return decorate


def choice_option(
    *names: str, among: Sequence[str], help: str
) -> Callable[[_Decorated], _Decorated]:
    """The first choice is the default."""
    kind = click.Choice(among)
    return click.option(*names, type=kind, default=among[0], show_default=True, help=help)


def format_option(*formats: str) -> Callable[[_Decorated], _Decorated]:
    """`--format`, passed as `output_format`. The first is the default; with none, text or json."""
    formats = formats or ("text", "json")
    return choice_option("--format", "output_format", among=formats, help="The form of the output.")


def language() -> str:
    """The language that the running command writes its prose in."""
    flag: str | None = click.get_current_context().meta.get(_LANGUAGE_KEY)
    lang = flag or os.environ.get("RULEC_LANG") or "en"
    if lang not in _LANGUAGES:
        raise click.ClickException(f"RULEC_LANG is {lang!r}; it must be en or ja")
    return lang


def budget() -> int:
    steps: int = click.get_current_context().meta.get(_BUDGET_KEY, DEFAULT_BUDGET)
    return steps


def checking(path: object) -> AbstractContextManager[None]:
    return working_on(say("checking {path}", path=path))


def finish(status: int) -> NoReturn:
    raise click.exceptions.Exit(status)


def print_error(message: str) -> None:
    flush_or_discard(sys.stdout)
    with suppress(OSError):  # on a full disk, the status must still say that rulec could not run
        click.echo(f"error: {harmless(' '.join(message.splitlines()))}", err=True)
    flush_or_discard(sys.stderr)


def describe_os_error(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)


def expand_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A folder stands for the rules below it, and must hold at least one."""
    files: list[Path] = []
    for path in paths:
        files += _rules_below(path) if path.is_dir() else [path]
    return list(dict.fromkeys(files))


def expand_rules(paths: Iterable[Path]) -> list[Path]:
    """Without the files of shared enums, which answer no call. If that is all, they stay."""
    from rulec.build.shared_files import is_shared_file

    files = expand_files(paths)
    return [path for path in files if not is_shared_file(str(path))] or files


def for_each_rule(files: Iterable[Path], work: Callable[[Path], int]) -> int:
    """The worst exit status. A rule that has errors or cannot be read does not stop the others."""
    status = 0
    for path in expand_files(files):
        try:
            status = max(status, work(path))
        except click.exceptions.Exit as stop:
            status = max(status, stop.exit_code)
        except BrokenPipeError:
            raise
        except OSError as error:
            print_error(describe_os_error(error))
            status = TROUBLE
    return status


def _rules_below(folder: Path) -> list[Path]:
    """Links are followed as `doit` follows them. No rule is left out, hidden or not."""
    from rulec.build.walking import all_rules_below

    found = sorted(folder / path for path in all_rules_below(folder))
    if not found:
        raise click.ClickException(f"{folder}: there is no .rule file in this folder")
    return found


def status_of(findings: Sequence[Finding]) -> int:
    if any(finding.code == _UNCHECKABLE for finding in findings):
        return TROUBLE
    return FAULT if any(finding.is_error for finding in findings) else 0


def wants_colour(err: bool = False) -> bool:
    terminal = (sys.stderr if err else sys.stdout).isatty() and os.environ.get("TERM") != "dumb"
    return terminal and not os.environ.get("NO_COLOR")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def print_errors(
    findings: Sequence[Finding], path: Path, data: bytes, output_format: str = "text"
) -> int:
    """Gives the exit status. Text goes to stderr and JSON to stdout."""
    from rulec.report import json_lines, text

    errors = [finding for finding in findings if finding.is_error]
    if output_format == "json":
        sys.stdout.write(json_lines.render(errors, str(path), language()))
    else:
        colour = wants_colour(err=True)
        sys.stderr.write(text.render(errors, str(path), data, language(), colour=colour))
    return status_of(findings)


def note(text: str) -> None:
    click.echo(text, err=True)


class Proved(NamedTuple):
    rule: "WrittenRule"
    verdicts: "Verdicts"
    evidence: "Evidence"


def require_proved(
    checked: "Checked", path: Path, data: bytes, output_format: str = "text"
) -> Proved:
    """If the rule has errors, prints them and ends the command."""
    _refuse_shared(checked, path)
    if not (checked.ok and checked.rule and checked.evidence):
        finish(print_errors(checked.findings, path, data, output_format))
    return Proved(checked.rule, checked.verdicts, checked.evidence)


def _refuse_shared(checked: "Checked", path: Path) -> None:
    if checked.shared:
        raise click.ClickException(f"{path} holds shared enums, and is not a rule")


def proved_or_exit(path: Path, output_format: str = "text") -> Proved:
    from rulec.check import Memo, check, files_beside, read_limited

    data = read_limited(path)
    with checking(path):
        memo = click.get_current_context().meta.setdefault(_MEMO_KEY, Memo())
        checked = check(data, files_beside(path), budget(), memo=memo)
    return require_proved(checked, path, data, output_format)


def declared_or_exit(path: Path) -> tuple["WrittenRule", bytes]:
    """The rule and its bytes, if its declarations are sound. The tables are not checked."""
    from rulec.check import files_beside, read_limited, read_rule

    data = read_limited(path)
    declared = read_rule(data, files_beside(path), budget())
    _refuse_shared(declared, path)
    if declared.rule is None:
        finish(print_errors(declared.findings, path, data))
    return declared.rule, data
