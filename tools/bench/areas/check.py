"""`rulec check` on one wide table."""

import pickle
from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import Result, Run, python, repeated, rulec, run_once
from tools.bench.tables import narrow_boxes, overlapping_pairs, split_space, whole_space, write_rule


def run(folder: Path) -> Iterator[Result]:
    yield Result("`rulec check`, 40 rows", _proved(folder, 40).seconds, goal=0.4)
    medium = _proved(folder, 1_500)
    yield Result("`rulec check`, 1,500 rows × 7 columns", medium.seconds, goal=1)
    yield from _gap(folder)
    large = _proved(folder, 15_000, times=3)
    yield Result("`rulec check`, 15,000 rows × 7 columns", large.seconds)
    yield Result("… against 1,500 rows", large.seconds / medium.seconds, "×", goal=12)
    yield Result("… peak memory", large.megabytes, "MB", goal=500)
    yield from _shadows(folder)


def _proved(folder: Path, rows: int, times: int = 5) -> Run:
    rule = write_rule(folder / f"split_{rows}.rule", split_space(rows))
    return repeated(lambda: run_once(rulec("check", rule)), times)


def _gap(folder: Path) -> Iterator[Result]:
    boxes = split_space(1_500)[1:]
    check = rulec("check", write_rule(folder / "gap.rule", boxes))
    ours = repeated(lambda: run_once(check, status=1, expect=lambda output: "E101" in output))
    yield Result("… with a row deleted", ours.seconds, goal=1)
    pickled = folder / "gap.pickle"
    pickled.write_bytes(pickle.dumps(boxes))
    query = python("-m", "tools.bench.gap_query", pickled)
    theirs = repeated(lambda: run_once(query, expect=lambda point: point.startswith("[")), 3)
    yield Result("… one CP-SAT query for that gap, given parsed rows", theirs.seconds)
    yield Result("… `rulec check` against that query", ours.seconds / theirs.seconds, "×")


def _shadows(folder: Path) -> Iterator[Result]:
    boxes = narrow_boxes(1_500, columns=5, width=7_700)
    pairs = overlapping_pairs(boxes)
    check = rulec("check", write_rule(folder / "shadows.rule", [*boxes, whole_space(5)], "first"))
    run_once([*check, "--format", "json"], expect=lambda output: output.count('"W105"') == pairs)
    capped = repeated(lambda: run_once(check, expect=lambda text: 0 < text.count("W105") < 100), 3)
    work = f"`policy first`, 1,500 rows × 5 columns and a catch-all, {pairs:,} overlapping pairs"
    yield Result(work, capped.seconds, goal=5)
