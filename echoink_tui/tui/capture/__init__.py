"""The Bookmark action."""
