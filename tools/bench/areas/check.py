"""`rulec check` on one wide table, and on rules that apply others."""

import pickle
from collections.abc import Iterator
from operator import methodcaller
from pathlib import Path

from tools.bench.measure import Result, Run, python, repeated, rulec, run_once, scaled
from tools.bench.nested import write_tree
from tools.bench.tables import narrow_boxes, overlapping_pairs, split_space, whole_space, write_rule


def run(folder: Path) -> Iterator[Result]:
    yield Result("`rulec check`, 40 rows", _proved(folder, 40).seconds, goal=0.4)
    medium = _proved(folder, 1_500)
    yield Result("`rulec check`, 1,500 rows × 7 columns", medium.seconds, goal=1)
    yield from _gap(folder)
    yield from _largest(folder)
    yield from _shadows(folder)
    yield from _nested(folder)


def _proved(folder: Path, rows: int, times: int = 5) -> Run:
    rule = write_rule(folder / f"split_{rows}.rule", split_space(rows))
    return repeated(lambda: run_once(rulec("check", rule)), times)


def _largest(folder: Path) -> Iterator[Result]:
    """A table with as many rows as one may have, sound and with each kind of fault."""
    tenth, boxes = _proved(folder, 10_000, times=3), split_space(99_999)
    sound = run_once(rulec("check", write_rule(folder / "large.rule", boxes)))
    yield Result("`rulec check`, 100,000 rows × 7 columns", sound.seconds, goal=scaled(12))
    yield Result("… against 10,000 rows", sound.seconds / tenth.seconds, "×", goal=12)
    peak = sound.megabytes
    for fault, code, rows, policy in (
        ("a gap", "E101", boxes[1:], "unique"),
        ("an overlap", "E105", [*boxes, boxes[0]], "unique"),
        ("a dead row", "E102", [*boxes, boxes[0]], "first"),
    ):
        check = rulec("check", write_rule(folder / "large.rule", rows, policy))
        faulty = run_once(check, status=1, expect=methodcaller("count", code))
        peak = max(peak, faulty.megabytes)
        yield Result(f"… with {fault}", faulty.seconds, goal=scaled(12))
    yield Result("… the highest peak of memory", peak, "MB", goal=500)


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


def _nested(folder: Path) -> Iterator[Result]:
    check = rulec("check", write_tree(folder, 51))
    proved = repeated(lambda: run_once(check, expect=lambda text: "warning" not in text), 3)
    yield Result(
        "a rule that applies 50 others through five levels", proved.seconds, goal=scaled(3)
    )
