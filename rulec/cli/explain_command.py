"""Defines the `rulec explain` command."""

import click

from rulec.cli import common
from rulec.report import explanations, ledger

_WRITERS = {
    "text": explanations.as_text,
    "markdown": explanations.as_markdown,
    "json": explanations.as_json,
}


@click.command("explain")
@click.argument("code", required=False)
@click.option("--all", "everything", is_flag=True, help="Describe every code.")
@common.format_option(*_WRITERS)
def command(code: str | None, everything: bool, output_format: str) -> None:
    """Describe a diagnostic, such as E101, with a rule that draws it."""
    if everything == (code is not None):
        raise click.UsageError("Give either a CODE or --all.")
    lang = common.language()
    if everything and output_format == "markdown":
        click.echo(explanations.page(lang), nl=False)
        return
    chosen = [item for item in ledger.entries().items() if code is None or item[0] == code.upper()]
    if not chosen:
        raise click.ClickException(f"there is no code {code!r}; `rulec explain --all` lists them")
    separator = "" if output_format == "json" else "\n"
    write = _WRITERS[output_format]
    click.echo(separator.join(write(*item, lang) for item in chosen), nl=False)
