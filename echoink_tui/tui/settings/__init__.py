"""The searchable screen over the settings file."""
