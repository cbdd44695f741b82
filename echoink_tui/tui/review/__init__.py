"""Reviewing and undoing what turns changed."""
