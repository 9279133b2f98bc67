"""Decides a trend: that an output never falls, or never rises, as an input rises.

presence    restates a trend on an optional input or output
nodes       a rule's values as a graph of a few operations on integers
graph       builds that graph from the core
pieces      bounds each value in two calls, and how far it rises from one to the other
tabulating  lists the values that depend only on the input, where such bounds are poor
cancelling  tightens such a bound where values move together
splitting   cuts the pairs of calls into pieces until those bounds settle each
holes       the values of the input that the claim leaves out, between two that it speaks of
pairs       asks the solver about the pieces that are left, and runs the calls that it finds
deciding    takes a trend through all these
"""

from rulec.prove.trends.deciding import Trends
from rulec.prove.trends.pairs import Broken

__all__ = ["Broken", "Trends"]
