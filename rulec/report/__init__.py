"""Findings, the ledger of their codes, and their text and JSON forms."""
