"""One open vault: wires the parts together."""
