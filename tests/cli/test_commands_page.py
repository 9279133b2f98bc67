"""docs/commands.md against the commands as they are."""

import re

import click

from rulec.cli import cli
from tests.report.source_scan import DOCS, fix_kinds_made

PAGE = (DOCS / "commands.md").read_text("utf-8")
EVERYWHERE = {"--lang", "--budget"}


def table_after(heading, page=PAGE):
    rows = page.partition(f"| {heading} |")[2].partition("\n\n")[0].splitlines()[2:]
    return [re.split(r"(?<!\\)\|", row)[1:-1] for row in rows]


def commands(group, prefix=""):
    ctx = click.Context(group)
    for name in group.list_commands(ctx):
        command = group.get_command(ctx, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        if name != "help" and getattr(command, "invoke_without_command", True):
            flags = {flag for each in command.params for flag in each.opts if flag[:2] == "--"}
            yield prefix + name, flags - EVERYWHERE


def test_the_table_has_every_command_with_its_flags():
    unlisted = dict(commands(cli))
    for usages, flags, _ in table_after("Command"):
        names = [" ".join(re.findall("[a-z]+", usage)) for usage in usages.split(",")]
        assert set(re.findall("--[a-z-]+", flags)) == set().union(*map(unlisted.pop, names))
    assert not unlisted


def test_every_kind_of_fix_is_described():
    rows = table_after("`fix.kind`", (DOCS / "json.md").read_text("utf-8"))
    written = {kind for kinds, _ in rows for kind in re.findall(r"\w+", kinds)}
    assert written == {"none", *fix_kinds_made()}
