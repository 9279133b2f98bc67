"""A typed rule in a small, closed set of operations: what is proved, certified and lowered.

It holds no written text and no position; `rulec.origin` has those. Each kind of part is a union or
a Literal, and code that takes one apart names every member, so mypy lists what a new one needs.
"""
