"""A decision table → a table of the rule, with what its hit policy needs around it.

ANY, PRIORITY and a default become `first`, which would hide an overlap that the model forbids, so
such an overlap is refused here.
"""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod

from rulec.documents.errors import Refused
from rulec.exchange.dmn import model, terms
from rulec.exchange.dmn.cells import literal_test
from rulec.exchange.dmn.expressions import ORDERS, Call, Expression, Figure
from rulec.exchange.dmn.geometry import Geometry
from rulec.exchange.dmn.kinds import Family
from rulec.exchange.dmn.model import Entry, Table, about
from rulec.exchange.dmn.outline import Grid, Row
from rulec.exchange.dmn.terms import Term
from rulec.exchange.dmn.translating import Translator
from rulec.exchange.dmn.values import Value
from rulec.front.syntax.limits import MAX_COLUMNS, MAX_ROWS
from rulec.report.finding import Prose, say

_Cells = dict[tuple[int, Value], str]  # by the model's column, and the value that is tested


def _is_null(answer: Expression | None) -> bool:
    return answer is None or (isinstance(answer, Figure) and answer.value is None)


class TableDrafter:
    def __init__(self, table: Table, translator: Translator) -> None:
        self._table, self._translator = table, translator
        self._kinds, self._outline = translator.kinds, translator.outline
        self._must_answer = translator.declared.must_answer(table)
        self._outputs = [
            translator.declared.value(output.label, self._kinds.of(output.key))
            for output in table.outputs
        ]
        self._grid = Grid(
            translator.table_names.word(table.name, "decision"), [], self._outputs, []
        )
        self._numbers: list[int] = []  # of the model's rule for each row
        self._conditions: dict[Expression, list[_Cells]] = {}

    def add(self) -> None:
        table = self._table
        entries = table.entries
        if table.policy in ("PRIORITY", "OUTPUT ORDER"):
            entries = self._by_priority()
        if table.policy in model.ONE_RULE_DECIDES:
            self._add_rows(entries)
            self._let_one_decide()
        else:
            self._add_rows(self._with_answers(entries))
            if table.policy in model.LISTS:
                self._collect()
            else:
                self._aggregate()
        for output, value in zip(table.outputs, self._outputs, strict=True):
            if value.sort.kind == "date" and "moment" in self._kinds.of(output.key).marks:
                value.guesses.append(say("this is a day, which stands for its first moment."))
            self._translator.values[output.key] = value

    def _by_priority(self) -> list[Entry]:
        """By the order of each output's listed values, from the left."""
        table, ranks = self._table, {}
        for at, output in enumerate(table.outputs):
            listed = output.ranking or next(iter(self._kinds.allowed.get(output.key, ())), None)
            if listed and not (listed.intervals or listed.is_negated):
                ranks[at] = {value: rank for rank, value in enumerate(listed.values)}
        if not ranks:
            raise Refused(f"the hit policy {table.policy} needs an output that lists its values")

        def priority(entry: Entry) -> tuple[int, ...]:
            answers = [each for at in ranks if isinstance(each := entry.answers[at], Figure)]
            if len(answers) < len(ranks):
                raise Refused(
                    f"rule {entry.number}: under {table.policy}, it may give only literals"
                )
            ranked = zip(answers, ranks.values(), strict=True)
            return tuple(rank.get(each.value, len(rank)) for each, rank in ranked)

        given = {tuple(getattr(each, "value", each) for each in e.answers) for e in table.entries}
        if len(set(map(priority, table.entries))) < len(given):
            self._grid.guesses.append(say("of two rules with the same priority, the earlier wins."))
        return sorted(table.entries, key=priority)

    def _with_answers(self, entries: Sequence[Entry]) -> list[Entry]:
        empty = [entry.number for entry in entries if all(map(_is_null, entry.answers))]
        self._grid.guesses += (
            say("rule {rule} gives nothing, and is left out.", rule=n) for n in empty
        )
        return [entry for entry in entries if entry.number not in empty]

    def _add_rows(self, entries: Sequence[Entry]) -> None:
        grid = self._grid
        found: list[tuple[_Cells, list[str], Prose]] = []
        for entry in entries:
            with about(f"rule {entry.number}"):
                choices = [
                    self._cells(at, it, entry.number) for at, it in enumerate(entry.conditions)
                ]
                if len(found) + prod(map(len, choices)) > MAX_ROWS:
                    raise Refused(f"its table would have over {MAX_ROWS:,} rows")
                if not all(choices):
                    grid.guesses.append(say("rule {rule} matches nothing.", rule=entry.number))
                    continue
                answers = self._answers(entry.answers, entry.number)
            remark = say(
                "rule {rule}{note}", rule=entry.number, note=entry.note and f": {entry.note}"
            )
            for parts in product(*choices):
                found.append(({k: v for part in parts for k, v in part.items()}, answers, remark))
                self._numbers.append(entry.number)
        if not found:
            raise Refused("none of its rules can match")
        columns = list(dict.fromkeys(column for cells, _, _ in found for column in cells))
        columns.sort(key=lambda column: column[0])
        if len(columns) + len(grid.outputs) > MAX_COLUMNS:
            raise Refused(f"its table would have over {MAX_COLUMNS} columns")
        grid.inputs = [value for _, value in columns]
        grid.rows = [
            Row([cells.get(c, "-") for c in columns], given, why) for cells, given, why in found
        ]
        if any(each not in self._outline.inputs for each in grid.inputs):
            # A rule may wait for an answer that the decision above never gives.
            self._keep_rows(Geometry(grid, self._outline).can_match)

    def _cells(self, at: int, condition: Expression | None, rule: int) -> list[_Cells]:
        """Several if one row cannot say it. They never overlap."""
        if condition is None:
            return [{}]
        if condition not in self._conditions:
            self._conditions[condition] = self._new_cells(at, condition, rule)
        return self._conditions[condition]

    def _new_cells(self, at: int, condition: Expression, rule: int) -> list[_Cells]:
        translator, (tested, label) = self._translator, self._table.inputs[at]
        if tested and not isinstance(tested, Figure):
            value = translator.named(tested, label)
            if not (value.clock or value.is_list):
                if test := literal_test(condition, tested):
                    return [{(at, value): cell} for cell in value.cells(test)]
                if limits := self._limits(condition, tested, value):
                    return [{(at, value): limits}]
        flag = translator.flag(f"{label or 'condition'} rule {rule}", translator.term(condition))
        return [{(at, flag): "true"}]

    def _limits(self, condition: Expression, tested: Expression, value: Value) -> str:
        """The cell for comparisons with formulas, or no text if it is more than those."""
        is_many = isinstance(condition, Call) and condition.op == "and"
        written = []
        for part in condition.operands if is_many and isinstance(condition, Call) else [condition]:
            if not (isinstance(part, Call) and part.op in ORDERS and part.operands[0] is tested):
                return ""
            if (test := literal_test(part, tested)) and (cells := value.cells(test)):
                written += cells
                continue
            limit = self._translator.term(part.operands[1])
            if limit.null or limit.clock or value.sort.kind in ("string", "boolean"):
                return ""
            written.append(part.op + limit.within(terms.SUM))
        self._outline.computed_with.add(value.name.text)
        return "" if value.is_optional or not written else " ".join(written)

    def _answers(self, given: Sequence[Expression | None], rule: int | str) -> list[str]:
        if self._table.policy == "COUNT":
            return ["1"]
        return [self._answer(it, to, rule) for it, to in zip(given, self._outputs, strict=True)]

    def _answer(self, answer: Expression | None, output: Value, rule: int | str) -> str:
        if answer is None or _is_null(answer):
            output.is_optional = True
            return "none"
        term = self._translator.term(answer)
        if term.clock:
            raise Refused("an answer with both a date and a time of day is not supported")
        output.places = terms.most_places([term, Term("", output.sort, places=output.places)])
        if term.null:
            output.is_optional = True
            return self._translator.named(answer, f"{output.name.text} rule {rule}").name.text
        return term.text

    def _let_one_decide(self) -> None:
        grid, policy = self._grid, self._table.policy
        if policy != "UNIQUE" or self._must_answer:
            geometry = Geometry(grid, self._outline)
            falls_back = self._must_answer and geometry.has_gap()
            if policy == "ANY" or (policy == "UNIQUE" and falls_back):
                self._refuse_overlap(geometry)
            if falls_back or (policy != "UNIQUE" and any(geometry.may_overlap())):
                grid.policy = "first"
                self._keep_rows(geometry.can_fire)
            if falls_back:
                answers = self._answers([each.default for each in self._table.outputs], "default")
                remark = say("the default") if self._table.has_default else say("no answer")
                grid.rows.append(Row(["-"] * len(grid.inputs), answers, remark))
        self._outline.items.append(grid)

    def _refuse_overlap(self, geometry: Geometry) -> None:
        policy, numbers = self._table.policy, self._numbers
        for upper, lower in geometry.overlaps(must_disagree=policy == "ANY"):
            fault = "match together and answer differently" if policy == "ANY" else "match together"
            raise Refused(
                f"rules {numbers[upper]} and {numbers[lower]} can {fault}, which the hit policy "
                f"{policy} forbids. Mend the model"
            )

    def _keep_rows(self, is_live: Callable[[int], bool]) -> None:
        grid, numbers = self._grid, self._numbers
        if not (live := list(filter(is_live, range(len(grid.rows))))):
            raise Refused("none of its rules can match")
        for number in sorted(set(numbers) - {numbers[at] for at in live}):
            grid.guesses.append(say("rule {rule} never decides, and is left out.", rule=number))
        grid.rows, self._numbers = [grid.rows[at] for at in live], [numbers[at] for at in live]

    def _refuse_nulls(self) -> None:
        if any(output.is_optional for output in self._outputs):
            raise Refused(
                f"under {self._table.policy}, an answer that may be null is not supported"
            )

    def _collect(self) -> None:
        self._refuse_nulls()
        if self._table.has_default and Geometry(self._grid, self._outline).has_gap():
            raise Refused("a default for a list is not supported")
        for output in self._outputs:
            output.is_list = True
        self._grid.policy = "collect"
        self._outline.items.append(self._grid)

    def _aggregate(self) -> None:
        self._refuse_nulls()
        grid, policy, [output] = self._grid, self._table.policy, self._outputs
        if policy in ("MIN", "MAX") and output.sort.kind in ("string", "boolean"):
            raise Refused(f"{policy} of a {output.sort.kind} is not supported")
        geometry = Geometry(grid, self._outline)
        grid.policy = policy.lower() if policy in ("MIN", "MAX") else "sum"
        if policy == "COUNT":
            self._warn_of_equal_answers(geometry)
        must_answer = self._table.has_default if policy == "COUNT" else self._must_answer
        has_gap = geometry.has_gap()
        if has_gap and must_answer:
            self._fall_back()
            return
        if has_gap and policy == "SUM":
            grid.guesses.append(
                say("where no rule matches, the model gives null and this 0. See `--no-answer`.")
            )
        self._outline.items.append(grid)

    def _warn_of_equal_answers(self, geometry: Geometry) -> None:
        given = {entry.number: entry.answers[0] for entry in self._table.entries}
        for pair in geometry.may_overlap():
            one, other = (given[self._numbers[at]] for at in pair)
            if not (
                isinstance(one, Figure) and isinstance(other, Figure) and one.value != other.value
            ):
                if self._table.is_for_kie:
                    raise Refused(
                        "COUNT is not supported where two matching rules may give one answer, "
                        "as KIE counts distinct answers"
                    )
                self._grid.guesses.append(
                    say("two rules with one answer count as two. Some engines count them as one.")
                )
                return

    def _fall_back(self) -> None:
        """The table gives its total under another name, and says whether any rule matched."""
        translator, grid, [output] = self._translator, self._grid, self._outputs
        name, default = output.name.text, self._table.outputs[0].default
        if grid.policy != "sum" and default is None:
            output.is_optional = True
            self._outline.items.append(grid)
            return
        total = translator.declared.value(f"{name} matched", Family())
        total.sort, total.places, total.is_optional = (
            output.sort,
            output.places,
            grid.policy != "sum",
        )
        grid.outputs = [total]
        self._outline.items.append(grid)
        matched = translator.read(total)
        is_empty = matched.null
        if is_empty is None:
            hits = translator.declared.value(f"{name} rules", Family("number"))
            grid.outputs = [total, hits]
            grid.rows = [row._replace(answers=[*row.answers, "1"]) for row in grid.rows]
            is_empty = terms.infix(translator.read(hits), "=", Term("0", hits.sort))
        absent = Term(output.sort.stand_in, output.sort, null=terms.TRUE)
        fallback = translator.term(default) if default else absent
        translator.define(output, terms.choice(is_empty, fallback, matched))
