"""Measures terminal chat clients from outside: runs each in a pty and reads its screen."""
