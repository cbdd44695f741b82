"""Markdown as terminal lines, and the view that paints only the visible ones."""
