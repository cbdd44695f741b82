"""What the user has taught their agents, kept in the vault in the Memory V2 format."""
