"""A tool-calling agent of smolagents. It calls its model by Chat Completions.

pip install "smolagents[mcp,openai]" "mcp<2"
sixtries eval --model MODEL --agent smol="python smolagents_agent.py"

Its MCP client, mcpadapt, cannot import mcp 2, which sixtries needs. So give it a venv of its own.
"""

import os
import sys

from smolagents import MCPClient, OpenAIModel, ToolCallingAgent

game = {"transport": "streamable-http", "url": os.environ["SIXTRIES_MCP_URL"]}
with MCPClient(game, structured_output=False) as tools:
    model = OpenAIModel(os.environ["SIXTRIES_MODEL"])
    # A game can take more than the default of 20 steps, and sixtries has a limit of its own.
    agent = ToolCallingAgent(tools, model, max_steps=sys.maxsize, max_tool_threads=1)
    agent.run(sys.stdin.read())
