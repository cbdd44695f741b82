"""Timings of what a user waits for. `make bench` runs them all, `make bench ONLY=name` one."""
