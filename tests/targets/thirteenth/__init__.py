"""AWK, for rules with one truth value in and one small number out. Only a test uses it."""
