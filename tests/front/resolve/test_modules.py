"""The loader of applied files, and the identity of enums across them."""

from rulec.check import check, check_file
from rulec.front.resolve import load
from rulec.front.syntax.pins import pin_of
from rulec.report.wording import word


def applying(*paths, name="r"):
    applies = "".join(f'apply a{n} = "{path}"\n\n' for n, path in enumerate(paths))
    return f"rule {name}\noutputs\n  ok : bool\n{applies}".encode()


def test_a_file_is_read_once_however_often_it_is_applied():
    files = {"lib/a.rule": applying("c.rule", name="a"), "lib/c.rule": applying(name="c")}
    reads = []
    root = applying("lib/a.rule", "lib/c.rule", "./lib/c.rule")
    module = load(root, lambda path: reads.append(path) or files[path])
    first, second, third = module.named.values()
    assert reads == ["lib/a.rule", "lib/c.rule"]
    assert first.named["c.rule"] is second is third
    assert not any(each.cycle for each in (module, first, second))


def test_a_cycle_is_found_though_its_paths_never_repeat(tmp_path):
    (tmp_path / "d").mkdir()
    (tmp_path / "d/a.rule").write_bytes(applying("../d/b.rule", name="a"))
    (tmp_path / "d/b.rule").write_bytes(applying("../d/a.rule", name="b"))
    (unusable,) = (f for f in check_file(tmp_path / "d/a.rule").findings if f.code == "E044")
    assert "`a` → `b` → `a`" in word(unusable.notes[-1], "en")


def test_a_file_that_leads_to_a_cycle_is_not_in_it():
    module = load(applying("a.rule"), {"a.rule": applying("a.rule", name="a")}.__getitem__)
    assert (len(module.cycle), len(module.named["a.rule"].cycle)) == (0, 1)


def test_an_endless_chain_of_files_ends_in_a_finding():
    checked = check(applying("x"), lambda path: applying(f"{path}x"))
    assert "E044" in {finding.code for finding in checked.findings}


def test_an_applied_row_is_at_the_apply_and_in_its_own_file():
    callee = b"rule c\noutputs\n  ok : bool\ntable t\n| -> ok |\n| true |\n"
    caller = f'rule r\noutputs\n  ok : bool\napply a = "lib/c.rule" {pin_of(callee)}\n'
    spans = check(caller.encode(), lambda _: callee).spans
    here, there = spans.tables["a:t"].rows[1], spans.applied["a"].tables["t"].rows[1]
    assert [(here.file, here.line), (there.file, there.line)] == [("", 4), ("lib/c.rule", 6)]


def enums_after_applying(ours, theirs, enum, value):
    body = f"inputs\n  to : {enum}\noutputs\n  far : bool\n"
    table = f"table t\npolicy first\n| to | -> far |\n| {value} | true |\n| - | false |\n"
    callee = f"rule theirs\n{theirs}\n{body}{table}".encode()
    caller = f'rule ours\n{ours}\n{body}apply a = "c.rule" {pin_of(callee)}\n  to = to\n'
    checked = check(caller.encode(), lambda _: callee)
    assert checked.ok
    return [each.name for each in checked.rule.enums]


def test_a_standard_enum_is_one_type_in_every_file_that_imports_it():
    line = "import std/jp/prefectures"
    assert enums_after_applying(line, line, "jp_prefecture", "Okinawa") == ["jp_prefecture"]


def test_enums_that_are_spelled_alike_in_two_files_are_two_types():
    line = "enum zone = near | remote"
    assert enums_after_applying(line, line, "zone", "remote") == ["zone", "a:zone"]


def test_a_copy_of_a_standard_enum_is_another_type():
    line = "import std/jp/prefectures"
    values = load(f"rule r\n{line}".encode()).names.imported_enum.members.values()
    copy = f"enum jp_prefecture = {' | '.join(dict.fromkeys(value.name for value in values))}"
    enums = enums_after_applying(copy, line, "jp_prefecture", "Okinawa")
    assert enums == ["jp_prefecture", "a:jp_prefecture"]
