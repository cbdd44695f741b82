"""Editing notes, and the help that a model gives with their text and with prompts."""
