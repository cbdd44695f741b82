"""Jobs that run by the clock, each at most once for a slot."""
