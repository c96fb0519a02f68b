"""Outside agents: programs that play over MCP, and reach their model through our proxy."""
