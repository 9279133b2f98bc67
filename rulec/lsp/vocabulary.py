"""The words that the language gives a meaning, by their part of speech."""

from rulec.core.expressions import ACCUMULATOR
from rulec.core.units import KINDS_WITH_UNITS
from rulec.front.syntax.grammar import keywords
from rulec.front.syntax.words import PLAIN_TYPES, SHADOWED_TYPES
from rulec.front.types.functions import FUNCTION_NAMES

FUNCTIONS = frozenset(FUNCTION_NAMES)
TYPES = frozenset((*PLAIN_TYPES, *SHADOWED_TYPES, *KINDS_WITH_UNITS, "rate"))
TAX_FLAGS = ("incl_tax", "excl_tax")
KEYWORDS = frozenset((*keywords(), ACCUMULATOR, *TAX_FLAGS))
