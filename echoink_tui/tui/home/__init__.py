"""Home: the vault at a glance, and a stream of its notes."""
