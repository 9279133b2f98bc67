"""The figures of a formula in an output cell, against the cells at which its row stands.

Only the figures are compared, and not how the formula combines them.
"""

from collections.abc import Sequence

from rulec.core.types import Value
from rulec.report.finding import say
from rulec.sources.answers import listed_cells
from rulec.sources.cited_rows import Amount
from rulec.sources.offers import Form, Offer
from rulec.sources.outcomes import AGREES, Outcome, unplaced
from rulec.sources.quantities import Fit


def figure_outcome(
    amount: Amount, offers: Sequence[Offer], formula: Sequence[Amount], is_firm: bool
) -> tuple[Outcome, Sequence[Offer]]:
    """With the cells that it accounts for.

    `offers` are the row's cells of the copy, read in the amount's unit. `is_firm` says that the
    copy has all of the row's words and bounds.
    """
    quantity = amount.quantity
    least = Fit.SAME if quantity.type.kind == "number" else Fit.BARE
    best = max([least, *(offer.fit for offer in offers)])
    offers = [offer for offer in offers if offer.fit == best and offer.form != Form.BLANK]
    if foreign := [offer for offer in offers if amount.value in offer.foreign]:
        why = say("{cell} is in another currency.", cell=foreign[0].cell)
        return Outcome("differs", why), foreign
    ours = {quantity.converted(each.value, each.quantity) for each in formula} - {None}
    others = [offer for offer in offers if _figures(offer) - ours]
    if equal := [offer for offer in offers if amount.value in _figures(offer)]:
        if doubt := next((each.doubt for each in equal if each.form == Form.PLAIN), None):
            return unplaced(doubt), equal
        # A figure that the formula lacks may be this one's true counterpart.
        missing = ours - {value for offer in offers for value in _figures(offer)}
        if others and not missing:
            why = say("it could be at any of {cells}", cells=listed_cells(offers))
            if len(offers) == 1:
                why = say("{cell} has a figure that the formula lacks", cell=offers[0].cell)
            return unplaced(why), equal
        return AGREES, equal
    if others and is_firm and best == Fit.SAME:
        return Outcome("differs", say("The copy has {cells}.", cells=listed_cells(others))), others
    return unplaced(say("the copy has no {figure} for this row", figure=amount.text)), ()


def _figures(offer: Offer) -> frozenset[Value]:
    return offer.values or offer.maybe
