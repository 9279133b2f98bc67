"""Notes that help with a mistyped word."""

from collections.abc import Iterable
from itertools import islice

from rulec.report.finding import Prose, abridged, say

_MOST_COMPARED = 2_000


def nearest(word: str, known: Iterable[str]) -> tuple[Prose, ...]:
    """A note with the closest spelling, if one is close."""
    from difflib import get_close_matches

    by_folded = {name.casefold()[:80]: name for name in islice(known, _MOST_COMPARED)}
    matches = get_close_matches(word.casefold()[:80], by_folded, n=1)
    return tuple(say("Did you mean `{name}`?", name=by_folded[match]) for match in matches)


def listed(words: Iterable[str]) -> str:
    return abridged([f"`{word}`" for word in words])
