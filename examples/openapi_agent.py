"""Ask any API one question: python -m examples.openapi_agent SPEC BASE_URL QUESTION"""

import asyncio
import sys

from agentcore import (
    Agent,
    AgentError,
    ApprovalNeeded,
    Model,
    Text,
    Toolbox,
    ToolCall,
    from_openapi,
)


async def main(spec: str, base_url: str, question: str) -> None:
    agent = Agent(Model.from_env(), Toolbox(from_openapi(spec, base_url=base_url)))
    async for event in agent.run(question):
        match event:
            case Text(delta=delta):
                print(delta, end="", flush=True)
            case ToolCall(tool=tool, arguments=arguments):
                print(f"[{tool.name} {arguments}]")
            case ApprovalNeeded(tool=tool):
                print(f"[{tool.name} changes something, so it waits for `agent.resume`]")
    print()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    try:
        asyncio.run(main(*sys.argv[1:]))
    except AgentError as error:
        sys.exit(str(error))
