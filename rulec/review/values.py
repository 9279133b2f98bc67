"""Puts in words how a named value that no table gives is worked out."""

from rulec.core.expressions import Default, Literal, Remap, Round, subexpressions
from rulec.core.rule import Definition
from rulec.origin.formulas import Operation
from rulec.origin.unexpanded import NamedFormula, NamedReduction, Unexpanded
from rulec.report.finding import say
from rulec.report.inline import Text, becomes, listed, named
from rulec.review import phrases
from rulec.review.formulas import in_words, literal_in_words, rounded_amount
from rulec.review.phrases import Lexicon
from rulec.review.reductions import reduction_in_words


def value_in_words(
    item: NamedFormula | NamedReduction | Definition, written: Unexpanded, lexicon: Lexicon
) -> Text:
    if isinstance(item, NamedReduction):
        return reduction_in_words(item.written, lexicon)
    if isinstance(item, Definition) or item.type.is_list:  # only an `apply` names a list anew
        return _passed_on(item, written, lexicon)
    formula = item.formula
    if item.type.kind == "bool" and isinstance(formula, Operation) and formula.operator != "if":
        return say("yes if {test}, and otherwise no", test=in_words(formula, lexicon))
    return in_words(formula, lexicon)


def _passed_on(item: Definition | NamedFormula, written: Unexpanded, lexicon: Lexicon) -> Text:
    """What an `apply` gives its rule or takes from it. A change of unit leaves it as it is."""
    whole = item.expression if isinstance(item, Definition) else None
    if isinstance(whole, Literal):
        return literal_in_words(whole, lexicon)
    (source,) = written.reads(item)
    text: Text = named(source)
    nodes = [node for part in written.expansion(item.name) for node in subexpressions(part)]
    if remap := next((node for node in nodes if isinstance(node, Remap)), None):
        images = (
            becomes(
                phrases.value(one, written.types[source], lexicon),
                phrases.value(other, item.type, lexicon),
            )
            for one, other in remap.pairs
        )
        text = say("`{name}`, read as: {images}", name=source, images=listed(images))
    # Our own output rounds a list's items, and says so itself.
    if whole and (rounding := next((node for node in nodes if isinstance(node, Round)), None)):
        text = rounded_amount(text, rounding.mode, literal_in_words(rounding.grid, lexicon))
    if isinstance(whole, Default):
        fallback = literal_in_words(whole.fallback, lexicon)
        return say("{amount}; if that is not given, {other}", amount=text, other=fallback)
    return text
