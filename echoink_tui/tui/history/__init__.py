"""Past conversations: finding them, and all that can be done with one."""
