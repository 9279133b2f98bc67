"""Chooses the narrowest finding for a line or a cell that the grammar rejects."""

import re
from itertools import takewhile

from rulec.front.syntax import habits
from rulec.front.syntax.faults import Fault, covering, just_after, listed
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.rewriting import condition_above, spelled
from rulec.report.finding import Prose, Span, say

# For each start symbol: its code when nothing narrower applies, and the forms that it takes.
_FORMS = {
    "rule_line": ("E058", "rule NAME(alias) v1", "enums NAME(alias) v1"),
    "description_line": ("E058", 'description "TEXT"'),
    "import_line": (
        "E013",
        "import std/PATH",
        'import enum|unit NAME from "FILE"',
        'import proto "FILE" ENUM -> NAME',
        'import jsonschema "FILE" "POINTER" -> NAME',
    ),
    "source_line": (
        "E037",
        'source NAME = file "PATH" sha256:DIGEST',
        'source NAME = law "ID" asof YYYY-MM-DD',
    ),
    "pin_line": ("E037", "FRAGMENT sha256:DIGEST"),
    "shape_line": (
        "E058",
        'shape NAME = jsonschema "FILE" "POINTER"',
        'shape NAME = proto "FILE" MESSAGE',
    ),
    "enum_line": ("E058", "enum NAME = VALUE | VALUE", "enum NAME = LOWER < HIGHER"),
    "group_line": ("E058", "group NAME = VALUE, VALUE"),
    "unit_line": ("E058", "unit NAME", "unit NAME = AMOUNT"),
    "allow_line": ("E058", 'allow CODE "REASON"'),
    "inputs_line": ("E058", "inputs"),
    "elements_line": ("E058", "elements NAME"),
    "outputs_line": ("E058", "outputs"),
    "input_line": ("E058", "NAME : TYPE range >=LOW <=HIGH"),
    "field_line": ("E058", "NAME : TYPE range >=LOW <=HIGH"),
    "output_line": ("E058", "NAME : TYPE round up|down|half_up|half_down|half_even(GRID)"),
    "constraint_line": ("E017", "constraint CONDITION"),
    "claim_line": (
        "E058",
        "claim CONDITION",
        "claim OUTPUT never falls|rises as INPUT rises when CONDITION",
    ),
    "derive_line": ("E058", "derive NAME : TYPE = EXPRESSION range >=LOW <=HIGH"),
    "range_line": ("E058", "range >=LOW <=HIGH"),
    "define_line": ("E058", "define NAME : TYPE = EXPRESSION"),
    "result_line": ("E058", "result OUTPUT = EXPRESSION"),
    "table_line": ("E058", "table NAME"),
    "policy_line": ("E007", "policy unique|first|sum|min|max|collect", "policy graduated COLUMN"),
    "overrides_line": ("E035", "overrides TABLE, TABLE:LABEL"),
    "heading_cell": ("E063", "NAME", "-> NAME : TYPE"),
    "label_cell": ("E004", "LABEL | CELL | CELL |"),
    "citation_cell": ("E037", "@SOURCE FRAGMENT, FRAGMENT"),
    "input_cell": ("E063", "-", "VALUE, VALUE", "not: VALUE", ">=LOW <HIGH", 'starts_with "TEXT"'),
    "output_cell": ("E063", "VALUE", "FORMULA", "none"),
    "expected_cell": ("E063", "VALUE", "VALUE, VALUE", "none", "empty"),
    "clause_line": ("E046", "clause NAME -> OUTPUT"),
    "when_line": ("E046", "when COLUMN TEST and COLUMN TEST", "when always"),
    "then_line": ("E046", "then VALUE"),
    "apply_line": ("E041", 'apply NAME = "FILE" sha256:DIGEST', 'apply NAME = "FILE" latest'),
    "applied_line": (
        "E041",
        "INPUT = VALUE",
        "INPUT = NAME with OURS -> THEIRS",
        "except TABLE",
        "OUTPUT -> NAME",
        "OUTPUT -> NAME with THEIRS -> OURS",
    ),
    "count_line": ("E028", "count NAME over LIST where COLUMN = VALUE range >=0 <=HIGH"),
    "sum_line": ("E028", "sum NAME over LIST of COLUMN range >=LOW <=HIGH"),
    "min_line": ("E028", "min NAME over LIST of COLUMN where COLUMN = VALUE empty VALUE"),
    "max_line": ("E028", "max NAME over LIST of COLUMN where COLUMN = VALUE empty VALUE"),
    "fold_line": ("E021", "fold COLUMN over LIST -> NAME : TYPE"),
    "arm_line": (
        "E021",
        "VALUE -> next",
        "VALUE -> stop",
        "VALUE -> stop with ANSWER",
        "VALUE -> take_unique|take_first ANSWER",
        "VALUE -> keep_max ANSWER by KEY",
        "empty|exhausted -> ANSWER",
    ),
    "sequence_line": ("E026", "sequence NAME"),
    "machine_line": ("E050", "machine NAME over TABLE"),
    "run_line": (
        "E050",
        "carry INPUT -> OUTPUT",
        "held INPUT",
        "initial STATE",
        "final STATE",
        "never STATE after STATE",
        "once OUTPUT TEST",
    ),
    "scenario_line": ("E055", "scenario NAME"),
    "examples_line": ("E058", "examples"),
}
_FIELDS = ("input_line", "field_line", "output_line")
_TYPED = (*_FIELDS, "derive_line", "define_line")
_ASSIGNING = ("enum_line", "group_line", "derive_line", "define_line", "result_line")
_CITING = (*_TYPED, "table_line", "clause_line", "apply_line")
_NAMED_FIRST = (*_FIELDS, "label_cell", "heading_cell")
_NAMED_SECOND = (
    "rule", "source", "shape", "enum", "group", "elements", "derive", "define", "table", "clause",
    "apply", "count", "sum", "sequence", "machine", "scenario", "min", "max", "enums",
)  # fmt: skip
_BEFORE_ANSWER = ("with", "take_unique", "take_first", "keep_max")
_SUMMARIES = ("count_line", "sum_line", "min_line", "max_line")
_ORDERS = {"<", "<=", ">", ">="}
_OPERATORS = {*_ORDERS, "!=", "and", "or", "not", "+", "-", "*", "/", "("}


