"""Holds `rulec import dmn` to the expected results of DMN TCK cases.

    python tools/dmn_cases.py FOLDER

Every `*-test-*.xml` below FOLDER names a model. Each decision that it tests is imported with
`--no-answer`, must pass `rulec check`, and must give the expected results in the evaluator. The
output also says which decisions `check` finds a gap in without that option. The status is 1 if a
result differs, if a model is refused, or if there is no result to compare.
"""

import sys
from collections.abc import Iterator, Mapping
from datetime import date
from fractions import Fraction
from pathlib import Path
from xml.etree.ElementTree import Element

import click
from defusedxml import ElementTree

from rulec.check import Checked, check, files_beside
from rulec.documents.errors import Refused
from rulec.evaluate import Evaluator, Refusal
from rulec.evaluate.wire import outputs_object, read_call
from rulec.exchange.dmn.drafting import import_dmn
from rulec.exchange.dmn.feel import Constant
from rulec.exchange.dmn.reading import read_decisions
from rulec.exchange.dmn.values import Value, values_of
from rulec.exchange.draft import rule_text

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_NUMBERS = ("decimal", "double", "integer", "int", "long")


def _constants(node: Element, path: str) -> Iterator[tuple[str, Constant]]:
    """A structure gives one for each field, named as in `Approval.Rate`."""
    for component in node.iterfind("{*}component"):
        yield from _constants(component, f"{path}.{component.attrib['name']}")
    if node.find("{*}list") is not None:
        raise Refused(f"`{path}` is a list")
    if (value := node.find("{*}value")) is not None:
        yield path, _constant(value)


def _constant(value: Element) -> Constant:
    kind, text = value.get(f"{_XSI}type", "").rpartition(":")[2], value.text or ""
    if value.get(f"{_XSI}nil") == "true":
        return None
    if kind in _NUMBERS:
        return Fraction(text)
    if kind == "boolean":
        return text.strip() in ("true", "1")
    return date.fromisoformat(text.strip()) if kind == "date" else text


def wire_form(value: Value, constant: Constant) -> object:
    """As a call or an answer has it in JSON. A number between two steps stays a fraction."""
    if isinstance(constant, Fraction):
        steps = constant * value.counted.scale
        return steps.numerator if steps.denominator == 1 else steps
    if isinstance(constant, str) and value.variable.values:
        has_other = len(value.variable.values) > len(value.words)
        return value.words.get(constant, value.variable.values[-1] if has_other else "")
    return constant.isoformat() if isinstance(constant, date) else constant


class _Decision:
    def __init__(self, model: Path, name: str) -> None:
        def checked(text: bytes) -> Checked:
            return check(text, files_beside(model))

        plain, whole = (import_dmn(model.read_bytes(), "case", name, on) for on in (False, True))
        self.has_gap = any(f.code == "E101" for f in checked(rule_text(plain)).findings)
        proved = checked(rule_text(whole))
        if not (proved.ok and proved.rule):
            codes = sorted({finding.code for finding in proved.findings if finding.is_error})
            raise Refused(f"the draft fails `rulec check` with {', '.join(codes)}")
        self._values = values_of(read_decisions(model.read_bytes(), name))
        self._evaluator = Evaluator(proved.rule, proved.verdicts)

    def fault(self, inputs: Mapping[str, Constant], expected: Mapping[str, Constant]) -> str:
        rule = self._evaluator.rule
        call = self._on_the_wire(
            {name: inputs.get(name) for name, value in self._values.items() if value.is_input}
        )
        answer = outputs_object(rule, self._evaluator.run(read_call(rule, call)).outputs)
        if list(expected.values()) == [None]:  # a whole structure may be null
            wanted: Mapping[str, object] = dict.fromkeys(answer)
        else:
            wanted = self._on_the_wire(expected)
        return "" if answer == wanted else f"expected {wanted}, got {answer}"

    def _on_the_wire(self, constants: Mapping[str, Constant]) -> dict[str, object]:
        if unknown := constants.keys() - self._values.keys():
            raise Refused(f"the draft has no `{min(unknown)}`")
        values = ((self._values[name], constant) for name, constant in constants.items())
        return {value.variable.name.text: wire_form(value, constant) for value, constant in values}


def _run(cases: Path) -> tuple[int, int]:
    """How many results are as expected, and how many there are."""
    root = ElementTree.parse(cases, forbid_dtd=True).getroot()
    assert root is not None
    model = cases.with_name(root.findtext("{*}modelName", "").strip())
    decisions: dict[str, _Decision] = {}
    faults = []
    for case in root.iterfind("{*}testCase"):
        for result in case.iterfind("{*}resultNode"):
            name = result.attrib["name"]
            try:
                if name not in decisions:
                    decisions[name] = _Decision(model, name)
                given = (_constants(n, n.attrib["name"]) for n in case.iterfind("{*}inputNode"))
                expected = (_constants(node, name) for node in result.iterfind("{*}expected"))
                inputs, wanted = ({k: v for n in each for k, v in n} for each in (given, expected))
                faults.append(decisions[name].fault(inputs, wanted))
            except (Refused, Refusal, OSError) as refusal:
                faults.append(f"refused: {refusal}")
            if faults[-1]:
                click.echo(f"{cases.name}, case {case.get('id')}, {name}: {faults[-1]}")
    gaps = "".join(f"; `{name}` has a gap" for name, each in decisions.items() if each.has_gap)
    click.echo(f"{model.name}: {faults.count('')} of {len(faults)}{gaps}")
    return faults.count(""), len(faults)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    counts = [_run(cases) for cases in sorted(folder.rglob("*-test-*.xml"))]
    right, total = sum(each[0] for each in counts), sum(each[1] for each in counts)
    click.echo(f"{right} of {total} results are as expected")
    sys.exit(not 0 < right == total)


if __name__ == "__main__":
    main()
