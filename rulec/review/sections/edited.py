"""Lists the edits since an earlier version that tables and formulas cannot show themselves."""

from collections import Counter
from collections.abc import Iterator

from rulec.core.rule import Definition
from rulec.origin.written import WrittenRule
from rulec.report.document import Block, Bullets, Heading, Paragraph
from rulec.report.finding import say
from rulec.report.inline import Text, joined, listed_names, named
from rulec.review import phrases
from rulec.review.context import shown_name
from rulec.review.edits import Edits


def edited(old: WrittenRule, new: WrittenRule, edits: Edits) -> Iterator[Block]:
    items = [*_tables(edits), *_formulas(old, new)]
    for described in (_roundings, _groups):
        before, after = described(old), described(new)
        changed = (name for name in after if name in before and before[name] != after[name])
        items += (_reworded(name, after[name], before[name]) for name in changed)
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


def _roundings(rule: WrittenRule) -> dict[str, Text]:
    return {
        output.name: phrases.rounded(how.mode, phrases.figure(how.grid, output.type))
        for output in rule.outputs
        if (how := output.rounding)
    }


def _groups(rule: WrittenRule) -> dict[str, Text]:
    return {group.name: listed_names(group.members) for group in rule.origin.groups}


def _reworded(name: str, now: Text, then: Text) -> Text:
    return joined([named(name), phrases.edited(now, then)], ": ")
