"""Other ways to write a random rule, which reach the rest of the language.

Each keeps the answer to every call that the rule admits.
"""

import hashlib
import re
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import rulec.targets
from rulec.descriptors import BUILTINS, KEYWORDS, MODULES
from rulec.front.syntax.words import RESERVED
from tests.brute_force.formula_kinds import UNITS, Listed
from tests.brute_force.meaning import Refused, grid_line

CALLEE = "callee.rule"
_OWN_NAME = re.compile(
    r"\b(?:[vdotrg]\d+(?:_\d+)?|(?:colour|shade|place|event|verdict)(?:_\d+)?"
    r"|items|answer|moved|moves|paid)\b"
)
_FOREIGN = ("重量", "区分", "料金", "größe", "né", "Δ", "имя", "ｶﾅ", "𠮷", "금액")
# Each means something in some target's comments or strings.
_PUNCTUATION = r"*/ /* ?> \u000a \ ''' ${x} #{x} $$ -- =end </b> @param {{ %s ` 😀"
_TYPE_WORDS = (
    "bool date string number rate money mass length area volume duration temperature sound"
    " time digits quantity grade"
)


def with_examples(text, rule, calls):
    """Brute force supplies the answers."""
    sequences, rows = [], []
    for number, (inputs, elements) in enumerate(calls):
        try:
            answers, _ = rule.run(inputs, elements)
        except Refused:
            continue
        cells = [name.kind.spell(inputs[name.text]) for name in rule.inputs]
        if rule.walk:
            fields = rule.walk.fields
            lines = [grid_line(f.kind.spell(each[f.text]) for f in fields) for each in elements]
            head = grid_line(field.text for field in fields)
            sequences += [f"sequence list{number}", head, *lines, ""]
            cells.append(f"list{number}")
        cells += [output.name.kind.spell(answers[output.name.text]) for output in rule.outputs]
        rows.append(grid_line(cells))
    given = [name.text for name in rule.inputs] + ["items"] * bool(rule.walk)
    head = grid_line([*given, "-> " + " | ".join(output.name.text for output in rule.outputs)])
    return "\n".join([text, *sequences, "examples", head, *rows, ""]) if rows else text


def with_scenario(text, rule, calls):
    """One run of a machine, of those calls that keep its held inputs."""
    machine, rows = rule.machine, []
    free = [name for name in rule.inputs if name != machine.state]
    fixed = {name: calls[0][0][name] for name in machine.held}
    state = machine.initial
    for inputs, _ in calls:
        with suppress(Refused):
            answers, _ = rule.run(call := inputs | fixed | {machine.state.text: state})
            values = call | answers
            names = [*free, *(output.name for output in rule.outputs)]
            rows.append(grid_line(name.kind.spell(values[name.text]) for name in names))
            state = answers["moved"]
    head = grid_line([*(name.text for name in free), "-> moved", "paid"])
    return "\n".join([text, "scenario a_run", head, *rows, ""]) if rows else text


def with_notes(text, random):
    """A description, the standard enum, and marks on what nothing reads."""

    def unread(found, mark):
        return found[0] + mark * (len(re.findall(rf"\b{found[1]}\b", text)) == 1)

    text = re.sub(r"(?m)^enum jp_prefecture .*", "import std/jp/prefectures", text)
    text = re.sub(r"(?m)^enum \w+ = (\w+)", partial(unread, mark=" default"), text)
    inputs = re.search(r"(?s)\ninputs\n.*?\n\n", text)[0]
    marked = re.sub(r"(?m)^  (v\d+) : .*", partial(unread, mark=" contract_only"), inputs)
    description = " ".join(random.sample(_PUNCTUATION.split(), 4))
    return text.replace(inputs, marked).replace("\n", f'\ndescription "{description}"\n', 1)


def with_groups(text):
    """Each cell that lists two values of an enum names a group instead."""
    groups = {}

    def group(found):
        return found[1] + groups.setdefault(found[2], f"g{len(groups)}")

    text = re.sub(r"(\| |not: )([a-z]+_\d, [a-z]+_\d)(?= \|)", group, text)
    return text + "".join(f"\ngroup {name} = {members}\n" for members, name in groups.items())


def with_result(text, rule):
    """If nothing else reads the first output."""
    name = rule.outputs[0].name.text
    if len(re.findall(rf"\b{name}\b", text)) != 2:
        return text
    return re.sub(rf"(?m)^define {name} : [^=]*=", f"result {name} =", text)


