"""Where our own data lives: paths, settings and SQLite."""
