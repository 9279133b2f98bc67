"""A run's report as CI wants it: self-contained, merged across shards, and in others' formats."""
