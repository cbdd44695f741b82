"""The Knowledge tab: its channel, health panel, sources and review of claims."""
