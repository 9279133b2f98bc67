"""A seeded forger breaks a rule, patches its old certificate to match, and tampers with the tree.

The broken rule's claims are false, so no certificate for it may pass.
"""

import copy
import random
from dataclasses import dataclass

import pytest

from tests.recheck.support import bounds, certified, rows, step

LIMIT = 40
TREE_CHECKS = {"gap", "overlap", "tree", "scope", "empty", "absurd", "cases", "earlier"}


@dataclass
class Tariff:
    """Rows that tile x and y. The second column is y + 1, so proofs go through a definition."""

    boxes: list
    x_high: int = LIMIT
    factor: int = 3

    def text(self):
        lines = [
            "rule tariff",
            "inputs",
            f"  x : number range >=0 <={self.x_high}",
            f"  y : number range >=-1 <={LIMIT - 1}",
            "outputs",
            "  fee : number round down(1)",
            "define shifted : number = y + 1",
            f"define scaled : number = shifted * {self.factor}",
            "table fees",
            "| x | shifted | -> fee |",
        ]
        for box in self.boxes:
            cells = " | ".join(f">={low} <={high}" for low, high in box)
            lines.append(f"| {cells} | scaled |")
        return "\n".join(lines) + "\n"

    def patch(self, certificate):
        certificate["inputs"][0]["range"][1] = str(self.x_high)
        step(certificate, "scaled")["expression"][2][1][1] = str(self.factor)
        step(certificate, "scaled")["extent"][1] = str(LIMIT * self.factor)
        for row, box in zip(rows(certificate, "fees"), self.boxes, strict=True):
            row["cells"] = [bounds((">=", low), ("<=", high)) for low, high in box]
        reach = [{"call": {"x": x, "y": shifted - 1}} for (x, _), (shifted, _) in self.boxes]
        step(certificate, "fees")["reach"] = reach


def random_tariff(chance):
    boxes = [[[0, LIMIT], [0, LIMIT]]]
    while len(boxes) < 8:
        box, axis = chance.choice(boxes), chance.randrange(2)
        low, high = box[axis]
        if high - low >= 4:
            boxes.append(copy.deepcopy(box))
            box[axis][1] = chance.randint(low + 1, high - 2)
            boxes[-1][axis][0] = box[axis][1] + 1
    return Tariff(boxes)


def open_a_gap(tariff, chance):
    chance.choice(chance.choice(tariff.boxes))[1] -= 1
    return {"gap"}


def make_an_overlap(tariff, chance):
    chance.choice([side for box in tariff.boxes for side in box if side[1] < LIMIT])[1] += 1
    return {"overlap"}


def widen_a_range(tariff, chance):
    tariff.x_high += chance.randint(1, 3)
    return {"gap", "empty", "absurd"}


def overflow(tariff, chance):
    tariff.factor = 2**63 // LIMIT + chance.randint(1, 3)
    return {"int64"}


def tamper(tree, chance):
    """Puts another subtree in place of a leaf, or moves a split."""
    position = chance.randrange(len(tree))
    column, edge = chance.choice(["x", "y", "shifted"]), chance.randint(0, LIMIT)
    leaves = [
        ["covered", chance.randrange(8)],
        ["empty", column],
        ["absurd", [[chance.randrange(4), chance.randint(1, 3)]], []],
        ["cases", "@fees", []],
    ]
    if tree[position][0] == "split":
        tree[position] = ["split", column, [[0, edge]]]
    elif chance.random() < 0.5:
        tree[position] = chance.choice(leaves)
    else:
        node = chance.choice([["split", column, [[0, edge]]], ["cut", {column: 1}, edge]])
        tree[position : position + 1] = [node, tree[position], chance.choice(leaves)]


@pytest.mark.process
@pytest.mark.parametrize("damage", [open_a_gap, make_an_overlap, widen_a_range, overflow])
@pytest.mark.parametrize("seed", range(12))
def test_no_patch_saves_a_broken_rule(rechecker, seed, damage):
    chance = random.Random(seed)
    tariff = random_tariff(chance)
    certificate = certified(tariff.text())
    tariff.patch(certificate)
    assert rechecker.on(certificate, tariff.text()).is_plain_success, "patching is itself sound"

    checks = damage(tariff, chance)
    tariff.patch(certificate)
    assert rechecker.on(certificate, tariff.text()).check in checks
    for _ in range(10 if rechecker.name == "python" else 2):  # each run of Lean is a process
        forged = copy.deepcopy(certificate)
        tamper(step(forged, "fees")["tree"], chance)
        assert rechecker.on(forged, tariff.text()).check in checks | TREE_CHECKS
