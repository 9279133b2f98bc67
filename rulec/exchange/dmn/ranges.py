"""Guesses ranges for the inputs of formulas. DMN needs none, but a rule computes in 64 bits."""

from rulec.exchange.dmn.outline import Outline

_LIMITS = [10**power for power in range(9, 1, -1)]


def limit_inputs(outline: Outline) -> None:
    """All get the widest limit that fits. Then each in turn grows tenfold, while that fits."""
    inputs = [each for each in outline.inputs if each.name.text in outline.computed_with]
    if not inputs or _fits(outline):
        return
    for limit in _LIMITS:
        outline.largest = dict.fromkeys(inputs, limit)
        if _fits(outline):
            break
    else:  # narrowing is no cure, and `check` will show the cause
        outline.largest = dict.fromkeys(inputs, _LIMITS[0])
        return
    growing = [each for each in inputs if each.sort.is_numeric]
    for each in growing:
        if outline.largest[each] < _LIMITS[0]:
            outline.largest[each] *= 10
            if _fits(outline):
                growing.append(each)
            else:
                outline.largest[each] //= 10


def _fits(outline: Outline) -> bool:
    return all(error.code != "E108" for error in outline.errors())
