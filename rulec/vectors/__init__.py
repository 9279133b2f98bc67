"""Test calls with their expected answers, and the audit of how much of a rule they cover."""

from rulec.vectors.auditing import Coverage, audit, cover
from rulec.vectors.suite import ENDINGS, build_suite

__all__ = ["ENDINGS", "Coverage", "audit", "build_suite", "cover"]
