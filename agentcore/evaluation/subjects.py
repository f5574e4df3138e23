"""What is under test: something that can hold a conversation, from the same start each time."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Protocol

from agentcore.agent import Agent
from agentcore.evaluation.cases import Case
from agentcore.evaluation.setups import Setup
from agentcore.events import Event
from agentcore.host import Limits
from agentcore.selection.toolbox import Toolbox
from agentcore.tool import Arguments, Result

Watcher = Callable[[Event], None]


class Session(Protocol):
    """One conversation."""

    @property
    def toolbox(self) -> Toolbox:
        """The tools that its user has."""

    async def say(self, text: str, watch: Watcher) -> None:
        """Run a turn to its end, with every approval granted. Raises `AgentError` if it fails."""

    async def call(self, tool: str, arguments: Arguments) -> Result:
        """Make a call as the user, outside the conversation."""


class Subject(Protocol):
    @property
    def toolbox(self) -> Toolbox:
        """The tools of all users."""

    def user_fault(self, user: str) -> str | None:
        """Why a case cannot have this `user`, if it cannot."""

    def open(self, case: Case, setup: Setup) -> AbstractAsyncContextManager[Session]:
        """A new conversation, on which no earlier trial has left a mark."""


@dataclass
class ToolboxSubject:
    """A plain `Agent` on a toolbox. Its writes really run, so give it a copy of your data."""

    toolbox: Toolbox
    reset: Callable[[str], object] = lambda _user: None
    """Called before each trial with the case's `user`, to put the data back as it was."""
    instructions: str = ""
    limits: Limits | None = None

    def user_fault(self, user: str) -> str | None:
        return None

    @asynccontextmanager
    async def open(self, case: Case, setup: Setup) -> AsyncIterator[Session]:
        self.reset(case.user)
        yield _AgentSession(
            Agent(
                setup.model,
                self.toolbox,
                instructions=self.instructions
                if setup.instructions is None
                else setup.instructions,
                limits=self.limits,
                approve=lambda _request: True,
            )
        )


@dataclass
class _AgentSession:
    agent: Agent

    @property
    def toolbox(self) -> Toolbox:
        return self.agent.toolbox

    async def say(self, text: str, watch: Watcher) -> None:
        async with aclosing(self.agent.run(text)) as events:
            async for event in events:
                watch(event)

    async def call(self, tool: str, arguments: Arguments) -> Result:
        return await self.toolbox[tool].call(arguments)
