"""Runs the `rulec` command: finds the subcommand, and turns each failure into an exit status.

A subcommand is a module `NAME_command.py` here with a click command called `command`. It is
imported only when used, because start-up is most of the time that a small rule takes.
"""

import atexit
import gc
import importlib
import io
import os
import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from rulec import RulecError, __version__
from rulec.cli.common import TROUBLE, describe_os_error, language, language_option, print_error
from rulec.report import progress
from rulec.writing import flush_or_discard

_SUFFIX = "_command"
_INTERRUPTED = 130
_TAKE_A_COMMAND = ("--via", "--adapter")


class _LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = Path(__file__).parent.glob(f"*{_SUFFIX}.py")
        return sorted([*self.commands, *(path.stem.removesuffix(_SUFFIX) for path in modules)])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = self.commands.get(cmd_name)
        if command is None:
            command = importlib.import_module(f"{__name__}.{cmd_name}{_SUFFIX}").command
        _accept_language(command)
        return command


def _accept_language(command: click.Command) -> None:
    if all(parameter.name != "lang" for parameter in command.params):
        language_option(command)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _accept_language(subcommand)


@click.group(
    "rulec",
    cls=_LazyCommands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 all is well, 1 a rule or a test has a fault, 2 rulec could not run.",
)
@click.version_option(__version__, "-V", "--version", message="rulec %(version)s")
@language_option
def cli() -> None:
    """Prove table-shaped business rules, and generate tested code from them."""


@cli.command("help")
@click.argument("names", nargs=-1, metavar="[COMMAND]")
@click.pass_context
def _help(ctx: click.Context, names: tuple[str, ...]) -> None:
    """Show the help of a command."""
    described = ctx.find_root()
    for name in names:
        command = _subcommand(described, name)
        if command is None:
            raise click.UsageError(f"No such command {name!r}.", described)
        described = click.Context(command, described, name)
    click.echo(described.get_help())


def _subcommand(ctx: click.Context, name: str) -> click.Command | None:
    return ctx.command.get_command(ctx, name) if isinstance(ctx.command, click.Group) else None


def _refuse_repeated_flags(ctx: click.Context, arguments: list[str]) -> None:
    """Left alone, click would let the last one win without a word."""
    _, rest, given = ctx.command.make_parser(ctx).parse_args(list(arguments))
    for parameter, times in Counter(given).items():
        if times > 1 and not parameter.multiple:
            raise click.UsageError(f"{parameter.opts[-1]} is given more than once.", ctx)
    if rest and (command := _subcommand(ctx, rest[0])):
        inner = click.Context(command, ctx, rest[0], **command.context_settings)
        _refuse_repeated_flags(inner, rest[1:])


def _with_one_tail(arguments: list[str]) -> list[str]:
    """A flag that takes a command takes the rest of the line, which it gets as one quoted value."""
    for index, argument in enumerate(arguments):
        flag, _, first = argument.partition("=")
        if flag in _TAKE_A_COMMAND and (words := [first] * bool(first) + arguments[index + 1 :]):
            return [*arguments[:index], f"{flag}={shlex.join(words)}"]
    return arguments


def _run(arguments: list[str]) -> int:
    root = click.Context(cli, info_name="rulec", **cli.context_settings)
    if not arguments:
        click.echo(root.get_help(), err=True)
        return TROUBLE
    try:
        _refuse_repeated_flags(root, arguments)
        with cli.make_context("rulec", arguments) as ctx:
            cli.invoke(ctx)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    finally:
        sys.stdout.flush()
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status. No failure escapes as a traceback."""
    # A large table is millions of objects without cycles; the default threshold rescans them all.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)  # or the interpreter would scan every module once more as it ends
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    progress.show_on(sys.stderr, language)
    try:
        return _run(_with_one_tail(list(sys.argv[1:] if argv is None else argv)))
    except (KeyboardInterrupt, click.Abort):
        return _INTERRUPTED
    except BrokenPipeError:
        flush_or_discard(sys.stdout)
    except click.ClickException as error:
        print_error(error.format_message())
        if isinstance(error, click.UsageError) and error.ctx:
            click.echo(f"Try '{error.ctx.command_path} --help'.", err=True)
    except RulecError as error:
        print_error(str(error))
    except OSError as error:
        print_error(describe_os_error(error))
    except Exception as error:
        if os.environ.get("RULEC_TRACEBACK"):
            raise
        print_error(f"internal failure: {error!r} (a bug in rulec; RULEC_TRACEBACK=1 shows where)")
    return TROUBLE
