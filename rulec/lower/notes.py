"""The comments of generated code. They quote the rule as it was written, not its expansion."""

import re

from rulec.core.expressions import names_in
from rulec.core.names import INTERNAL_ROWS, is_internal, written_name
from rulec.core.rule import RESULT, Arm, Definition, Fold, Reduction, Spread
from rulec.core.spelling import spell_expression
from rulec.core.tables import DefinitionSet, Row, Table
from rulec.lower.calendar import PARTS
from rulec.origin.formulas import spell_formula
from rulec.origin.written import Origin, WrittenRule

# By the word that ends an internal name. {} is the written name that it starts with.
_PURPOSES = {"band": "stands in for {}, on the same side of each limit in the table"}


class Notes:
    """Is asked in the order of the program, since a heading stands only above the first part."""

    def __init__(self, rule: WrittenRule) -> None:
        self._origin = origin = rule.origin
        formulas = origin.constraints[len(rule.constraints) :]
        self._formulas = {
            step.name: f"constraint {spell_formula(formula)}"
            for step, formula in zip(rule.conditions(), formulas, strict=False)
        }
        for name, written in origin.definitions.items():
            shown = rule.outputs[0].name if name == RESULT else name
            self._formulas[name] = f"{written.keyword} {shown} = {spell_formula(written.formula)}"
        self._formulas |= {
            name: f"range {spell_formula(guard.condition)}" for name, guard in origin.guards.items()
        }
        self._totals = {
            column.name: name
            for name, table in origin.tables.items()
            if table.as_read and table.policy in ("sum", "graduated")
            for column in table.as_read.outputs
        }
        self._headed: set[str] = set()

    def definition(self, definition: Definition) -> str:
        name, owner = definition.name, written_name(definition.name)
        word = re.sub(r"_\d+$", "", name.partition(".")[2])
        if word in PARTS:  # which a call may leave unread, and the formula would go with it
            return PARTS[word]
        if definition.keyword == "guard":
            return self._formulas[name]
        formula = self._formulas.pop(name, "") or self._formulas.pop(owner, "")
        if is_internal(name):
            return ", ".join(filter(None, (formula, _PURPOSES.get(word, "").format(owner))))
        if name in self._origin.definitions:
            return formula
        if name in self._totals:
            return f"{name} is the total of table {self._totals[name]}"
        if any(map(is_internal, names_in(definition.expression))):
            return f"{definition.keyword} {name}"
        return f"{definition.keyword} {name} = {spell_expression(definition.expression)}"

    def spread(self, spread: Spread) -> str:
        return self._formulas.pop(written_name(spread.name), "")

    def reduction(self, reduction: Reduction) -> str:
        name = written_name(reduction.name)
        if (written := self._origin.reductions.get(name)) is None:
            return ""
        parts = {"over": written.over, "of": written.column}
        parts["where"] = spell_formula(written.where) if written.where else ""
        parts["empty"] = spell_formula(written.empty) if written.empty else ""
        clauses = (f"{word} {text}" for word, text in parts.items() if text)
        return " ".join([written.keyword, name, *clauses])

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


def arm_note(fold: Fold, arm: Arm, origin: Origin) -> str:
    written = origin.reductions.get(written_name(fold.name))
    parts = map(spell_formula, written.arms.get(arm.case, ())) if written and arm.value else ()
    return f"on {arm.case}: {arm.action.replace('stop_', 'stop ')} {' by '.join(parts)}".rstrip()
