"""Skills, commands, custom agents and MCP servers, the same for every agent."""
