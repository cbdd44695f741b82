"""What an agent is doing underneath: its status, its raw traffic, and diagnostics."""
