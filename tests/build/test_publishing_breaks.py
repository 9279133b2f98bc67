"""Publishing refuses a change that breaks callers, until the rule's version changes."""

import json
import shutil
from pathlib import Path

import pytest

from rulec.build.publishing import declarations, layout
from rulec.build.settings import MANIFEST, PUBLISHABLE, Destination
from rulec.check import check_file
from rulec.targets import Declined
from tests.build.test_publishing import publish_to, published, refused, tree
from tests.targets.harness import generate
from tests.versions.test_interface import CART, RULE, swapped

__all__ = ["published"]

FEE = "rules/fee.rule"
KILOGRAMS = "mass[g]  range >=1g", "mass[kg]  range >=1kg"


def as_format_1(project):
    rules = json.loads((project.root / MANIFEST).read_text())["rules"]
    kept = {path: {"alias": it["alias"], "files": it["files"]} for path, it in rules.items()}
    project.write(MANIFEST, json.dumps({"format": 1, "rules": kept}))


@pytest.mark.process
def test_a_new_unit_needs_a_new_version_and_a_new_price_does_not(published):
    listed = tree(published)[MANIFEST]
    published.edit(FEE, "700", "750")
    published.edit(FEE, "<=5000g", "<=9000g")
    published.run("publish")
    assert tree(published)[MANIFEST] == listed
    published.edit(FEE, *KILOGRAMS)
    remedy = "callers must send or read `weight` as `mass[kg]`"
    for task in "publish", "publish-check":
        assert remedy in refused(published, task)
    published.edit(FEE, " v1", "")
    assert "has no version" in refused(published, "publish")
    published.edit(FEE, "parcel_fee", "parcel_fee v2")
    assert remedy in published.run("publish", "publish-check")["output"]
    published.edit(FEE, *reversed(KILOGRAMS))
    assert "is still v2" in refused(published, "publish")


@pytest.mark.process
def test_a_rule_is_known_again_in_another_file_or_under_another_alias(published):
    published.edit(FEE, "parcel_fee", "parcel_fee(postage)")
    assert "write `postage` for `parcel_fee`" in refused(published, "publish")
    moved = "rules/moved.rule"
    (published.root / FEE).rename(published.root / moved)
    assert "write `postage` for `parcel_fee`" in refused(published, "publish")
    published.edit(moved, "(postage)", "")
    published.edit(moved, *KILOGRAMS)
    assert "`mass[kg]`" in refused(published, "publish")
    published.edit(moved, *reversed(KILOGRAMS))
    published.write(FEE, (published.root / moved).read_text().replace("parcel_fee", "other"))
    published.run("publish")
    assert "app/other.py" in tree(published)


@pytest.mark.process
def test_a_change_in_a_contract_counts(fresh):
    proto = 'syntax = "proto3"; message Cart { bool is_gift = 1; }'
    fresh.write("rules/cart.proto", proto)
    fresh.write(
        "rules/gift.rule",
        'rule gift v1\nshape cart = proto "cart.proto" Cart\n'
        "inputs\n  on : bool from cart.is_gift\noutputs\n  ok : bool\nresult ok = on\n",
    )
    publish_to(fresh, python="app")
    fresh.run("publish", "rules=rules/gift.rule")
    fresh.edit("rules/cart.proto", "= 1", '= 1 [json_name = "gift"]')
    assert "`on` is read differently" in refused(fresh, "publish", "rules=rules/gift.rule")


@pytest.mark.process
def test_a_manifest_of_format_1_still_publishes_and_its_rules_are_protected(published):
    current = tree(published)[MANIFEST]
    as_format_1(published)
    published.run("publish-check")
    published.edit(FEE, *KILOGRAMS)
    assert "declared `weight: mass[g]`" in refused(published, "publish")
    (published.root / MANIFEST).rename(published.root / "lost")
    assert "is still v1" in refused(published, "publish")
    (published.root / "lost").rename(published.root / MANIFEST)
    published.edit(FEE, *reversed(KILOGRAMS))
    published.edit(FEE, "parcel_fee", "postage")
    assert "the alias `parcel_fee` is now `postage`" in refused(published, "publish")
    published.edit(FEE, "postage", "parcel_fee")
    published.edit(FEE, "700", "750")
    published.run("publish")
    assert tree(published)[MANIFEST] == current


