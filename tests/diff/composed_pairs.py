"""Random pairs of rules with several lists, passes, guards and ordered enums."""

import re
from random import Random

from rulec.check import check
from rulec.diff.json_form import diff_object
from rulec.diff.product import SIDES, opposite
from rulec.diff.wording import describe
from rulec.evaluate import Evaluator
from rulec.report.writers.text import write_text
from rulec.versions.version import Version
from tests.prove.random_trends import every_call

_NUMBER = r"(?<![\w.])\d(?![\d)])"
_EDITS = [
    *[(_NUMBER, lambda found, random: str(int(found) + random.choice([1, 1, 2, -1])))] * 4,
    (r"\bm(in|ax)\b", lambda found, _: "min" if found == "max" else "max"),
    (r" [<>] (?=\w+( |$))", lambda found, _: found.rstrip() + "= "),
    (r" range >=-?\d+ <=\d+$", lambda *_: ""),
    (r" where \w+", lambda *_: ""),
    (r"low < mid < high", lambda _, it: it.choice(["mid < low < high", "low < high < mid"])),
    (r"take_\w+|stop with", lambda _, random: random.choice(["take_first", "stop with"])),
    (r"round \w+", lambda *_: "round up"),
    (r"\w+ \+ \w+$", lambda found, _: " + ".join(found.split(" + ")[::-1])),
    (r"\w+ \* 2$", lambda found, _: f"{found[:-4]} + {found[:-4]}"),
]  # fmt: skip


def _text(random):
    pick, lines, outputs = random.choice, [], []
    once, each = ["x"], {"items": ["size"], "extras": ["cost"]}

    def term(names):
        a, b, n = names[-1], pick(names + once), random.randint(1, 3)
        tests = [f"{a} > {n}", "grade > low", "grade >= mid", f"{b} < {a}"]
        return pick([
            f"{a} + {b}", f"{a} - {b}", f"{a} * 2", f"{a} * {b}", f"min({a}, {n}) + {b}",
            f"max({a} - {n}, {b})", f"if {pick(tests)} then {a} else {n}",
        ])  # fmt: skip

    for at in range(random.randint(2, 5)):
        name, over = f"v{at}", pick(["items", "items", "extras"])
        guard = f" range >={pick([-9, 0, 1])} <={pick([3, 5, 99])}" * (random.random() < 0.25)
        if (kind := random.random()) < 0.2:
            lines.append(f"define {name} : number = {term(once)}{guard}")
            once.append(name)
            continue
        column, test = f"c{at}", f"t{at}"
        if kind < 0.35:
            total, weight = pick(["x", "x + 1"]), f"{each[over][0]} + {pick('01')}"
            lines.append(f"define {column} : number = spread({total}, {weight})")
        else:
            lines.append(f"define {column} : number = {term(each[over])}{guard}")
        each[over].append(column)
        lines.append(f"define {test} : bool = {pick(each[over])} > {pick([*once, '1'])}")
        where = pick(["", f" where {test}"])
        fold = [
            f"define k{at} : kinds = if {test} then this else that",
            f"fold k{at} over {over} -> {name} : number",
            f"  this -> {pick(['take_first', 'take_unique', 'stop with'])} {column}",
            f"  that -> {pick(['next', 'stop', f'keep_max {column} by {each[over][0]}'])}",
            f"  empty -> {pick([*once, '0'])}",
            f"  exhausted -> {pick(['held', 'held + 1'])}",
        ]
        lines += pick([
            [f"sum {name} over {over} of {column}{where} range >=-99 <={pick([6, 999])}"],
            [f"{pick(['min', 'max'])} {name} over {over} of {column}{where} empty {pick(once)}"],
            [f"count {name} over {over} where {test} range >=0 <=2"],
            fold,
        ])  # fmt: skip
        once.append(name)
        outputs += [f"  {column} : number[] round down(2)"] * (random.random() < 0.3)
    return "\n".join([
        "rule sample v1", "enum grades = low < mid < high", "enum kinds = this | that", "inputs",
        "  x : number range >=0 <=2", "  grade : grades",
        "elements items", "  size : number range >=0 <=2",
        "elements extras", "  cost : number range >=0 <=1",
        "outputs", "  fee : number round down(2)", *outputs,
        "count n over items range >=0 <=2", "count m over extras range >=0 <=2", "# edited below",
        *lines, f"result fee = {term(once)}", "",
    ])  # fmt: skip


def _edited(text, random):
    """Never the ranges of the inputs, so that both versions can be given the same calls."""
    start = text.index("# edited below")
    while True:
        pattern, change = random.choice(_EDITS)
        found = re.finditer(pattern, text, re.MULTILINE)
        if places := [it for it in found if it.start() > start or re.match("low|round", it[0])]:
            at = random.choice(places)
            return text[: at.start()] + change(at[0], random) + text[at.end() :]


def composed_pairs(seed):
    """Those in which both versions pass `check`. The first is of a rule and itself."""
    random = Random(seed)
    texts = [text := _text(random), *(_edited(text, random) for _ in range(4))]
    if not (old := check(text.encode(), None)).ok:
        return
    for edited in dict.fromkeys(texts):
        if (new := check(edited.encode(), None)).ok:
            yield (text, edited), [Version(it.rule, it.verdicts) for it in (old, new)]


def assert_true(found):
    """Holds a Diff to what the evaluator gives on every call. Returns labels for what it saw."""
    evaluators = {side: Evaluator(*found.version(side)[:2]) for side in SIDES}
    changed, only = False, set()
    for call in every_call(found.new.rule):
        run = {side: each.attempt(call) for side, each in evaluators.items()}
        refusals = {side: it.failures[0].kind for side, it in run.items() if it.failures}
        if list(refusals.values()) == ["input"]:
            only.add(opposite(*refusals))
        elif list(refusals.values()) == ["contradiction"]:
            changed = True
        elif not refusals:
            changed |= run["old"].outputs != run["new"].outputs
    listed = {change.accepted_by for change in found.domain} - {None}
    assert listed <= only and (changed or not found.changes), "a false change"
    assert not found.total or changed == bool(found.changes), "a lost change"
    assert not found.total or found.changes or only == listed, "a lost refusal"
    assert not (changed and all(effect.is_idle for effect in found.effects)), "no edit is blamed"
    said = write_text([describe(found)], "en") + repr(diff_object(found))
    assert not re.search(r"@|[a-z]\d?\.[a-z\d]", said), said
    labels = {"same": found.same, "changes": found.changes, "refusals": listed}
    labels |= {
        "unknown": found.unknown,
        "missed": (changed and not found.changes) or only != listed,
    }
    return {label for label, is_seen in labels.items() if is_seen}
