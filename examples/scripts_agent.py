"""Talk to the programs that scripts.yaml lists: python -m examples.scripts_agent"""

import asyncio
import sys
from pathlib import Path

from agentcore import Agent, AgentError, Model, Toolbox, converse, from_scripts

if __name__ == "__main__":
    tools = from_scripts(Path(__file__).with_name("scripts.yaml"))
    try:
        asyncio.run(converse(Agent(Model.from_env(), Toolbox(tools))))
    except AgentError as error:
        sys.exit(str(error))
