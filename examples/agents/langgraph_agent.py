"""LangChain's agent, which runs on LangGraph. It calls its model by Anthropic Messages, streamed.

pip install langchain langchain-anthropic langchain-mcp-adapters
sixtries eval --model MODEL --agent langgraph="python langgraph_agent.py"
"""

import asyncio
import os
import sys

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_mcp_adapters.client import MultiServerMCPClient


async def main():
    game = {"transport": "streamable_http", "url": os.environ["SIXTRIES_MCP_URL"]}
    tools = await MultiServerMCPClient({"game": game}).get_tools()
    model = ChatAnthropic(model=os.environ["SIXTRIES_MODEL"], streaming=True)
    agent = create_agent(model, tools)
    state = await agent.ainvoke({"messages": [("user", sys.stdin.read())]})
    print(state["messages"][-1].text)


asyncio.run(main())
