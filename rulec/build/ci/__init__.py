"""Merges the reports of shards, and writes a run's report in the formats that CI reads."""
