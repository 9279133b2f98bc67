"""Lists the edits since an earlier version that tables and formulas cannot show themselves."""

from collections import Counter
from collections.abc import Iterator, Mapping

from rulec.core.rule import Definition, Rule
from rulec.origin.written import WrittenRule
from rulec.report.document import Block, Bullets, Heading, Paragraph
from rulec.report.finding import say
from rulec.report.inline import Text, joined, listed_names, named
from rulec.review import phrases
from rulec.review.context import shown_name
from rulec.review.edits import Edits


def edited(old: WrittenRule, new: WrittenRule, edits: Edits) -> Iterator[Block]:
    items = [*_tables(edits), *_formulas(old, new), *_roundings(old, new), *_groups(old, new)]
    if items:
        yield Heading(say("What was edited"))
        yield Bullets(items)
        text = say("This list is a guide, and may leave out other kinds of edit.")
        yield Paragraph(text, "quiet")


def _tables(edits: Edits) -> Iterator[Text]:
    counts = Counter(row.table for row in edits.was)
    counts.update({table: len(rows) for table, rows in edits.removed.items()})
    for table, count in counts.items():
        yield say(
            "Rows of `{table}` that are changed, new or removed: {count}. They are marked below.",
            table=table,
            count=count,
        )
    yield from (say("The rows of `{name}` are in another order.", name=n) for n in edits.reordered)
    yield from (say("The columns of `{name}` have changed.", name=n) for n in edits.other_columns)
    yield from (say("`{name}` is new.", name=name) for name in edits.added)
    yield from (say("`{name}` was removed.", name=name) for name in edits.dropped)


def _formulas(old: WrittenRule, new: WrittenRule) -> Iterator[Text]:
    before, after = (
        {s.name: phrases.formula(s.expression) for s in rule.items() if isinstance(s, Definition)}
        for rule in (old, new)
    )
    for name in after | before:
        if name not in before:
            yield say("`{name}` is new.", name=shown_name(new, name))
        elif name not in after:
            yield say("`{name}` was removed.", name=shown_name(old, name))
        elif before[name] != after[name]:
            yield _reworded(shown_name(new, name), after[name], before[name])


def _roundings(old: Rule, new: Rule) -> Iterator[Text]:
    before, after = (
        {
            each.name: phrases.rounded(how.mode, phrases.figure(how.grid, each.type))
            for each in rule.outputs
            if (how := each.rounding)
        }
        for rule in (old, new)
    )
    yield from _differing(before, after)


def _groups(old: WrittenRule, new: WrittenRule) -> Iterator[Text]:
    before, after = ({g.name: listed_names(g.members) for g in r.origin.groups} for r in (old, new))
    yield from _differing(before, after)


def _differing(before: Mapping[str, Text], after: Mapping[str, Text]) -> Iterator[Text]:
    for name, now in after.items():
        if before.get(name, now) != now:
            yield _reworded(name, now, before[name])


def _reworded(name: str, now: Text, then: Text) -> Text:
    return joined([named(name), phrases.edited(now, then)], ": ")
