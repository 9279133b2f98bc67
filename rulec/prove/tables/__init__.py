"""Decides whether a definition set has gaps, overlaps or dead rows."""
