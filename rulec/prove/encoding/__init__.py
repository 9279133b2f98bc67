"""Encodes a rule as integer variables, linear facts and choices for the solver."""
