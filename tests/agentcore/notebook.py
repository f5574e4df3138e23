"""A tiny stateful toolbox for tests of the loop."""

import asyncio

from agentcore import Agent, Toolbox, from_object, hints


class Notebook:
    def __init__(self):
        self.notes, self.log = {1: "milk", 2: "eggs"}, []
        self.entered, self.gate = asyncio.Event(), asyncio.Event()
        self.gate.set()

    async def _pass(self, *entry):
        self.entered.set()
        await self.gate.wait()
        self.log.append(entry)

    @hints(effect="read")
    async def find(self, word: str = ""):
        """Find notes."""
        await self._pass("find", word)
        return [{"id": number} for number, text in self.notes.items() if word in text]

    @hints(effect="read")
    async def read(self, id: int):
        """Read a note."""
        await self._pass("read", id)
        return {"id": id, "text": self.notes[id]}

    @hints(effect="reversible")
    async def write(self, text: str):
        """Add a note."""
        await self._pass("write", text)
        self.notes[number := max(self.notes, default=0) + 1] = text
        return {"id": number}

    @hints(preview="read")
    async def burn(self, id: int):
        """Destroy a note."""
        await self._pass("burn", id)
        return {"burnt": self.notes.pop(id)}


def agent_for(notebook, server, *, model=None, **options):
    toolbox = Toolbox(from_object(notebook), embeddings=False)
    return Agent(model or server.model(), toolbox, **options)


async def collect(events):
    return [event async for event in events]


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]
