"""Requests, events and the reducer: the words that every layer shares."""
