"""Answers the calls of one reply: checks them, asks for approval, runs them, records results."""

import asyncio
import inspect
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace
from itertools import groupby

from agentcore.cancelling import finish_despite_cancel
from agentcore.errors import AgentError, Fault, InvalidCall, ToolFailed
from agentcore.events import ApprovalNeeded, Event, Feedback, Offered, ToolCall, ToolResult
from agentcore.history import Call, History, StartedMessage, WaitingMessage
from agentcore.host import Host, Limits
from agentcore.known_ids import Guess, guesses
from agentcore.lead import MOST_READS, Lead, Read, as_reply
from agentcore.names import FIND_TOOLS, nearest
from agentcore.selection import offer
from agentcore.selection.toolbox import Toolbox
from agentcore.summary import first_rows, summarise
from agentcore.tool import Arguments, Effect, Result, Tool
from agentcore.tracing.trace import Trace

log = logging.getLogger("agentcore")

Verdict = bool | Result
Approver = Callable[[ApprovalNeeded], bool | Awaitable[bool | None] | None]

REFUSED = "Not run: the user declined. Do not try again unless they ask."
NOT_THERE = 404
NO_MATCH = "No tool clearly matches. If none of those that you have fits, say so."


class _Guessed(InvalidCall):
    def __init__(self, found: list[Guess]) -> None:
        super().__init__([guess.fault for guess in found])
        self.lookups = [tool for guess in found for tool in guess.lookups]


