"""Proves with Z3 that a lowered program computes its rule, for every admitted call."""
