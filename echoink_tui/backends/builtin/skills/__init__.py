"""What the built-in agent can do besides quoting, one module a skill.

Each has `respond(turn) -> bool`, which says whether the request was one for it. They are
tried in order of name on every prompt, so each imports its heavy parts only when it acts.
"""
