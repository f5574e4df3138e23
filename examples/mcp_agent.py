"""Talk to an MCP server: python -m examples.mcp_agent URL, or ... COMMAND [ARGUMENT ...]"""

import asyncio
import sys

from agentcore import Agent, AgentError, Model, Toolbox, converse, from_mcp


async def main(words: list[str]) -> None:
    async with from_mcp(words[0] if words[0].startswith("http") else words) as tools:
        await converse(Agent(Model.from_env(), Toolbox(tools)))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        asyncio.run(main(sys.argv[1:]))
    except AgentError as error:
        sys.exit(str(error))
