"""Holds `rulec import dmn` to the expected results of DMN TCK cases.

    python tools/dmn_cases.py FOLDER

Every `*-test-*.xml` below FOLDER names a model. Each decision that it tests is imported with
`--no-answer`, must pass `rulec check`, and must give the expected results in the evaluator. The
output also says which decisions `check` finds a gap in without that option. The status is 1 if a
result differs, if a model is refused, or if there is no result to compare.
"""

import sys
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias
from xml.etree.ElementTree import Element

import click
from defusedxml import ElementTree

from rulec.check import Checked, check, files_beside
from rulec.core.types import MINUTES_IN_A_DAY
from rulec.documents.errors import Refused
from rulec.evaluate import Evaluator, Refusal
from rulec.evaluate.wire import outputs_object, read_call
from rulec.exchange.dmn.declaring import Options
from rulec.exchange.dmn.drafting import Imported, import_dmn
from rulec.exchange.dmn.expressions import Constant
from rulec.exchange.dmn.outline import output_step
from rulec.exchange.dmn.temporal import read_temporal
from rulec.exchange.dmn.values import Value

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_NUMBERS = ("decimal", "double", "integer", "int", "long")
_TEMPORAL = ("date", "dateTime", "time", "duration")

Datum: TypeAlias = "Constant | list[Datum]"


def _constants(node: Element, path: str) -> Iterator[tuple[str, Datum]]:
    """A structure gives one for each field, named as in `Approval.Rate`, and so does a list of
    structures.
    """
    for component in node.iterfind("{*}component"):
        yield from _constants(component, f"{path}.{component.attrib['name']}")
    if (listed := node.find("{*}list")) is not None:
        items = [dict(_constants(item, path)) for item in listed.iterfind("{*}item")]
        for name in items[0] if items else [path]:
            yield name, [item[name] for item in items]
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
    return read_temporal(text.strip()).value if kind in _TEMPORAL else text


def _wire_form(value: Value, datum: Datum, step: Fraction | None) -> object:
    """As a call or an answer has it in JSON. A number between two steps stays a fraction."""
    if isinstance(datum, list):
        return [_wire_form(value, each, step) for each in datum]
    if isinstance(datum, Fraction) and step:
        steps = datum / step
        return steps.numerator if steps.denominator == 1 else steps
    if isinstance(datum, Fraction):
        return value.sort.literal(datum)
    enum = value.sort.enum
    return enum.words.get(datum, datum) if enum and isinstance(datum, str) else datum


def _on_the_wire(values: Mapping[str, Value], data: Mapping[str, Datum]) -> dict[str, object]:
    wire = {}
    for name, value in values.items():
        datum = data.get(name)
        if value.clock:
            minutes = datum % 1 * MINUTES_IN_A_DAY if isinstance(datum, Fraction) else None
            wire[value.clock.name.text] = _wire_form(value.clock, minutes, None)
            datum = datum - datum % 1 if isinstance(datum, Fraction) else None
        wire[value.name.text] = _wire_form(value, datum, value.step or output_step(value))
    return wire


class Drafted:
    """A draft that has been proved, with its values under the model's names."""

    def __init__(self, imported: Imported) -> None:
        proved = _checked(imported)
        if not (proved.ok and proved.rule):
            codes = sorted({finding.code for finding in proved.findings if finding.is_error})
            raise Refused(f"the draft fails `rulec check` with {', '.join(codes)}")
        self._evaluator = Evaluator(proved.rule, proved.verdicts)
        values, outline = imported.values.items(), imported.outline
        self.inputs = {str(key): value for key, value in values if not key.decision}
        self.outputs = {str(key): value for key, value in values if value in outline.outputs}

    def fault(self, inputs: Mapping[str, Datum], expected: Mapping[str, Datum]) -> str:
        """An answer that the draft rounds, and the model does not, is compared as it rounds it."""
        rule = self._evaluator.rule
        call = read_call(rule, _on_the_wire(self.inputs, inputs))
        answer = outputs_object(rule, self._evaluator.run(call).outputs)
        if list(expected.values()) in ([None], [[]]):  # so may a whole structure be
            expected = dict.fromkeys(self.outputs, *expected.values())
        if expected.keys() != self.outputs.keys():
            raise Refused(f"the draft gives {sorted(self.outputs)}, and not {sorted(expected)}")
        wanted = _on_the_wire(self.outputs, expected)
        for value in self.outputs.values():
            if value.places is None and isinstance(steps := wanted[value.name.text], Fraction):
                wanted[value.name.text] = round(steps)
        return "" if answer == wanted else f"expected {wanted}, got {answer}"


def _checked(imported: Imported) -> Checked:
    return check(imported.text(), files_beside(Path("case.rule")))


class _Decision(Drafted):
    def __init__(self, model: Path, name: str) -> None:
        data = model.read_bytes()
        plain, whole = (import_dmn(data, "case", Options(name, on)) for on in (False, True))
        self.has_gap = any(finding.code == "E101" for finding in _checked(plain).findings)
        super().__init__(whole)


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