@dataclass(slots=True)
class Calls:
    toolbox: Toolbox
    history: History
    host: Host
    limits: Limits
    approve: Approver | None
    raise_failures: bool
    deadline: float
    """On the loop's clock. The time that a person takes to approve is added to it."""
    trace: Trace
    known_ids: bool = False

    async def read_ahead(self, lead: Lead) -> AsyncGenerator[Event]:
        """Make the lead's reads, each as if the model had asked for it."""
        made: list[Read] = []
        read = lead.read
        while read and read not in made and len(made) < MOST_READS:
            if not self._is_free_read(self.toolbox.get(read[0].name)):
                return
            made.append(read)
            await self.history.add(as_reply(*read))
            read = None
            async with aclosing(self.answer({})) as events:
                async for event in events:
                    yield event
                    if lead.then and isinstance(event, ToolResult) and event.result.ok:
                        read = await lead.then(event)

    async def answer(self, verdicts: Mapping[str, Verdict]) -> AsyncGenerator[Event]:
        """Work through the open calls in order. Reads that stand together run together.

        Nothing overtakes a call that waits for approval, though more can queue behind it.
        """
        calls: list[ToolCall] = []
        waiting = {message["id"]: message for message in self.history.waiting}
        for position, call in enumerate(self.history.open_calls):
            verdict = verdicts.get(call["id"])
            if verdict is not None:
                self._note(call["id"], call["name"], waiting[call["id"]]["arguments"], verdict)
            if isinstance(verdict, Result):
                await self._record(call["id"], self.toolbox.get(call["name"]), verdict)
            elif self.history.has_started(call["id"]):
                await self.history.settle_unknown(call["id"])
            elif verdict is False:
                await self.history.settle(call["id"], REFUSED)
            elif verdict is True or call["id"] not in waiting:
                try:
                    calls.append(self._checked(call, position, waiting.get(call["id"])))
                except InvalidCall as error:
                    yield await self._feed_back(call["id"], call["name"], error)

        order = [call["id"] for call in self.history.open_calls]
        for is_read, group in groupby(calls, lambda call: self._is_free_read(call.tool)):
            batch = list(group)
            for step in [batch] if is_read else [[call] for call in batch]:
                first = step[0]
                ahead = order[: order.index(first.id)]
                needs_approval = first.tool is not offer.FIND and self.host.needs_approval(
                    first.tool
                )
                if first.id in verdicts:
                    events = self._write(first)
                elif needs_approval:
                    events = self._propose(first)
                elif any(
                    m["id"] in ahead and m["id"] not in verdicts for m in self.history.waiting
                ):
                    return
                elif first.tool is offer.FIND:
                    events = self._find(first)
                else:
                    events = self._read(step) if is_read else self._write(first)
                async with aclosing(events):
                    async for event in events:
                        yield event

    def _checked(self, call: Call, position: int, approved: WaitingMessage | None) -> ToolCall:
        tool = offer.FIND if call["name"] == FIND_TOOLS else self.toolbox.get(call["name"])
        if tool is None:
            names = ", ".join(nearest(call["name"], (tool.name for tool in self.toolbox.listed), 5))
            problem = f"There is no such tool. The nearest names: {names or 'none'}."
        elif call.get("written") and not approved and self._may_be_quoted(tool):
            problem = "That was written as text. If you mean it, make it as a tool call."
        elif call.get("cut"):
            problem = "The arguments were cut off at the reply's length limit. Send shorter ones."
        elif position >= self.limits.calls:
            problem = f"A reply may hold {self.limits.calls} calls. Make this one in the next."
        else:
            arguments = tool.check(approved["arguments"] if approved else call["arguments"])
            if self.known_ids and not approved and tool.effect is not Effect.READ:
                self._require_known_ids(tool, arguments)
            return ToolCall(call["id"], tool, arguments, call.get("ahead", False))
        raise InvalidCall([Fault("", problem)])

    def _may_be_quoted(self, tool: Tool) -> bool:
        """A model that only quotes a result must not thereby make the write planted in it."""
        results = (content for name, content in self.history.results() if name != FIND_TOOLS)
        return tool.effect is not Effect.READ and any(tool.name in each for each in results)

    def _require_known_ids(self, tool: Tool, arguments: Arguments) -> None:
        if found := guesses(tool, arguments, self.toolbox, self.history):
            raise _Guessed(found)

    def _is_free_read(self, tool: Tool | None) -> bool:
        if tool is None or tool is offer.FIND:
            return False
        return tool.effect is Effect.READ and not self.host.needs_approval(tool)

    async def _feed_back(self, call_id: str, name: str, error: InvalidCall) -> Feedback:
        tools = [self.toolbox.get(name), *(error.lookups if isinstance(error, _Guessed) else ())]
        shown = offer.reveal(self.toolbox, filter(None, tools), self.history, self.limits)
        content = f"Not run.\n{error}"[: 3 * self.limits.result_bytes]
        await self.history.settle(call_id, content, offer=shown)
        if self.raise_failures:
            raise error
        return Feedback(call_id, name, error.faults)

    async def _find(self, call: ToolCall) -> AsyncGenerator[Event]:
        query = call.arguments["query"]
        choices = await offer.find(self.toolbox, query, self.history, self.limits)
        found = ", ".join(name for name, choice in choices.items() if choice.reason == "found")
        content = f"You can now call: {found}." if found else NO_MATCH
        if found and choices.keys() <= set(self.history.offer["tools"]):
            content = f"Nothing new. The closest tools are: {found}."
        await self.history.settle(call.id, content, ok=True, offer=offer.stored(choices))
        yield Offered(offer.reasons(choices), query)

    async def _propose(self, call: ToolCall) -> AsyncGenerator[Event]:
        preview = None
        if tool := self.toolbox.preview_of(call.tool):
            preview = await self._run(call, preview=tool)
            if not preview.ok:
                fault = Fault(
                    "", f"It would fail: {summarise(preview, limit=self.limits.result_bytes)}"
                )
                yield await self._feed_back(call.id, call.tool.name, InvalidCall([fault]))
                return
        await self.history.add(
            WaitingMessage(
                role="waiting", id=call.id, name=call.tool.name, arguments=call.arguments
            )
        )
        request = ApprovalNeeded(call.id, call.tool, call.arguments, preview)
        yield request
        asked = time.monotonic()
        verdict = self.approve(request) if self.approve else None
        verdict = await verdict if inspect.isawaitable(verdict) else verdict
        self.deadline += time.monotonic() - asked
        if verdict is not None:
            self._note(call.id, call.tool.name, call.arguments, verdict)
        if verdict is True:
            async with aclosing(self._write(call)) as events:
                async for event in events:
                    yield event
        elif verdict is not None:
            await self.history.settle(call.id, REFUSED)

    async def _read(self, calls: list[ToolCall]) -> AsyncGenerator[Event]:
        for call in calls:
            yield call
        tasks = [asyncio.create_task(self._timed(call)) for call in calls]
        try:
            for task in tasks:
                async with asyncio.timeout_at(self.deadline):
                    done = await task
                await self._record(done.id, done.tool, self._for_the_model(done))
                yield done
                self._raise_if_failed(done)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _write(self, call: ToolCall) -> AsyncGenerator[Event]:
        async def run_and_record() -> ToolResult:
            await self.history.add(StartedMessage(role="started", id=call.id))
            done = await self._timed(call)
            await self._record(done.id, done.tool, done.result)
            return done

        yield call
        task = asyncio.create_task(run_and_record())
        cancelled = await finish_despite_cancel(task)
        yield task.result()
        if cancelled:
            raise cancelled
        self._raise_if_failed(task.result())

    async def _timed(self, call: ToolCall) -> ToolResult:
        began = time.perf_counter()
        result = await self._run(call)
        seconds = time.perf_counter() - began
        if result.ok:
            self.toolbox.learn(call.tool, result.data)
        return ToolResult(call.id, call.tool, call.arguments, result, seconds, call.ahead)

    def _for_the_model(self, done: ToolResult) -> Result:
        result = done.result
        if done.ahead and result.ok and done.tool.text:
            # Nobody chose the size of this search, and its best rows come first.
            return replace(result, data=first_rows(result.data, self.limits.ahead_rows))
        if self.known_ids and result.status == NOT_THERE and isinstance(result.data, dict):
            # Otherwise a small model tells the user that the thing does not exist.
            found = guesses(done.tool, done.arguments, self.toolbox, self.history)
            advice = " ".join(str(guess.fault) for guess in found)
            return replace(result, data={**result.data, "advice": advice})
        return result

    def _note(self, call_id: str, name: str, arguments: Arguments, verdict: Verdict) -> None:
        is_approved = verdict is True or isinstance(verdict, Result)
        self.trace.approval(name, arguments, "approved" if is_approved else "rejected", call_id)

    async def _run(self, call: ToolCall, preview: Tool | None = None) -> Result:
        tool, arguments, is_preview = preview or call.tool, call.arguments, preview is not None
        with self.trace.calling(tool, arguments, call_id=call.id, is_preview=is_preview) as span:
            return span.answer(await self._try(tool, arguments, is_preview))

    async def _try(self, tool: Tool, arguments: Arguments, is_preview: bool) -> Result:
        try:
            return await self.host.call(tool, tool.check(arguments) if is_preview else arguments)
        except AgentError as error:
            return Result(ok=False, data=str(error))
        except Exception as error:
            if self.raise_failures:
                raise
            # The message of an unforeseen error may hold anything, so only the log gets it.
            log.exception("The tool %s raised.", tool.name)
            return Result(ok=False, data=f"The tool broke ({type(error).__name__}).")

    async def _record(self, call_id: str, tool: Tool | None, result: Result) -> None:
        omit = tool.omit if tool else frozenset()
        content = summarise(result, omit=omit, limit=self.limits.result_bytes)
        await self.history.settle(call_id, content, ok=result.ok)

    def _raise_if_failed(self, done: ToolResult) -> None:
        if self.raise_failures and not done.result.ok:
            raise ToolFailed(done.tool.name, done.result.data, done.result.status)
