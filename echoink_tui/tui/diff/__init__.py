"""The view of a difference between two texts, for reviews and approvals."""
