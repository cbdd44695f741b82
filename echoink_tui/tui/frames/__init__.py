"""Makes Textual's frames cheap. It leans on private names, so Textual is held to one version."""
