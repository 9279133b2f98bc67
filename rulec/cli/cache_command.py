"""Defines the `rulec cache` command."""

import math
import re
import time
from collections.abc import Callable, Mapping, Sequence

import click

from rulec.build import settings
from rulec.build.cache import pruning, stores

_BYTES = {
    "b": 1,
    **{f"{prefix}b": 1000**power for power, prefix in enumerate("kmgt", 1)},
    **{f"{prefix}ib": 1024**power for power, prefix in enumerate("kmgt", 1)},
}
_SECONDS = {"h": 3600, "d": 86400, "w": 7 * 86400}


def _amount(units: Mapping[str, int], example: str) -> Callable[[str], float]:
    def read(text: str) -> float:
        found = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) *([a-z]+)", text.strip().lower())
        if found is None or found[2] not in units:
            raise ValueError(f"{text!r} is not a number with a unit, such as {example}")
        return float(found[1]) * units[found[2]]

    return read


def _total(entries: Sequence[stores.Stored]) -> str:
    return f"{len(entries)} entries ({sum(entry.size for entry in entries) / 1e6:.1f} MB)"


@click.group("cache")
def command() -> None:
    """Look after the pipeline's shared cache."""


@command.command()
@click.argument("address", metavar="[CACHE]", required=False)
@click.option(
    "--max-size",
    type=_amount(_BYTES, "500MB or 2GiB"),
    metavar="SIZE",
    help="Keep at most this much, such as 500MB.",
)
@click.option(
    "--max-age",
    type=_amount(_SECONDS, "12h, 30d or 2w"),
    metavar="AGE",
    help="Delete entries older than this, such as 30d.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would be deleted.")
def prune(
    address: str | None, max_size: float | None, max_age: float | None, dry_run: bool
) -> None:
    """Delete the oldest entries of a cache: a folder or a URL, by default the project's."""
    if max_size is None and max_age is None:
        raise click.UsageError("Give --max-size, --max-age or both.")
    if not (address := address or settings.of_project({}).cache):
        raise click.UsageError("Name a cache, or set 'cache' in [tool.rulec].")
    try:
        store = stores.open_store(address)
        kept, dropped = pruning.split(
            store.listing(),
            most_bytes=math.inf if max_size is None else max_size,
            used_since=-math.inf if max_age is None else time.time() - max_age,
        )
        if not dry_run:
            store.delete([entry.name for entry in dropped])
            # S3 refuses each key of a batch apart, and the driver does not pass that on.
            if left := set(dropped).intersection(store.listing()):
                raise PermissionError(f"{len(left)} of {len(dropped)} entries were not deleted")
    except Exception as error:  # each driver has its own kinds
        where, cause = stores.without_secrets(address), stores.describe(error)
        raise click.ClickException(f"the cache {where} cannot be pruned: {cause}") from None
    click.echo(f"{'would delete' if dry_run else 'deleted'} {_total(dropped)}, kept {_total(kept)}")