FLAT = """\
rule fuel v1
enum plan = basic | plus
inputs
  tier : plan
  index : rate[step 1%] range >=0% <=40%
  net : money[EURc] range >=0EUR <=9EUR
outputs
  fee : rate[step 1%] round up(1%)
table bases
| tier       | net      | -> base : rate |
| basic      | -        | 2% |
| not: basic | <1EURc   | 3% |
| not: basic | >=1EURc  | 4% |
result fee = base + index
"""
LONG = "".join(f"| not: basic | {cents}EURc | 3% |\n" for cents in range(1, 99))
ROUTES = set(PUBLISHABLE)
LISTING = ROUTES - {"numpy", "sql", "sql-function"}
MESSAGES = {"python", "typescript", "javascript", "ruby", "php"}


def routes_that_show(text, old, new, folder):
    """Those whose files alone give the change away."""
    assert old in text
    (folder / "cart.json").write_text(json.dumps(CART))
    found, results = set(), []
    for each in text, text.replace(old, new):
        Path(folder, "a.rule").write_text(each)
        results.append(check_file(folder / "a.rule"))
        assert results[-1].ok, results[-1].findings
    for route, target in PUBLISHABLE.items():
        codes = [generate(it.rule, it.verdicts, target) for it in results]
        if not isinstance(codes[0], Declined):
            place, alias = Destination(route, ""), results[0].rule.origin.alias
            before, after = (layout.files_for(place, alias, code) for code in codes)
            assert "1" in map(declarations.version_in, before.values())
            if any(declarations.changed_lines(p, before[p], after[p]) for p in before):
                found.add(route)
    return found


@pytest.mark.parametrize(
    ("text", "old", "new", "routes"),
    [
        (FLAT, "index : rate[step 1%]", "index : rate[step 0.5%]", ROUTES - {"numpy"}),
        (FLAT, "fee : rate[step 1%]", "fee : rate[step 0.5%]", ROUTES - {"numpy"}),
        (FLAT, "money[EURc]", "money[EURc, incl_tax]", ROUTES - {"numpy"}),
        (FLAT, "basic | plus", "basic(one) | plus", LISTING),
        (FLAT, "<=9EUR", "<=90EUR", set()),
        (FLAT, "basic | plus", "basic | plus | gold", set()),
        (FLAT, "| not: basic | >=1EURc ", LONG + "| not: basic | >=99EURc ", set()),
        (RULE, *swapped("  tier :"), LISTING),
        (RULE, *swapped("  width :"), LISTING),
        (RULE, "depth : length[cm]", "depth : length[mm]", LISTING),
        (RULE, "cart.net", "cart.gross", MESSAGES),
        (RULE, "3EUR", "4EUR", set()),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_each_targets_code_shows_its_interface(tmp_path, text, old, new, routes):
    assert routes_that_show(text, old, new, tmp_path) == routes


@pytest.mark.parametrize("name", ["fuel", "quote"])
def test_code_that_was_published_with_format_1_takes_a_new_price(tmp_path, name):
    """The archive has two rules, and what the release that wrote format 1 published for them."""
    shutil.unpack_archive(Path(__file__).with_name("published_with_format_1.zip"), tmp_path)
    source = tmp_path / f"{name}.rule"
    source.write_text(source.read_text().replace("| 2% |", "| 5% |").replace("3EUR", "4EUR"))
    result, published = check_file(source), sorted((tmp_path / name).iterdir())
    assert len(published) >= len(LISTING)
    for folder in published:
        code = generate(result.rule, result.verdicts, PUBLISHABLE[folder.name])
        for path, new in layout.files_for(Destination(folder.name, ""), name, code).items():
            old = (folder / path).read_bytes()
            assert declarations.changed_lines(path, old, new) is None
