"""Every command, on each of the shapes that businesses write."""

import json
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from tools.bench.measure import ROOT, Result, Run, python, rulec, run_once, scaled
from tools.bench.shapes import SHAPES

_SEED = 1
_MOST_GROWTH = 12
_FORMULAS = {"scorecard": 30, "factors": 8, "tax": 30, "defines": 100, "parcel": 3}
_POLICIES = {"graduated": 30, "surcharges": 200}
_TABLES = {"postcode": 10_000, "country": 250, "chained": 3_700, "first": 3_000, "machine": 100}
# The most seconds for `check`, seconds for any other command, and megabytes.
_GOALS = ((_FORMULAS, 1, 3, 200), (_TABLES, 2, 6, 400))
# The corpus's rules that are mostly formulas, each with a figure to change.
_EDITS = {
    "billing/plan_change": ("old_price * left, 1USDc", "old_price * left, 5USDc"),
    "billing/vat_invoice": ("half_up(exact, 1EURc)", "half_up(exact, 5EURc)"),
    "employment/shift_pay": ("0h) * 50%", "0h) * 51%"),
    "finance/home_cover": ("claims * 12%", "claims * 13%"),
    "finance/savings_rate": ("base_rate * 85%", "base_rate * 84%"),
    "health/cdc_bmi": ("* 703in2/lb", "* 702in2/lb"),
    "pricing/glass_cutting": ("pane * 10kg/m2", "pane * 9kg/m2"),
    "pricing/lago_graduated_fee": ("past_second) * 1%", "past_second) * 2%"),
    "pricing/taxi_meter": ("7SEK * ticks", "8SEK * ticks"),
    "shipping/storage_booking": ("stay / 24h", "stay / 25h"),
    "tax/france_income_tax": ("30%", "31%"),
    "tax/jp_income_tax": ("所得税額 * 2.1%", "所得税額 * 2.2%"),
    "tax/uk_income_tax": ("max(income - 100_000GBP", "max(income - 101_000GBP"),
    "utilities/jp_water_midori": ("* 108%", "* 110%"),
}


def run(folder: Path) -> Iterator[Result]:
    for sizes, check_goal, other_goal, memory_goal in _GOALS:
        for name, size in sizes.items():
            commands = _commands(folder, name, size)
            runs = {command: once() for command, once in commands.items()}
            for command, measured in runs.items():
                goal = scaled(check_goal if command == "check" else other_goal)
                yield Result(f"{name} {size:,}: `{command}`", measured.seconds, goal=goal)
            peak = max(measured.megabytes for measured in runs.values())
            yield Result("… the highest peak of memory", peak, "MB", memory_goal)
            # Start-up would flatter a small size, so a quick shape is compared with a larger one.
            if name in ("scorecard", "tax", "defines"):
                small, large = commands, _commands(folder, name, 10 * size)
            elif size >= 100:
                small, large = _commands(folder, name, size // 10), commands
            else:
                continue
            growth, worst = max((_growth(small[each], large[each]), each) for each in runs)
            yield Result(
                f"… ten times the size, at worst (`{worst}`)", growth, "×", goal=_MOST_GROWTH
            )
    for name, size in _POLICIES.items():
        commands = _commands(folder, name, size)
        for command, goal in ("check", 2), ("coverage", 3), ("diff", 3):
            seconds = commands[command]().seconds
            yield Result(f"{name} {size}: `{command}`", seconds, goal=scaled(goal))
    yield from _corpus(shutil.copytree(ROOT / "rules", folder / "corpus"))
    yield _whole_pipeline(folder / "project")


def _growth(small: Callable[[], Run], large: Callable[[], Run]) -> float:
    """One pair of runs can be off by half, so a ratio that is not plainly low gets two more."""
    ratios = (large().seconds / small().seconds for _ in range(3))
    first = next(ratios)
    return first if first < _MOST_GROWTH / 2 else median([first, *ratios])


def _commands(parent: Path, name: str, size: int) -> dict[str, Callable[[], Run]]:
    (folder := parent / f"{name}_{size}").mkdir()
    rule, edited, certificate = (folder / each for each in ("old.rule", "new.rule", "proof.json"))
    rule.write_text(SHAPES[name](size, _SEED))
    edited.write_text(SHAPES[name](size, _SEED, edited=True))
    certificate.write_text(run_once(rulec("certificate", rule)).output, encoding="utf-8")
    return {
        "check": lambda: run_once(rulec("check", rule)),
        "coverage": lambda: run_once(rulec("coverage", rule)),
        "gen": lambda: run_once(rulec("gen", rule, "--out", mkdtemp(dir=folder))),
        "diff": lambda: _diff(rule, edited),
        "doc": lambda: run_once(rulec("doc", rule, "--format", "html")),
        "recheck.py": lambda: run_once(
            python(ROOT / "tools/recheck.py", "--strict", "--rule", rule, certificate)
        ),
    }


def _diff(old: Path, new: Path) -> Run:
    command = rulec("diff", old, new, "--format", "json")
    return run_once(command, status=1, expect=lambda text: bool(json.loads(text)["changes"]))


def _corpus(folder: Path) -> Iterator[Result]:
    seconds: dict[str, dict[str, float]] = {"coverage": {}, "diff": {}}
    for name, (old, new) in _EDITS.items():
        rule = folder / f"{name}.rule"
        edited = rule.with_stem("edited")
        # The examples would no longer hold.
        text = re.sub(r"^examples.*\n(\|.*\n)+", "", rule.read_text("utf-8"), flags=re.MULTILINE)
        edited.write_text(text.replace(old, new), "utf-8")
        seconds["coverage"][name] = run_once(rulec("coverage", rule)).seconds
        seconds["diff"][name] = _diff(rule, edited).seconds
    for command, each in seconds.items():
        work = f"{len(each)} corpus rules with formulas: `{command}`, the median"
        yield Result(work, median(each.values()))
        slowest = max(each, key=each.__getitem__)
        yield Result(f"… the slowest ({slowest})", each[slowest], goal=scaled(3))


def _whole_pipeline(project: Path) -> Result:
    (project / "rules").mkdir(parents=True)
    (project / "rules/postcode.rule").write_text(SHAPES["postcode"](10_000, _SEED))
    (project / "dodo.py").write_text("import rulec.pipeline\n\nrulec.pipeline.install()\n")
    built = run_once(python("-m", "doit", "targets=python"), folder=project)
    return Result("postcode 10,000: `doit targets=python`", built.seconds, goal=scaled(30))
