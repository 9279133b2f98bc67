"""The comments of generated code. They quote the rule as it was written, not its expansion."""

import re

from rulec.core.expressions import names_in
from rulec.core.names import INTERNAL_ROWS, is_internal, written_name
from rulec.core.rule import Arm, Definition
from rulec.core.spelling import spell_expression
from rulec.core.tables import DefinitionSet, Row, Table
from rulec.origin.formulas import spell_formula
from rulec.origin.written import Origin, WrittenRule

# By the word that ends the value's internal name.
_CALENDAR = {
    "days": "days from 0000-03-01. Years start in March here, so that a leap day comes last",
    "century": "four centuries take 146,097 days",
    "quarter_days": "as if every fourth year were a leap year; four then take 1,461 days",
    "fifth_days": "into the year, in which five months take 153 days",
    "day": "of the month, from 0",
    "months": "months from March of the year 0",
    "first_day": "the month's first day, in days from 1970-01-01",
    "month_length": "February is month 11. The others have 31, 30, 31, 30, 31 days, over and over",
}


class Notes:
    def __init__(self, rule: WrittenRule) -> None:
        self._origin = origin = rule.origin
        formulas = origin.constraints[len(rule.constraints) :]
        self._constraints = dict(zip((it.name for it in rule.conditions()), formulas, strict=False))
        self._dividends = {parts[0]: name for name, parts in origin.quotients.items()}
        self._totals = {
            column.name: name
            for name, table in origin.tables.items()
            if table.as_read and table.policy in ("sum", "graduated")
            for column in table.as_read.outputs
        }
        self._headed: set[str] = set()

    def definition(self, definition: Definition) -> str:
        name = definition.name
        if name in self._constraints:
            return f"constraint {spell_formula(self._constraints[name])}"
        if name in self._dividends:
            whole = self._written(self._dividends[name])
            return whole and f"{whole}, kept as a dividend and a divisor"
        if is_internal(name):
            return _CALENDAR.get(re.sub(r"_\d+$", "", name.partition(".")[2]), "")
        if note := self._written(name):
            return note
        if any(map(is_internal, names_in(definition.expression))):
            return f"{definition.keyword} {name}"
        return f"{definition.keyword} {name} = {spell_expression(definition.expression)}"

    def _written(self, name: str) -> str:
        if written := self._origin.definitions.get(name):
            return f"{written.keyword} {name} = {spell_formula(written.formula)}"
        return f"{name} is the total of table {self._totals[name]}" if name in self._totals else ""

    def rows(self, group: DefinitionSet) -> tuple[str, list[str]]:
        """What stands above a set, and in each of its rows. Sets must come in order."""
        name_table = len(group.tables) > 1
        notes = [self._row(table, row, name_table) for table, row in group.tried()]
        name = written_name(group.name)
        if name not in self._headed:
            self._headed.add(name)
            return self._heading(group), notes
        match list(filter(None, notes)):
            case []:
                return f"table {name}: its answer", notes
            case [only]:
                return f"table {name} {only}", [""] * len(notes)
            case _:
                return f"table {name}: the next band", notes

    def _row(self, table: Table, row: Row, name_table: bool) -> str:
        if row.number >= INTERNAL_ROWS:
            return ""
        written, text = self._origin.table(table.name), self._origin.row(table.name, row.number)
        if written.is_clause:
            inputs = written.as_read.tables[0].inputs if written.as_read else table.inputs
            tests = " and ".join(map(" ".join, zip(inputs, text.cells, strict=True)))
            return f"clause {table.name}: when {tests or 'always'} then {text.outputs[0]}"
        return f"{f'table {table.name} ' * name_table}row {row.number}: {text.text}"

    def _heading(self, group: DefinitionSet) -> str:
        written = self._origin.table(group.name)
        as_read = written.as_read or group
        outputs = " | ".join(written_name(column.name) for column in as_read.outputs)
        if group.tables[1:] or written.is_clause:
            return f"the rows that define {outputs}, in order of precedence"
        name = written_name(group.name)
        if is_internal(group.name):
            name += f", policy {written.policy} {written.graduated}".rstrip()
        return f"table {name}: | {' | '.join([*as_read.tables[0].inputs, '-> ' + outputs])} |"


def arm_note(arm: Arm, origin: Origin) -> str:
    parts = map(spell_formula, origin.arms.get(arm.case, ())) if arm.value else ()
    return f"on {arm.case}: {arm.action.replace('stop_', 'stop ')} {' by '.join(parts)}".rstrip()
