"""`rulec import xlsx` on a long workbook."""

from collections.abc import Iterator
from pathlib import Path

from openpyxl import Workbook

from tools.bench.measure import Result, repeated, rulec, run_once, scaled

_ZONES, _BANDS = 500, 100


def run(folder: Path) -> Iterator[Result]:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.append(["Zone", "Weight", "Price"])
    for zone in range(_ZONES):
        for band in range(1, _BANDS + 1):
            sheet.append([f"Zone {zone}", f"up to {band} kg", (zone * _BANDS + band) / 100])
    for (price,) in sheet.iter_rows(min_row=2, min_col=3):
        price.number_format = '#,##0.00 "€"'
    book.save(path := folder / "tariff.xlsx")

    def has_every_row(output: str) -> bool:
        return output.count('\n| "Zone ') == _ZONES * _BANDS

    done = repeated(lambda: run_once(rulec("import", "xlsx", path), expect=has_every_row), 3)
    work = f"`rulec import xlsx`, {_ZONES * _BANDS:,} rows"
    yield Result(work, done.seconds, goal=scaled(8))
    yield Result(f"{work}: memory", done.megabytes, "MB", goal=300)