def widened(text, random):
    """Ranges too wide for brute force. The rule may then have a gap, or overflow."""

    def wider(found):
        low, high = (random.choice([0, 10**3, 2**31, 10**12, 2**60]) for _ in range(2))
        ends = f">{int(found[2]) - low - 1}{found[3]} <{int(found[4]) + high + 1}{found[3]}"
        return f"{found[1]}range {ends}"

    return re.sub(r"(?m)^(  v\d+ : .*)range >=(-?\d+)([a-zA-Z円]*) <=(-?\d+)\3$", wider, text)


def can_be_applied(rule):
    produced = [name.kind for item in rule.items for name in item.names]
    rounded_optional = any(o.name.kind.optional and o.name.kind.is_numeric for o in rule.outputs)
    is_its_own = any(kind.is_enum or isinstance(kind, Listed) for kind in produced)
    return not (rule.walk or rounded_optional or is_its_own)


def applying(text, rule):
    """A rule with the same inputs and outputs that leaves all the work to another, and that other.

    The other has its own words for enum values, and a clause that has to be left out.
    """
    declarations = re.match(r"(?s).*?\noutputs\n.*?\n\n", text)[0].replace(" contract_only", "")
    callee = re.sub(r"\b(?:colour|shade)_\d\b", r"its_\g<0>", text)
    renamed, lines = set(re.findall(r"\bits_\w+", callee)), []
    for name in rule.inputs:
        pairs = [f"{v} -> its_{v}" for v in name.kind.values if f"its_{v}" in renamed]
        lines.append(f"{name.text} = {name.text}" + f" with {', '.join(pairs)}" * bool(pairs))
    last = rule.sets()[-1] if rule.sets() else None
    if last and len(last.names) == 1 and last.tables[0].policy in ("unique", "first"):
        (name,), tables = last.names, ", ".join(table.name for table in last.tables)
        decoy = [
            f"clause decoy -> {name.text} : {name.kind.text}",
            "when switch true",
            f"then {name.kind.spell(name.kind.values[0])}",
            f"overrides {tables}",
        ]
        callee += "\n"
        above = re.search(rf"(?m)^(?:table|clause) {last.tables[-1].name}\b(?s:.*?)\n\n", callee)
        callee = callee[: above.end()] + "\n".join([*decoy, "", callee[above.end() :]])
        callee = callee.replace("\ninputs\n", "\ninputs\n  switch : bool\n")
        lines += ["switch = true", "except decoy"]
    pin = hashlib.sha256(callee.encode()).hexdigest()[:16]
    heading = f'{declarations}apply inner = "{CALLEE}" sha256:{pin}'
    return "\n  ".join([heading, *lines]) + "\n", callee


@cache
def _awkward_words():
    """The targets' keywords, and every word that their templates use."""
    templates = sorted(Path(rulec.targets.__file__).parent.rglob("*.jinja"))
    code = re.sub(r"(?s)\{[{%#].*?[}%#]\}", " ", " ".join(p.read_text("utf-8") for p in templates))
    tables = KEYWORDS, BUILTINS, MODULES
    keywords = {word for table in tables for words in table.values() for word in words}
    taken = RESERVED | {*_TYPE_WORDS.split(), "inner", "flow", "a_run", "jp_prefecture"}
    taken |= {unit for units in UNITS.values() for unit in units}  # `9EUR/h` would be refused
    return [
        sorted(word for word in words - taken if not _OWN_NAME.fullmatch(word))
        for words in (keywords, set(re.findall(r"\b_?[A-Za-z]\w*", code, re.ASCII)))
    ]


class Renaming:
    """Gives a random rule's own names awkward ones, in its text and in lines of JSON."""

    def __init__(self, text, random):
        self.names, self.aliases, taken = {}, {}, set()
        for number, name in enumerate(dict.fromkeys(_OWN_NAME.findall(text))):
            word = random.choice(random.choice(_awkward_words()))
            if self.names and random.random() < 0.15:  # one that differs only in case or `_`
                like = random.choice(sorted(taken))
                word = random.choice([like.upper(), like.title(), f"{like}_", f"_{like}"])
            if word in taken:
                word = f"{word}{number}"
            taken.add(word)
            self.names[name] = word
            if random.random() < 0.2:
                self.names[name], self.aliases[name] = f"{random.choice(_FOREIGN)}{number}", word

    def __call__(self, text):
        return _OWN_NAME.sub(lambda found: self.names.get(found[0], found[0]), text)

    def of_rule(self, text):
        """A name that is not ASCII gets its alias where a port or an enum declares it."""

        def aliased(found):
            alias = self.aliases.get(found[0])
            return self(found[0]) + (f"({alias})" if alias else "")

        def line(found):
            return _OWN_NAME.sub(aliased, found[0])

        return self(re.sub(r"(?m)^enum .*|^elements \w+|^  \w+(?= : )", line, text))
