"""Conversations, turns, queues and approvals, the same for every agent."""
