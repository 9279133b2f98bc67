"""Puts in words what is worked out over a whole list: a count, a sum, an extreme or a fold."""

from rulec.core.rule import Action
from rulec.origin.written import WrittenReduction
from rulec.report.finding import Prose, say
from rulec.report.inline import Text
from rulec.review.formulas import condition_in_words, in_words
from rulec.review.phrases import Lexicon


def reduction_in_words(reduction: WrittenReduction, lexicon: Lexicon) -> Prose:
    """Of a fold, only how it starts. `arms` and `endings` have the rest."""
    column, items = reduction.column, say("the items of `{name}`", name=reduction.over)
    if reduction.where:
        test = condition_in_words(reduction.where, lexicon)
        items = say("the items of `{name}` in which {test}", name=reduction.over, test=test)
    empty = in_words(reduction.empty, lexicon) if reduction.empty else ""
    match reduction.keyword:
        case "count":
            return say("the number of {items}", items=items)
        case "sum":
            return say("the total of `{column}` over {items}", column=column, items=items)
        case "min":
            return say(
                "the least `{column}` among {items}; if there are none, {other}",
                column=column,
                items=items,
                other=empty,
            )
        case "max":
            return say(
                "the greatest `{column}` among {items}; if there are none, {other}",
                column=column,
                items=items,
                other=empty,
            )
        case "fold":
            return say(
                "Go through `{items}` in order. Each item's `{column}` says what to do.",
                items=reduction.over,
                column=column,
            )


def arms(fold: WrittenReduction, lexicon: Lexicon) -> dict[str, Prose]:
    """By the value of its column."""
    return {
        case: _action(action, *(in_words(each, lexicon) for each in fold.arms[case]))
        for case, action in fold.actions.items()
    }


def endings(fold: WrittenReduction, lexicon: Lexicon) -> list[Prose]:
    empty, exhausted = (in_words(fold.arms[case][0], lexicon) for case in ("empty", "exhausted"))
    return [
        say("With no items, the answer is {amount}.", amount=empty),
        say("Unless an item gave the answer at once, it is {amount}.", amount=exhausted),
    ]


def _action(action: Action, amount: Text = "", key: Text = "") -> Prose:
    match action:
        case "next":
            return say("Go on to the next item.")
        case "stop":
            return say("Look at no more items.")
        case "stop_with":
            return say("Answer {amount} at once.", amount=amount)
        case "take_first":
            return say("Take {amount}, unless something is already taken.", amount=amount)
        case "take_unique":
            return say(
                "Take {amount}. If something is already taken, refuse the case.", amount=amount
            )
        case "keep_max":
            return say(
                "Keep {amount} if its {key} is the greatest so far. "
                "On a tie the earlier one stays.",
                amount=amount,
                key=key,
            )
