"""Decides the claims of a state machine over all its runs."""
