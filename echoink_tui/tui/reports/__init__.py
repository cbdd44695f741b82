"""Making and opening the journal entry and the weekly reviews."""
