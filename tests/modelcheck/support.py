"""Plants faults in generated Rust, and has the real CBMC look for them."""

from pathlib import Path

from rulec.certificate.excerpt import excerpt_of
from rulec.check import check_file
from rulec.modelcheck.checking import PLAN_SUFFIX, model_check, read_plan
from tests.targets.harness import checked, generate, toolchain_or_skip

FEE = """\
rule fee
enum size = small | big
inputs
  size   : size
  weight : mass[g]  range >=1g <=1000000g
outputs
  fee : money[円]  round down(1円)
table base
| size  | weight | -> price : money[円] |
| small | -      | 300円                |
| big   | <500g  | 400円                |
| big   | >=500g | 500円                |
define fee : money[円] = price * 2
"""


def replaced(content, old, new):
    assert old.encode() in content, f"{old} is not in\n{content.decode()}"
    return content.replace(old.encode(), new.encode())


def model_checked(session, text, module=None, proof=None, other=None, **options):
    """`module` and `proof` are each a text of that file and what to put in its place.

    `other` starts with its file's name. `text` may be the path of a rule that reads others.
    """
    result = check_file(text) if isinstance(text, Path) else checked(text)
    alias = result.rule.origin.alias
    code = generate(result.rule, result.verdicts, "rust")
    for name, edit in ((f"{alias}.rs", module), (f"{alias}_proof.rs", proof)):
        if edit:
            code[name] = replaced(code[name], *edit)
    if other:
        code[other[0]] = replaced(code[other[0]], *other[1:])
    plan = read_plan(code[alias + PLAN_SUFFIX])
    with session.environment(toolchain_or_skip("cbmc")) as environment:
        return model_check(code, plan, excerpt_of(result.rule), environment, **options)


def statuses(report):
    return {harness.name: harness.status for harness in report.harnesses}


def refutation(report, name):
    assert (report.ok, report.status) == (False, "refuted"), report
    [harness] = (it for it in report.harnesses if it.name == name)
    assert harness.status == "refuted", report
    return harness
