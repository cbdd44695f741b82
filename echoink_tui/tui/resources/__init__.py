"""The tabs for skills, commands and MCP servers, and for approving the files of a vault."""
