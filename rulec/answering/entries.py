"""Reads a call whose values are written as in a rule, and says what each input accepts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias, TypeVar
from unicodedata import normalize

from rulec.core.rule import Elements, Input
from rulec.core.spelling import spell_value
from rulec.core.types import Value
from rulec.evaluate import Call
from rulec.evaluate.spelling import spell_answer
from rulec.front.context import literals
from rulec.front.resolve.standard import SPELLINGS
from rulec.front.syntax.faults import Fault, nearest
from rulec.front.syntax.lexer import tokenize
from rulec.origin.unexpanded import Unexpanded
from rulec.origin.written import WrittenRule
from rulec.report.display import shorten
from rulec.report.finding import Prose, abridged, say
from rulec.report.inline import Text, joined, sentences

Fields: TypeAlias = Sequence[tuple[str, str]]
Entry: TypeAlias = str | Sequence[Fields]
"""A value, or a list as text or as the fields of each element."""

Element: TypeAlias = dict[str, Value]

_Declared = TypeVar("_Declared", bound=Input | Elements)
_ELEMENT = re.compile(r'\(((?:"[^"]*"|[^()"])*+)\)')
_FIELD = re.compile(r'\s*([^\s=,"]+)\s*=\s*("[^"]*"|[^,"=]*?)\s*(?:,|$|\s(?=[^\s=,"]+\s*=))')
_BEFORE_UNIT = re.compile(r"(?<=\d)\s+(?=[^\d\s.,_-])")
_MOST_VALUES, _LONGEST_QUOTED = 50, 60


class Problem(NamedTuple):
    name: str  # of the input; that of a field is `list[1].field`
    fault: Text
    accepted: Text = ""

    @property
    def input(self) -> str:
        return self.name.partition("[")[0]

    @property
    def text(self) -> Prose:
        said = sentences(filter(None, [self.fault, self.accepted]))
        return say("`{name}`: {problem}", name=self.name, problem=said)


class BadEntries(Exception):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)


class Entries:
    def __init__(self, rule: WrittenRule) -> None:
        self.rule, self._written = rule, Unexpanded(rule)
        self.declared: list[Input | Elements] = [*rule.inputs, *rule.lists]
        self._units, self._words = rule.origin.declared_units, dict[str, dict[str, str]]()

    def by_name(self, declared: Sequence[_Declared]) -> dict[str, _Declared]:
        """And by alias."""
        aliases = self.rule.origin.aliases | self.rule.origin.list_aliases
        return {aliases[it.name]: it for it in declared} | {it.name: it for it in declared}

    def call(
        self, entries: Iterable[tuple[str, Entry]], known: Call, of_known: Sequence[Problem] = ()
    ) -> Call:
        """What no entry gives is as in `known`. An entry mends the problems that `known` had."""
        problems: list[Problem] = []
        given = self.partial_call(entries, problems)
        named = {*given.inputs, *given.lists, *(problem.input for problem in problems)}
        problems += (problem for problem in of_known if problem.input not in named)
        named |= {*known.inputs, *known.lists, *(problem.input for problem in of_known)}
        problems += (self.missing(it) for it in self.declared if it.name not in named)
        if problems:
            raise BadEntries(problems)
        return Call(known.inputs | given.inputs, {**known.lists, **given.lists})

    def partial_call(self, entries: Iterable[tuple[str, Entry]], problems: list[Problem]) -> Call:
        inputs, lists = {}, {}
        for declared, entry in self._matched(entries, self.declared, problems):
            try:
                if isinstance(declared, Elements):
                    lists[declared.name] = self.elements(declared, entry)
                elif isinstance(entry, str):
                    inputs[declared.name] = self.value(declared, entry)
                else:
                    raise self._refused(declared, say("This is not a list."))
            except BadEntries as bad:
                problems += bad.problems
        return Call(inputs, lists)

    def _matched(
        self,
        entries: Iterable[tuple[str, Entry]],
        declared: Sequence[_Declared],
        problems: list[Problem],
    ) -> Iterable[tuple[_Declared, Entry]]:
        known, seen = self.by_name(declared), set()
        for name, entry in entries:
            if (found := known.get(normalize("NFC", name.strip()))) is None:
                unknown = sentences(
                    [say("The rule takes nothing of this name."), *nearest(name, known)]
                )
                problems.append(Problem(name, unknown))
            elif found.name in seen:
                problems.append(Problem(found.name, say("It is given more than once.")))
            else:
                seen.add(found.name)
                yield found, entry

    def missing(self, declared: Input | Elements) -> Problem:
        return Problem(declared.name, say("It is missing."), self.accepted(declared))

    def _refused(self, declared: Input | Elements, *fault: Text) -> BadEntries:
        return BadEntries([Problem(declared.name, sentences(fault), self.accepted(declared))])

    def elements(self, declared: Elements, entry: Entry) -> tuple[Element, ...]:
        listed = _listed(entry) if isinstance(entry, str) else entry
        if listed is None:
            raise self._refused(declared, say("`{text}` is not a list.", text=_quoted(str(entry))))
        elements, problems = [], list[Problem]()
        for number, fields in enumerate(listed, 1):
            element: Element = {it.name: None for it in declared.fields if it.type.optional}
            own: list[Problem] = []
            for field, text in self._matched(fields, declared.fields, own):
                try:
                    element[field.name] = self.value(field, str(text))
                except BadEntries as bad:
                    own += bad.problems
            named = {*element, *(it.name for it in own)}
            own += (self.missing(it) for it in declared.fields if it.name not in named)
            problems += (it._replace(name=f"{declared.name}[{number}].{it.name}") for it in own)
            elements.append(element)
        if problems:
            raise BadEntries(problems)
        return tuple(elements)

    def value(self, given: Input, written: str) -> Value:
        type_, text = given.type, written.strip()
        if type_.optional and text in ("", "none"):
            return None
        if type_.kind == "string":
            if any("\ud800" <= character <= "\udfff" for character in written):
                raise self._refused(given, say("It is not UTF-8 text."))
            return _unquoted(written)
        if not text:
            raise self._refused(given, say("It is empty."))
        if type_.is_ordered:
            return self._amount(given, text)
        if type_.kind == "bool" and text.lower() in ("true", "false"):
            return text.lower() == "true"
        words = self._words_of(given) if type_.enum else {}
        if (word := normalize("NFC", _unquoted(text))) in words:
            return words[word]
        fault = say("`{text}` is not accepted.", text=_quoted(text))
        raise self._refused(given, fault, *nearest(word, words))

    def _words_of(self, given: Input) -> Mapping[str, str]:
        """Each accepted value of an enum, by its name and by its alias."""
        if given.name not in self._words:
            enum = self.rule.origin.enums[given.type.enum]
            words = {it.alias: it.name for it in enum.values} | {it: it for it in enum.names}
            if list(enum.names) in SPELLINGS:
                words |= (pair for it in SPELLINGS for pair in zip(it, enum.names, strict=True))
            allowed = set(self._written.accepted_values(given.name, given.type))
            self._words[given.name] = {word: it for word, it in words.items() if it in allowed}
        return self._words[given.name]

    def _amount(self, given: Input, text: str) -> Fraction:
        try:
            token, *more = tokenize(_BEFORE_UNIT.sub("", text).removeprefix("+") or text)
            if more or token.is_word:
                raise self._refused(given, say("`{text}` is not accepted.", text=_quoted(text)))
            if abs(token.number) >= 1:  # as a rate it would be 100% or more
                literals.check_percent(token, given.type)
            value = literals.amount(token, given.type, True, self._units)
            literals.check_on_step(token, value, given.type)
        except Fault as fault:
            raise self._refused(given, *_explained(fault, _quoted(text))) from None
        assert given.range
        if not given.range.low <= value <= given.range.high:
            raise self._refused(given, say("`{text}` is out of range.", text=_quoted(text)))
        return value

    def accepted(self, declared: Input | Elements) -> Prose:
        if isinstance(declared, Elements):
            element = ", ".join(f"{field.name}=…" for field in declared.fields)
            return say("It takes a list such as `[({element}), …]`, or `[]`.", element=element)
        what = self._what(declared)
        if declared.type.optional:
            return say("It takes {what}, or `none`.", what=what)
        return say("It takes {what}.", what=what)

    def _what(self, given: Input) -> Text:
        type_ = given.type
        if type_.enum:
            names = self._written.accepted_values(given.name, type_)
            values = abridged([spell_value(name, type_) for name in names], _MOST_VALUES)
            return say("one of {values}", values=values)
        if given.range is None:
            return say("`true` or `false`") if type_.kind == "bool" else say("any text")
        low, high, step = (
            spell_answer(it, type_) for it in (given.range.low, given.range.high, type_.wire_step)
        )
        ends = say("{low} to {high}", low=low, high=high)
        return (
            say("{range}, in steps of {step}", range=ends, step=step) if type_.is_numeric else ends
        )


def _explained(fault: Fault, text: str) -> list[Text]:
    """The front end's words, but for those that are about the rest of a rule."""
    finding, refused = fault.finding, say("`{text}` is not accepted.", text=text)
    if "," in normalize("NFKC", text):
        return [refused, say("Write a number without commas, and with a point for decimals.")]
    if finding.code == "E114":
        return [say("`{text}` is not on a step.", text=text)]
    if finding.fix.text:
        return [refused, say("Write `{text}`.", text=finding.fix.text)]
    return [refused, *finding.notes[:1]] if finding.code in ("E103", "E062") else [refused]


def _listed(text: str) -> list[Fields] | None:
    """Reads a list as findings show one: `[(price = 5EUR, fragile = true), …]`."""
    if not text.strip() or _ELEMENT.sub("", text).strip("[], \t\n") not in ("", "empty"):
        return None
    elements = _ELEMENT.findall(text)
    if any(_FIELD.sub("", element).strip() for element in elements):
        return None
    return [_FIELD.findall(element) for element in elements]


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch('"[^"]*"', text) else text


def _quoted(text: str) -> str:
    return shorten(text, _LONGEST_QUOTED)


def all_of(problems: Iterable[Problem]) -> Prose:
    return joined((problem.text for problem in problems), " ")
