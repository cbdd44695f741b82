"""A conversation on screen: composer, queue, approvals and the agent's status."""
