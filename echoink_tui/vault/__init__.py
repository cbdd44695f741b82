"""Notes, links, search and watching."""
