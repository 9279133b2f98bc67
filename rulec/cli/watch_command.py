"""Defines the `rulec watch` command."""

import os
import signal

import click

from rulec.cli import common


@click.command("watch", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run `doit ARGUMENTS`, and again whenever a rule, a file it reads or a setting is saved.

    Ctrl-C ends it.
    """
    from rulec.build import roots
    from rulec.build.watching import watch

    os.chdir(roots.project_root())
    if not os.path.exists(roots.DODO):
        raise click.ClickException(f"there is no {roots.DODO} here or above; run `rulec init`")
    os.environ["RULEC_LANG"] = common.language()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    watch(arguments)
