"""The environment as a Model Context Protocol server, which `sixtries mcp` runs."""
