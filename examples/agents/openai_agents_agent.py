"""An agent of the OpenAI Agents SDK. It calls its model by Responses.

pip install openai-agents
sixtries eval --model MODEL --agent sdk="python openai_agents_agent.py"
"""

import asyncio
import os
import sys

from agents import Agent, OpenAIProvider, RunConfig, Runner
from agents.mcp import MCPServerStreamableHttp


async def main():
    # The default provider would take the first part of a name such as Qwen/Qwen3 for a prefix.
    config = RunConfig(model_provider=OpenAIProvider(), tracing_disabled=True)
    address = {"url": os.environ["SIXTRIES_MCP_URL"]}
    async with MCPServerStreamableHttp(address, client_session_timeout_seconds=None) as game:
        agent = Agent("Player", model=os.environ["SIXTRIES_MODEL"], mcp_servers=[game])
        run = await Runner.run(agent, sys.stdin.read(), max_turns=None, run_config=config)
    print(run.final_output)


asyncio.run(main())