def expected_form(start: str) -> Prose:
    _, *forms = _FORMS[start]
    if len(forms) > 1:
        return say("Expected one of: {forms}.", forms=listed(forms))
    return say("Expected form: {forms}.", forms=listed(forms))


def misplaced_calendar(span: Span) -> Fault:
    note = say('Only a date input takes `range from koyomi "FILE" date NAME`.')
    return Fault("E065", span, say("not a valid calendar range"), note)


def one_state() -> Prose:
    return say(
        "A machine carries one enum, and starts in one of its values. Make anything else an "
        "ordinary input that the caller keeps, or give it states, as in `retry1 | retry2`."
    )


def diagnose(start: str, tokens: list[Token], index: int) -> Fault:
    """`index` is the token that was rejected, or one past the last if the text stops short."""
    rejection = _Rejection(start, tokens, index)
    return (
        rejection.habit()
        or rejection.condition_after_where()
        or rejection.formula_after_of()
        or rejection.foreign_cell()
        or rejection.several_stretches()
        or rejection.several_states()
        or rejection.bad_name()
        or rejection.missing_part()
        or rejection.bad_ending()
        or rejection.bad_expression()
        or rejection.formula()
        or rejection.stray_word()
        or rejection.fault(_FORMS[start][0])
    )


class _Rejection:
    """Each method gives the fault of one kind, or None if the fault is not of that kind."""

    def __init__(self, start: str, tokens: list[Token], index: int) -> None:
        self.start = start
        self.tokens = tokens
        self.index = index
        self.texts = [token.text for token in tokens]
        self.accepted = self.texts[:index]
        self.token = tokens[index] if index < len(tokens) else None
        self.span = self.token.span if self.token else just_after(tokens[-1].span)

    def fault(self, code: str, *notes: Prose) -> Fault:
        if self.token:
            label = say("`{text}` is not expected here", text=self.token.text[:40])
        else:
            label = say("something is missing here")
        return Fault(code, self.span, label, *(notes or [expected_form(self.start)]))

    def habit(self) -> Fault | None:
        """The rejected token, alone or with those that it touches, is spelled as elsewhere."""
        in_formula = self._in_expression() or self.start in (
            "constraint_line",
            "input_cell",
            "when_line",
        )
        if self.start == "when_line" and self.texts[1:] in (["otherwise"], ["else"]):
            return habits.respelled("E046", self.tokens[1].span, "always")
        if not self.token or not self.index:
            return None
        code = "E059" if self._in_expression() else _FORMS[self.start][0]
        pair = self.tokens[self.index - 1 : self.index + 1]
        if not in_formula and "range" not in self.accepted:
            return None
        if fault := habits.parted_amount(code, [x.text for x in pair], [x.span for x in pair]):
            return fault
        if self.token.text == "-" and self._in_expression() and self.index + 1 < len(self.tokens):
            return habits.respelled(code, self.token.span, "-1 * ")
        for first, last in ((-1, 1), (-1, 0), (0, 1), (0, 0)):
            run = self.tokens[self.index + first : self.index + last + 1]
            text, span = "".join(token.text for token in run), covering(run[0].span, run[-1].span)
            if span.length != len(text.encode()):
                continue
            if re.fullmatch("-?[0-9]+,[0-9]+", text):
                return habits.decimal_comma(text, span)
            if fault := habits.foreign_operator(code, text, span):
                return fault
        return None

    def condition_after_where(self) -> Fault | None:
        if self.start not in _SUMMARIES or "where" not in self.accepted:
            return None
        rest = self.tokens[self.texts.index("where") + 1 :]
        test = list(takewhile(lambda token: token.text not in ("range", "empty"), rest))
        if _OPERATORS.isdisjoint(token.text for token in test) or self.token not in test:
            return None
        label = say("`where` takes a `bool`, or an enum and one of its values")
        span = covering(test[0].span, test[-1].span)
        return Fault("E028", span, label, condition_above(self.texts[1], spelled(test)))

    def formula_after_of(self) -> Fault | None:
        is_after = self.start in _SUMMARIES and "of" in self.accepted[-2:]
        if not (is_after and self.token and self.token.text in _OPERATORS):
            return None
        rest = self.tokens[self.texts.index("of") + 1 :]
        formula = takewhile(lambda token: token.text not in ("where", "range", "empty"), rest)
        note = say(
            "Add `define NAME : TYPE = {formula}` above, and write `of NAME` here.",
            formula=spelled([*formula]),
        )
        return self.fault("E028", note)

    def foreign_cell(self) -> Fault | None:
        """A test as a spreadsheet or a printed tariff writes it."""
        if self.start != "input_cell" or len(self.tokens) != 2:
            return None
        first, last = self.texts
        span = covering(self.tokens[0].span, self.tokens[1].span)
        if first in ("=", "!=") or (last == "+" and self.index == 1):
            ours = {"=": last, "!=": f"not: {last}"}.get(first, f">={first}")
            return habits.respelled("E063", span, ours)
        is_dashed = last.startswith("-") and all(x.type == "NUMBER" for x in self.tokens)
        return habits.interval(first, last[1:], span) if is_dashed else None

    def several_stretches(self) -> Fault | None:
        joints = {",", "or", "and"}.intersection(self.texts[max(self.index - 1, 0) :][:2])
        if self.start != "input_cell" or not joints or _ORDERS.isdisjoint(self.texts):
            return None
        both = say("Bounds that must both hold stand side by side, as in `>=5 <=9`.")
        either = say(
            "If either will do, give each a row of its own. "
            "To take all but a few values, list those, as in `not: 5, 6`."
        )
        return self.fault("E063", *([] if "and" in joints else [either]), both)

    def several_states(self) -> Fault | None:
        is_single = self.start == "run_line" and self.texts[0] in ("initial", "carry")
        return self.fault("E050", one_state()) if is_single and "," in self.texts else None

    def bad_name(self) -> Fault | None:
        if not self.token or self.token.type not in ("NUMBER", "DATE"):
            return None
        before = self.accepted[-1] if self.accepted else ""
        if (
            (self.start in _NAMED_FIRST and before in ("", "->"))
            or (self.index == 1 and before in _NAMED_SECOND)
            or (self.start == "enum_line" and before in ("=", "|", "<"))
            or before == "("
        ):
            label = say("a name cannot start with a digit")
            return Fault("E002", self.span, label, say("A name starts with a letter or `_`."))
        return None

    def missing_part(self) -> Fault | None:
        if self.index == 1 and self.start in ("rule_line", "elements_line"):
            return self.fault("E003" if self.start == "rule_line" else "E020")
        if self.start in _ASSIGNING and "=" not in self.texts:
            return Fault("E006", self.span, say("`=` is missing"), expected_form(self.start))
        return self._missing_type() if self.start in _TYPED else None

    def _missing_type(self) -> Fault | None:
        first = 0 if self.start in _FIELDS else 1
        name, form = self.tokens[first], expected_form(self.start)
        if name.type == "QUALIFIED":
            note = say("Put a space beside the `:`. Without one, this is a single qualified name.")
            return Fault("E057", name.span, say("this has no type"), note, form)
        end = first + (4 if self.texts[first + 1 : first + 2] == ["("] else 1)
        after = self.texts[end : end + 2]
        if self.index < end or (":" in self.texts[end + 1 :] and after[0] not in (":", "=")):
            return None
        if after[:1] != [":"] or after[1:] in ([], ["="], ["range"], ["round"]):
            return Fault("E057", name.span, say("this has no type"), form)
        return None

    def bad_ending(self) -> Fault | None:
        """A calendar range, a citation or a rate's step."""
        if ("range", "from") in zip(self.texts, self.texts[1:], strict=False):
            return misplaced_calendar(self.span)
        if "@" in self.accepted and self.start in _CITING:
            return self.fault("E037", expected_form("citation_cell"))
        if self._in_brackets() and self.accepted[self.accepted.index("[") - 1] == "rate":
            return self.fault("E103", say("A step is written as in `rate[step 0.1%]`."))
        return None

    def _in_brackets(self) -> bool:
        return "[" in self.accepted and "]" not in self.accepted

    def bad_expression(self) -> Fault | None:
        if not self._in_expression():
            return None
        if self.token and self.token.type == "NUMBER" and self.token.text.startswith("-"):
            note = say("A `-` that touches a digit is a sign. To subtract, put a space after it.")
        elif self.accepted.count("then") > self.accepted.count("else") + (
            self.start == "then_line"
        ):
            note = say("A choice is written `if CONDITION then VALUE else VALUE`.")
        elif self.accepted.count("(") > self.accepted.count(")") and not self.token:
            note = say("A `(` is never closed.")
        elif (
            self.token and self.token.text in _ORDERS and _ORDERS.intersection(self.accepted[-2:-1])
        ):
            note = say("Comparisons are joined with `and`, as in `1 < n and n < 5`.")
        else:
            note = say("An expression joins values with `+ - * /`, comparisons, `and` and `or`.")
        return self.fault("E059", note)

    def _in_expression(self) -> bool:
        if self.start in ("derive_line", "define_line", "result_line"):
            return "=" in self.accepted and "range" not in self.accepted
        if self.start == "claim_line":
            return "when" in self.accepted or (self.index > 1 and "never" not in self.texts)
        if self.start in ("output_cell", "then_line"):
            return self.index > (self.start == "then_line") and not self._lists_values()
        if self.start != "arm_line" or self.index < 2:
            return False
        if self.texts[0] in ("empty", "exhausted"):
            return len(self.texts) > 2
        if self.texts[2:3] == ["keep_max"] and "by" not in self.texts[4:-1]:
            return False
        has_answer = self.texts[-1] not in _BEFORE_ANSWER
        return has_answer and any(word in _BEFORE_ANSWER for word in self.accepted[2:])

    def formula(self) -> Fault | None:
        first = {"expected_cell": 0, "output_cell": 0, "then_line": 1}.get(self.start)
        if first is None or len(self.tokens) < first + 2:
            return None
        span = covering(self.tokens[first].span, self.tokens[-1].span)
        if self.start == "expected_cell":
            note = say("Work the answer out, and write it as a literal.")
            return Fault("E014", span, say("an example holds no formula"), note)
        note = say("For a list, use `policy collect` and give each item a row.")
        notes = [note] if self._lists_values() else []
        return Fault("E014", span, say("an output holds one value or one formula"), *notes)

    def _lists_values(self) -> bool:
        return self.texts[self.index : self.index + 1] == [","] and "(" not in self.accepted

    def stray_word(self) -> Fault | None:
        if not self.token or not self._past_required_parts():
            return None
        if self.token.text in ("incl_tax", "excl_tax"):
            note = say("A tax flag goes inside the brackets, as in `money[EUR, incl_tax]`.")
            return self.fault("E047", note)
        return self.fault("E047")

    def _past_required_parts(self) -> bool:
        if self.start in _FIELDS:
            return ":" in self.accepted[:-1] and not self._in_brackets()
        if self.start == "count_line":
            return "where" in self.accepted[:-1] and self.accepted[-1] != "="
        ranged = ("derive_line", "define_line", "range_line", "sum_line", "min_line", "max_line")
        return self.start in ranged and "range" in self.accepted
