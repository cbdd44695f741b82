"""One module a feature, each with `register(workspace)`. They are found by scanning this folder."""
