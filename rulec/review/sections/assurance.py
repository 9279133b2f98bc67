"""The section that says what was proved, what was only checked, and what was not.

Every line follows from the check that this page was made from. Nothing here knows of the
re-checkers or of the tests of generated code, so the page says that it does not.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rulec.contracts import filter_notes
from rulec.core.expressions import Number
from rulec.core.rule import Machine, Rule
from rulec.core.tables import OutputCell, RowId
from rulec.origin.formulas import Figure, leaves, operations
from rulec.origin.unexpanded import (
    NamedFormula,
    Unexpanded,
    answer_formula,
    names_given,
    names_in_formulas,
)
from rulec.origin.written import Allowance, WrittenRule, WrittenTable
from rulec.report.document import Block, Bullets, Cell, Heading, Paragraph, grid
from rulec.report.finding import Finding, Prose, say
from rulec.report.inline import Text, joined, listed, more, named, sentences
from rulec.review import phrases
from rulec.review.claims import is_proved, stated_claims
from rulec.review.context import Context
from rulec.review.formulas import ENCLOSED, condition_in_words, in_words, spreads_in
from rulec.review.phrases import shown_name
from rulec.review.sections.common import accepted_warning, may_fire_none, title_of
from rulec.review.sections.states import state_name
from rulec.review.tax_flags import dropped_flags, stated_flags

_MOST_LISTED = 50

_PROVED = Cell(say("Proved"), "good")
_CHECKED = Cell(say("Checked"), "good")
_OPEN = Cell(say("Left open"), "open")
_UNCHECKED = Cell(say("Not checked"), "quiet")


class Claim(NamedTuple):
    standing: Cell
    text: Text


def claims(context: Context) -> list[Claim]:
    return [
        *_stated(context),
        *_tables(context),
        *_arithmetic(context),
        *(_machine(context, context.rule.machine) if context.rule.machine else ()),
        *_contracts(context),
        _examples(context),
        *_sources(context),
        Claim(_UNCHECKED, say("Whether the rule says what you intend. Only you can judge that.")),
        Claim(
            _UNCHECKED,
            say(
                "Whether the generated code passes its tests, and a second program accepts the "
                "proofs. Those are separate steps, and this page does not know their results."
            ),
        ),
    ]


def headline(context: Context, made: Sequence[Claim]) -> Paragraph:
    """The line under the title."""
    doubts = sum(claim.standing == _OPEN for claim in made)
    warnings = len(context.checked.findings) + len(context.checked.remarks)
    if doubts or warnings:
        text = say(
            "Read “What was proved” before you approve. Claims left open: {doubts}. "
            "Warnings and remarks: {warnings}.",
            doubts=doubts,
            warnings=warnings,
        )
        return Paragraph(text, "open")
    if context.written.sets:
        text = say("Proved: the tables have no gap, no conflict and no row that never applies.")
    else:
        text = say("Proved: the units agree, and no figure grows too large.")
    said = [text, say("Whether the figures are right is for you to judge.")]
    if count := len(list(stated_claims(context.written, context.lexicon))):
        said.insert(
            1, say("Each claim that the rule makes is proved ({count} in all).", count=count)
        )
    if count := len(context.rule.origin.allowances):
        said.append(say("Warnings that the author accepts, with a reason: {count}.", count=count))
    return Paragraph(sentences(said), "good")


def assurance(context: Context, made: Sequence[Claim]) -> Iterator[Block]:
    yield Paragraph(
        say(
            "“Proved” holds for every case that the rule accepts. "
            "“Checked” holds only for what the line names."
        )
    )
    yield grid([say("Standing"), say("Claim")], made, "claims")
    checked = context.checked
    if checked.findings or checked.remarks:
        yield Heading(say("Warnings and remarks"))
        yield Bullets(_some([*map(_warning, checked.findings), *checked.remarks]))
    if allowances := context.rule.origin.allowances:
        yield Heading(say("Accepted warnings"))
        yield Bullets(list(map(_allowance, allowances)))


def _allowance(allowance: Allowance) -> Text:
    text = accepted_warning(allowance)
    return joined([named(allowance.table), text], ": ") if allowance.table else text


def _some(items: Sequence[Text]) -> list[Text]:
    return [*items[:_MOST_LISTED], *more(len(items), _MOST_LISTED, "rulec check")]


def _warning(finding: Finding) -> Text:
    labels = [span.label for span in finding.spans if span.label]
    where: list[Text] = [phrases.row_name(row) for row in finding.rows[:2]]
    where += [say("line {number} of the file", number=span.line) for span in finding.spans[:1]]
    heading = say(
        "{title} ({code}; {places}): {labels}.",
        title=title_of(finding.code),
        code=finding.code,
        places=listed(where),
        labels=listed(labels),
    )
    return sentences([heading, *finding.notes])


def _unless(claim: Prose, *exceptions: Prose | None) -> Claim:
    if found := [each for each in exceptions if each]:
        return Claim(_OPEN, sentences([claim, *found]))
    return Claim(_PROVED, claim)


def _stated(context: Context) -> Iterator[Claim]:
    for key, text in stated_claims(context.written, context.lexicon):
        is_open = not is_proved(key, context.rule, context.evidence)
        yield _unless(text, say("This was neither proved nor disproved.") if is_open else None)


def _tables(context: Context) -> Iterator[Claim]:
    if not (sets := context.written.sets):
        return
    written = [(group, context.rule.origin.tables[group.name]) for group in sets]
    no_gap = [say("No gap: for every value that tables decide, some row always fits.")]
    if lenient := [named(group.name) for group, text in written if may_fire_none(group, text)]:
        no_gap = [
            say("No gap: every value that tables decide is given in every case."),
            say("In {tables} no row need fit.", tables=listed(lenient)),
        ]
    yield Claim(_PROVED, sentences(no_gap))
    no_conflict = say("No conflict: where two rows fit, the rule states which one wins.")
    if any(text.policy not in ("unique", "first") for _, text in written):
        no_conflict = say(
            "No conflict: where two rows fit, the rule states which wins or how they combine."
        )
    undecided = context.checked.verdicts.undecided_pairs
    distinct = dict.fromkeys((one.written, other.written) for one, other in undecided)
    pairs = [joined(map(phrases.row_name, pair), " / ") for pair in distinct]
    yield _unless(
        no_conflict,
        say(
            "This is undecided for {pairs}. A case on which they disagree is refused.",
            pairs=joined(_some(pairs), "; "),
        )
        if pairs
        else None,
    )
    unknown = [row for row, reach in context.reach() if reach.unknown]
    dead = context.dead_rows
    yield _unless(
        say("No idle row: every row applies to some case."),
        say("These never apply: {rows}.", rows=_rows(dead)) if dead else None,
        say("This is undecided for {rows}.", rows=_rows(unknown)) if unknown else None,
    )


def _rows(rows: Sequence[RowId]) -> Prose:
    return listed(_some([phrases.row_name(row) for row in rows]))


def _units(rule: WrittenRule) -> Iterator[Claim]:
    dropped = dict.fromkeys((shown_name(rule, name), flag) for name, flag in dropped_flags(rule))
    if not dropped:
        yield Claim(_PROVED, say("Units, currencies and tax treatments are never mixed up."))
        return
    text = say(
        "Units and currencies are never mixed up. Nor are tax treatments, "
        "up to where a tax flag is dropped."
    )
    yield Claim(_PROVED, text)
    for name, flag in dropped:
        text = say(
            "`{name}` drops the tax flag `{flag}` ({meaning}), because its declared type has "
            "none. From there on, nothing stops that amount from meeting one of the other kind.",
            name=name,
            flag=flag,
            meaning=phrases.tax(flag),
        )
        yield Claim(_UNCHECKED, text)


def _arithmetic(context: Context) -> Iterator[Claim]:
    written = context.written
    yield from _units(context.rule)
    for stated in stated_flags(written):
        text = say(
            "Whether {amount} is truly {meaning}. The rule says so, and that is taken on trust.",
            amount=in_words(stated.operands[0], context.lexicon, ENCLOSED),
            meaning=phrases.tax(stated.operator),
        )
        yield Claim(_UNCHECKED, text)
    yield Claim(_PROVED, say("No figure grows too large for the generated code to hold exactly."))
    yield from (Claim(_PROVED, text) for text in _some(list(_defined(written, context.lexicon))))
    for item in written.items:
        if isinstance(item, NamedFormula) and item.keyword == "derive" and item.claim:
            limits = phrases.between(item.claim, item.type)
            yield Claim(_PROVED, say("`{name}` is always {limits}.", name=item.name, limits=limits))


def _defined(written: Unexpanded, lexicon: phrases.Lexicon) -> Iterator[Text]:
    """What must hold for the formulas to have a value. No rule passes its check without it."""
    used = [each for formula in written.formulas for each in operations(formula)]
    for divisor in dict.fromkeys(each.operands[1] for each in used if each.operator == "/"):
        if names_in_formulas(divisor):
            amount = in_words(divisor, lexicon, ENCLOSED)
            yield say("Wherever the rule divides by {amount}, that is not zero.", amount=amount)
    for radicand in dict.fromkeys(each.operands[0] for each in used if each.operator == "isqrt"):
        amount = in_words(radicand, lexicon, ENCLOSED)
        yield say("Wherever the root of {amount} is taken, that is not negative.", amount=amount)
    for shared in spreads_in(*written.formulas):
        yield say(
            "Before any further rounding, the shares of {total} add up to exactly that.",
            total=in_words(shared.operands[0], lexicon, ENCLOSED),
        )
    for name in dict.fromkeys(filter(None, (t.graduated for t in written.origin.tables.values()))):
        yield say("`{name}`, which is cut into slices, is never negative.", name=name)
    obligations = dict.fromkeys(written.origin.obligations.values())
    computed = [name for item in written.items for name in names_given(item)]
    gives_dates = bool(written.formulas) and any(written.types[n].kind == "date" for n in computed)
    if gives_dates or any(each.code == "E108" for each in obligations):
        yield say("Every date that is worked out lies within the years 1 to 9999.")
    for each in obligations:
        if each.code == "E043":
            test = condition_in_words(each.subject, lexicon)
            yield say("A condition of an applied rule always holds: {test}.", test=test)


def _machine(context: Context, machine: Machine) -> Iterator[Claim]:
    texts, state = {}, partial(state_name, context)
    if final := machine.final:
        ends = listed(map(state, final))
        texts["final"] = say("A case never leaves a final state: {states}.", states=ends)
        texts["finish"] = say("A case can always still reach a final state.")
    for number, never in enumerate(machine.never):
        texts[f"never:{number}"] = say(
            "Once a case has been in {earlier}, it is never in {later}.",
            earlier=phrases.either(map(state, never.after)),
            later=phrases.either(map(state, never.states)),
        )
    types = {output.name: output.type for output in context.rule.outputs}
    for number, once in enumerate(machine.once):
        texts[f"once:{number}"] = say(
            "In at most one step of a case, `{name}` is {test}.",
            name=once.output,
            test=phrases.condition(
                once.cell,
                context.rule.origin.once_cells[number],
                types[once.output],
                context.lexicon,
            ),
        )
    proof = context.evidence.machine
    for key, text in texts.items():
        holds = proof is not None and key not in proof.undecided
        yield _unless(text, None if holds else say("This was neither proved nor disproved."))


def _contracts(context: Context) -> Iterator[Claim]:
    undecided = any(finding.code == "W202" for finding in context.checked.findings)
    for contract in context.evidence.contracts:
        if not (inputs := contract["inputs"]):
            continue
        trees = [each["tree"] for each in inputs] + [tree for _, tree in contract["constraints"]]
        on_trust = undecided or None in trees or any(each["texts"] for each in inputs)
        yield _unless(
            say(
                "Each value that the caller's contract {file} allows for {names} is within that "
                "input's limits.",
                file=contract["file"],
                names=listed(named(each["name"]) for each in inputs),
            ),
            say("Part of this is undecided or taken on trust.")
            if on_trust or _trusts_a_filter(context.rule, contract["shape"])
            else None,
        )


def _trusts_a_filter(rule: Rule, shape: str) -> bool:
    return any(
        list(filter_notes(given.name, read.where))
        for given in rule.inputs
        if (read := given.projection) and read.shape == shape and read.where
    )


def _examples(context: Context) -> Claim:
    rule = context.rule
    if count := len(rule.examples) + sum(len(scenario.calls) for scenario in rule.scenarios):
        text = say(
            "The rule gives the answer of each worked example ({count} in all).", count=count
        )
        return Claim(_CHECKED, text)
    return Claim(
        _UNCHECKED, say("Whether the rule gives answers known beforehand. It has no examples.")
    )


def _has_a_figure(table: WrittenTable, cell: OutputCell) -> bool:
    formula = answer_formula(table, cell)
    return (
        any(isinstance(it, Figure) for it in leaves(formula))
        if formula
        else isinstance(cell, Number)
    )


def _sources(context: Context) -> Iterator[Claim]:
    rule = context.rule
    documents = {source.name for source in rule.origin.sources if source.kind == "file"}
    citations = [
        rule.origin.row(table.name, row.number).citation or rule.origin.tables[table.name].citation
        for group in context.written.sets
        for table, row in group.tried()
        if any(
            column.type.is_numeric and _has_a_figure(rule.origin.tables[table.name], cell)
            for cell, column in zip(row.outputs, group.outputs, strict=True)
        )
    ]
    compared = sum(bool(it and it.fragments and it.source in documents) for it in citations)
    if rule.origin.sources:
        yield Claim(_CHECKED, say("The stored sources have not changed since they were pinned."))
    cited = context.checked.cited
    if not (cited.agreed or cited.unplaced):
        yield Claim(
            _UNCHECKED, say("Whether the figures match a source. No row was compared with one.")
        )
        return
    said = [
        say(
            "Each of {agreed} amounts and thresholds equals the cell of the cited table at which "
            "its row stands. Of the {rows} rows that give an amount, {compared} cite a table.",
            agreed=cited.agreed,
            compared=compared,
            rows=len(citations),
        )
    ]
    if cited.unplaced:
        said.append(
            say(
                "Figures that could not be placed, and were not compared: {count}.",
                count=cited.unplaced,
            )
        )
    if any(finding.code == "W120" for finding in cited.findings):
        said.append(say("No row uses some of the table's values: see the warnings below."))
    yield Claim(_OPEN if said[1:] else _CHECKED, sentences(said))
    yield Claim(
        _UNCHECKED, say("Whether all else matches the source: formulas and the other rows.")
    )
