"""The built-in agent: an ACP subprocess that searches and takes notes, with no model."""
