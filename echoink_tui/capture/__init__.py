"""Brings web pages and files into `raw/`. It needs no model, and only ever adds files."""
