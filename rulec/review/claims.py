"""Puts in words what a rule claims of itself: its `claim` lines and the ranges of its outputs."""

from collections.abc import Iterator

from rulec.core.extents import extents
from rulec.core.rule import Trend
from rulec.origin.formulas import Formula, operations
from rulec.origin.unexpanded import Unexpanded, names_in_formulas
from rulec.origin.written import WrittenRule
from rulec.prove import Evidence
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, sentences
from rulec.review.formulas import condition_in_words
from rulec.review.phrases import Lexicon


def stated_claims(written: Unexpanded, lexicon: Lexicon) -> Iterator[tuple[str | int, Prose]]:
    """Each with its key: the name of its obligation, or its position among the trends."""
    for name, obligation in written.origin.obligations.items():
        if obligation.is_claim:
            test = for_each_item(obligation.subject, written, lexicon)
            yield name, say("It always holds that {test}.", test=test)
    for at, trend in enumerate(written.rule.trends):
        yield at, _trend(trend, written.origin.trends[at], lexicon)


def is_proved(key: str | int, rule: WrittenRule, evidence: Evidence) -> bool:
    """Only evidence counts, since the warning of an undecided claim may have been accepted."""
    if isinstance(key, int):
        return key < len(evidence.trends) and evidence.trends[key]
    return "above" in evidence.definitions.get(key, {}) or extents(rule)[key].high <= 0


def for_each_item(condition: Formula, written: Unexpanded, lexicon: Lexicon) -> Text:
    """A condition, and the list whose items it speaks of, if any."""
    test, names = condition_in_words(condition, lexicon), names_in_formulas(condition)
    lists = [written.per_element[name] for name in names if name in written.per_element]
    if all(each.operator != "size" for each in operations(condition)):
        lists += (name for name in names if name in written.origin.collected)
    return say("{test}, for each item of `{name}`", test=test, name=lists[0]) if lists else test


def _trend(trend: Trend, when: Formula | None, lexicon: Lexicon) -> Prose:
    output, given = trend.output, trend.input
    if trend.never == "falls":
        said = say(
            "`{output}` never falls as `{input}` rises, the other inputs being equal.",
            output=output,
            input=given,
        )
    else:
        said = say(
            "`{output}` never rises as `{input}` rises, the other inputs being equal.",
            output=output,
            input=given,
        )
    if when is None:
        return said
    test = condition_in_words(when, lexicon)
    return sentences([said, say("This is claimed only among cases in which {test}.", test=test)])
