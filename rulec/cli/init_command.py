"""`rulec init`."""

import tomllib
from importlib import resources
from pathlib import Path

import click

_DODO_LINES = "import rulec.pipeline\n\nrulec.pipeline.install()\n"
_DODO = f'"""Run `doit` to prove, generate and test the rules."""\n\n{_DODO_LINES}'
_SETTINGS = """\
[tool.rulec]
rules = ["rules"]
# targets = ["python", "sql"]  # the default is all of them
"""


@click.command("init")
def command() -> None:
    """Set this folder up so that `doit` proves, generates and tests its rules.

    Writes dodo.py, a [tool.rulec] table in pyproject.toml and, if there is no rule yet, a sample.
    Nothing that exists is overwritten.
    """
    from rulec.pipeline import settings
    from rulec.pipeline.discovery import find_rules

    pyproject = Path("pyproject.toml")
    try:
        table = settings.read_table(pyproject)
        chosen = settings.load(table or {}, {})
        rules, _ = find_rules(chosen)
    except settings.ProjectError as error:
        raise click.ClickException(str(error)) from None
    if table is None:
        _add_settings(pyproject)
    if not rules:
        _write_sample(chosen.rules)
    _write_dodo(Path("dodo.py"))
    click.echo(f"Then run `doit`. It writes into {chosen.build}/, which git should ignore.")


def _add_settings(pyproject: Path) -> None:
    existing = pyproject.read_bytes() if pyproject.exists() else b""
    gap = "" if not existing else "\n" if existing.endswith(b"\n") else "\n\n"
    addition = (gap + _SETTINGS).replace("\n", "\r\n" if b"\r\n" in existing else "\n").encode()
    try:
        tomllib.loads((existing + addition).decode())
    except tomllib.TOMLDecodeError as error:
        raise click.ClickException(f"cannot add [tool.rulec] to {pyproject}: {error}") from None
    with pyproject.open("ab") as file:
        file.write(addition)
    click.echo(f"wrote [tool.rulec] in {pyproject}")


def _write_sample(places: tuple[str, ...]) -> None:
    folders = [place for place in places if not set(place) & set("*?[") and not Path(place).suffix]
    if not folders:
        click.echo("There is no rule yet, and 'rules' names no folder to put a sample in.")
        return
    sample = Path(folders[0], "shipping.rule")
    sample.parent.mkdir(parents=True, exist_ok=True)
    with sample.open("xb") as file:
        file.write(resources.files("rulec.pipeline").joinpath("sample.rule").read_bytes())
    click.echo(f"wrote {sample}")


def _write_dodo(dodo: Path) -> None:
    from rulec.pipeline.graph import EVERY_IMAGE, EVERY_RULE, STAGES

    if not dodo.exists():
        dodo.write_text(_DODO, encoding="utf-8")
        click.echo(f"wrote {dodo}")
    elif "rulec.pipeline" not in (theirs := dodo.read_text("utf-8", errors="replace")):
        click.echo(f"{dodo} exists. Add these lines to it:\n\n{_DODO_LINES}")
        if "default_tasks" in theirs:
            click.echo('Add "rule" to its default_tasks.')
        for name in (*STAGES, EVERY_RULE, EVERY_IMAGE):
            if f"def task_{name}(" in theirs:
                click.echo(f"Rename its task `{name}`: rulec has a task of that name.")
