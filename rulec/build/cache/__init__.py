"""Shares results between checkouts, each stored under the digest of all that decides it."""
