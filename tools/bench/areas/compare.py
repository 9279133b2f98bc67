"""`rulec diff` on two large versions, and `rulec replay` on many records."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from tools.bench.measure import Result, Run, repeated, rulec, run_once, scaled
from tools.bench.shapes import SHAPES
from tools.bench.tables import Box, split_space, write_rule

_ROWS = 1_500
_MILLION = 1_000_000
_AMOUNT = re.compile(r"(?<=\| )\d+(?=[%a-zA-Z]* \|$)", re.MULTILINE)


def run(folder: Path) -> Iterator[Result]:
    yield from _diffs(folder)
    yield from _repricings(folder)
    yield from _replays(folder)


def _diffs(folder: Path) -> Iterator[Result]:
    boxes = split_space(_ROWS)
    old = write_rule(folder / "old.rule", boxes)

    def seconds(new_boxes: Sequence[Box], changes: int) -> float:
        def is_right(output: str) -> bool:
            report = json.loads(output)
            return bool(report["total"]) and len(report["changes"]) == changes

        new = write_rule(folder / "new.rule", new_boxes)
        diff = rulec("diff", old, new, "--format", "json")
        return repeated(lambda: run_once(diff, status=1, expect=is_right), 3).seconds

    # A row's fee is its position, so to move a row is to change its price.
    swapped = [boxes[1], boxes[0], *boxes[2:]]
    work = "`rulec diff`, two versions of 1,500 rows × 7 columns, two prices changed"
    yield Result(work, seconds(swapped, 2), goal=3)
    yield Result("… every price changed", seconds([*boxes[1:], boxes[0]], _ROWS), goal=3)


def _repricings(folder: Path) -> Iterator[Result]:
    """The `shapes` area changes one amount. Here every amount of a table rises by one."""

    def is_right(output: str) -> bool:
        report = json.loads(output)
        ways = {shift["direction"] for edit in report["edits"] for shift in edit["outputs"]}
        return bool(report["total"] and report["changes"]) and "mixed" not in ways

    old, new = folder / "old.rule", folder / "new.rule"
    for name, size, goal in (("scorecard", 30, 3), ("first", 3_000, 6), ("country", 250, 6)):
        old.write_text(text := SHAPES[name](size, 1))
        new.write_text(_AMOUNT.sub(lambda amount: str(int(amount[0]) + 1), text))
        measured = run_once(rulec("diff", old, new, "--format", "json"), status=1, expect=is_right)
        yield Result(
            f"… {name} {size:,}, every amount changed", measured.seconds, goal=scaled(goal)
        )
    yield Result("… and its peak memory", measured.megabytes, "MB", 400)


def _replays(folder: Path) -> Iterator[Result]:
    boxes = split_space(40)
    rule = write_rule(folder / "forty.rule", boxes)

    def replayed(count: int, wrong_by: int = 0) -> Run:
        def is_right(output: str) -> bool:
            report = json.loads(output)
            return (report["compared"], report["matched"]) == (count, 0 if wrong_by else count)

        records = _write_records(folder / "records.jsonl", boxes, count, wrong_by)
        replay = rulec("replay", rule, "--fixtures", records, "--format", "json")
        return repeated(lambda: run_once(replay, status=wrong_by, expect=is_right), 3)

    large = replayed(_MILLION)
    work = "`rulec replay`, a million records on 40 rows × 7 columns (20 s is 50,000 a second)"
    yield Result(work, large.seconds, goal=20)
    yield Result("… peak memory", large.megabytes, "MB")
    growth = large.megabytes / replayed(_MILLION // 10).megabytes
    yield Result("… against a tenth of the records", growth, "×", goal=1.1)
    wrong = replayed(_MILLION, wrong_by=1)
    yield Result("… when every record is a mismatch", wrong.seconds, goal=20)
    yield Result("… and its peak memory", wrong.megabytes, "MB")


def _write_records(path: Path, boxes: Sequence[Box], count: int, wrong_by: int) -> Path:
    """Each is a random point of a random row, with a tag and a trace."""
    random = Random(1)
    with path.open("w") as file:
        for number in range(count):
            row = random.randrange(len(boxes))
            record = {
                "tag": f"order:{number}",
                "in": {f"column_{n}": random.choice(cell) for n, cell in enumerate(boxes[row])},
                "observed": {"fee": row + wrong_by},
                "trace": [{"table": "fees", "row": row + 1}],
            }
            file.write(json.dumps(record, separators=(",", ":")) + "\n")
    return path
