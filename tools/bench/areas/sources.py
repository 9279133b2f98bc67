"""`rulec check` on a rule that copies every amount of a 10,000-cell table."""

from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import Result, repeated, rulec, run_once

_BANDS, _ZONES = 1_000, 10


def run(folder: Path) -> Iterator[Result]:
    rule = folder / "freight.rule"
    (folder / "tariff.csv").write_text("\n".join(_document()), "utf-8")
    rule.write_text("\n".join(_rule()), "utf-8")
    cells = f"{_BANDS * _ZONES:,}-cell"
    fetch = rulec("source", "fetch", rule)
    yield Result(
        f"`rulec source fetch` of a {cells} CSV", repeated(lambda: run_once(fetch)).seconds
    )
    run_once(rulec("source", "pin", rule))
    check = rulec("check", rule, "--format", "json")
    timed = repeated(lambda: run_once(check, expect=lambda findings: not findings))
    yield Result(f"`rulec check` with a {cells} source table", timed.seconds, goal=2)
    rule.write_text(rule.read_text("utf-8").replace(f" {_price(500, 5)}円", " 99円"), "utf-8")
    timed = repeated(lambda: run_once(check, status=1, expect=lambda findings: "E116" in findings))
    yield Result("the same with one amount mistyped", timed.seconds, goal=2)


def _price(band: int, zone: int) -> int:
    return 1_000 + band * _ZONES + zone


def _document() -> Iterator[str]:
    yield ",".join(["Weight", *(f"Zone {zone}" for zone in range(_ZONES))])
    for band in range(_BANDS):
        prices = (f'"{_price(band, zone):,}円"' for zone in range(_ZONES))
        yield ",".join([f"up to {band + 1} kg", *prices])


def _rule() -> Iterator[str]:
    """A row for each band, and an output for each zone."""
    outputs = [f"zone_{zone}" for zone in range(_ZONES)]
    yield from ("rule freight", 'source tariff = file "tariff.csv"', "inputs")
    yield from (f"  weight : mass[g]  range >=1g <={_BANDS}kg", "outputs")
    yield from (f"  {output} : money[円]  round up(1円)" for output in outputs)
    yield from ("table prices  @tariff table1", f"| weight | -> {' | '.join(outputs)} |")
    for band in range(_BANDS):
        prices = " | ".join(f"{_price(band, zone)}円" for zone in range(_ZONES))
        yield f"| >{band}kg <={band + 1}kg | {prices} |"
