"""The wiki that agents maintain and code verifies."""
