"""Ways to find a note: quick open, search and the file tree."""
