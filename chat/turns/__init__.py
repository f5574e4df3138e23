"""One turn of a conversation, whether it came by socket, MCP or a page. Start at `dispatch`."""
