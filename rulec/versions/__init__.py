"""What `diff`, `replay` and publishing share about the versions of a rule.

version     a checked rule, and the conversion of its values to another version's units
interface   what callers depend on, and how it differs between versions
phrases     the wording that the reports of `diff` and `replay` have in common
"""
