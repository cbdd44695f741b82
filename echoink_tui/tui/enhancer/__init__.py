"""Improves the draft in the composer."""
