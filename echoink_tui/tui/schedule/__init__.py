"""The schedules on Home, and their list."""
