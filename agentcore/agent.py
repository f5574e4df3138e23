"""The loop: select tools, ask the model, answer its calls, and go round until it has answered."""

import asyncio
import copy
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, cast, overload

from agentcore.answer import Answer, in_words, typed
from agentcore.calls import Approver, Calls, Verdict
from agentcore.errors import AgentError
from agentcore.events import Done, Event, Feedback, Offered, Replied, Retrying, Text
from agentcore.history import AssistantMessage, History, Message, new_call_id
from agentcore.host import Host, Limits
from agentcore.lead import Lead
from agentcore.models.model import Model
from agentcore.models.pictures import named
from agentcore.models.wire import Prompt
from agentcore.names import FIND_TOOLS
from agentcore.selection import offer
from agentcore.selection.toolbox import Toolbox
from agentcore.tool import Result, Tool
from agentcore.tracing.telemetry import export_trace
from agentcore.tracing.trace import Trace
from agentcore.window import window
from agentcore.written_calls import screened

T = TypeVar("T")

INSTRUCTIONS = files("agentcore").joinpath("instructions.md").read_text("utf-8").strip()


class Agent:
    """One conversation between a user, a model and a toolbox. It is cheap to make.

    To stop a turn, cancel the task that iterates it. The model request ends. A write under way
    finishes, is recorded and yields its `ToolResult` before the cancellation goes on.

    Args:
        toolbox: Or a list of tools. Share a `Toolbox` of many, which has an index to build.
        instructions: Added to the built-in ones. Keep them the same from turn to turn, for
            providers' prompt caches; what changes belongs in `run`'s `context`.
        history: An earlier conversation to go on with.
        approve: Asked after each `ApprovalNeeded`. True runs the call and False refuses it.
            With None, or with no `approve`, the turn ends and `resume` takes the verdict.
        raise_failures: Raise `InvalidCall` and `ToolFailed` instead of telling the model.
        known_ids: Send a write back if it holds an id that no result, `context` or user gave.
        trace: Takes the spans, for you to keep and export. Without it, each turn has its own,
            which goes to OpenTelemetry if that is set up.
    """

    def __init__(
        self,
        model: Model,
        toolbox: Toolbox | Iterable[Tool] = (),
        *,
        instructions: str = "",
        history: History | Iterable[Message] | None = None,
        host: Host | None = None,
        limits: Limits | None = None,
        approve: Approver | None = None,
        raise_failures: bool = False,
        known_ids: bool = False,
        trace: Trace | None = None,
    ) -> None:
        if not hasattr(model, "stream"):
            raise TypeError("The first argument is a Model, such as `Model.from_env()`.")
        self.toolbox = toolbox if isinstance(toolbox, Toolbox) else Toolbox(toolbox)
        self.model, self.instructions = model, instructions
        self.history = history if isinstance(history, History) else History(history or ())
        self.host = host or Host()
        self.limits = _within(limits or Limits(), model.context, len(instructions))
        self.approve, self.raise_failures, self.trace = approve, raise_failures, trace
        self.known_ids = known_ids

    @overload
    async def ask(self, text: str = "", *, output: type[T], **message: Any) -> Answer[T]: ...
    @overload
    async def ask(self, text: str = "", **message: Any) -> Answer[Any]: ...
    async def ask(
        self,
        text: str = "",
        *,
        output: Any = str,
        verdicts: Mapping[str, Verdict] | None = None,
        **message: Any,
    ) -> Answer[Any]:
        """A whole turn: `run` with `text` and its options, or `resume` with `verdicts`.

        `output` is any type that pydantic validates. The model is told each fault in its answer,
        and `InvalidOutput` is raised once `Limits.retries` are spent.
        """
        agent, tool = self, None
        if output is not str:
            from agentcore.output import output_tool  # Here, because pydantic is slow to import.

            agent, tool = copy.copy(self), output_tool(output)
            agent.toolbox = self.toolbox.pinning(tool)
        if verdicts is not None and (text or message):
            raise TypeError("Give a message or verdicts: a new message withdraws what waits.")
        turn = agent.run(text, **message) if verdicts is None else agent.resume(verdicts)
        if tool is None:
            return await in_words(turn)
        return await typed(turn, tool, self.history, agent.run, self.limits.retries)

    @overload
    def ask_sync(self, text: str = "", *, output: type[T], **options: Any) -> Answer[T]: ...
    @overload
    def ask_sync(self, text: str = "", **options: Any) -> Answer[Any]: ...
    def ask_sync(self, text: str = "", **options: Any) -> Answer[Any]:
        """`ask`, for a program that runs no event loop."""
        return asyncio.run(self.ask(text, **options))

    async def run(
        self,
        text: str,
        *,
        context: str = "",
        pictures: Sequence[str | Path] = (),
        lead: Lead | None = None,
    ) -> AsyncGenerator[Event]:
        """Answer a message. `context` holds what changes, such as the date or the current page.

        `pictures` are files, URLs such as `data_url` makes, or names that `Host.picture` knows.
        Calls that still wait for approval are withdrawn. Raises `ModelError` if the model fails.
        """
        if not isinstance(text, str) or isinstance(pictures, str | Path):
            raise TypeError("A message is a text. Pictures go beside it, as `pictures=[...]`.")
        names = [named(picture) for picture in pictures]
        trace = self.trace or Trace()
        trace.turn.content.update(prompt=text, context=context)
        choices = await offer.choose(self.toolbox, text, self.history, self.limits, lead)
        await self.history.say(text, context=context, pictures=names, offer=offer.stored(choices))
        trace.note(offered := Offered(offer.reasons(choices)))
        yield offered
        async with aclosing(self._turn({}, trace, lead)) as events:
            async for event in events:
                yield event

    def resume(self, verdicts: Mapping[str, Verdict] | None = None) -> AsyncGenerator[Event]:
        """Go on with a turn that paused or failed, here or in another process.

        By call id, True runs a waiting call, False refuses it, and a `Result` says that the host
        has run it. While other calls still wait, the turn ends again without a model request.
        """
        waiting = {message["id"] for message in self.history.waiting}
        for call_id, verdict in (verdicts or {}).items():
            if not isinstance(verdict, bool | Result):
                raise TypeError("A verdict is True, False or a Result.")
            if call_id not in waiting:
                raise AgentError(f"The call {call_id} is not waiting for approval.")
        return self._turn(verdicts or {}, self.trace or Trace())

    async def _turn(
        self, verdicts: Mapping[str, Verdict], trace: Trace, lead: Lead | None = None
    ) -> AsyncGenerator[Event]:
        now = asyncio.get_running_loop().time
        deadline = now() + self.limits.seconds
        calls = Calls(
            self.toolbox,
            self.history,
            self.host,
            self.limits,
            self.approve,
            self.raise_failures,
            deadline,
            trace,
            self.known_ids,
        )
        try:
            for stage in (calls.read_ahead(lead or Lead()), self._loop(calls, verdicts)):
                async with aclosing(stage) as events:
                    async for event in events:
                        trace.note(event)
                        yield event
        except BaseException as error:
            # Timers may fire a moment early. Any other time-out is the host's own.
            if not (isinstance(error, TimeoutError) and now() >= calls.deadline - 0.05):
                trace.fail(error)
                raise
            await self.history.withdraw("Not run: the turn ran out of time.")
            trace.note(done := Done("time"))
            yield done
        finally:
            trace.end()
            if trace is not self.trace:
                export_trace(trace)

    async def _loop(self, calls: Calls, verdicts: Mapping[str, Verdict]) -> AsyncGenerator[Event]:
        history, limits = self.history, self.limits
        steps = retries = tokens = 0
        said = ""
        while not history.is_answered:
            had_faults = False
            async with aclosing(calls.answer({} if steps else verdicts)) as events:
                async for event in events:
                    had_faults |= isinstance(event, Feedback)
                    yield event
            if history.is_answered:
                break
            if history.waiting or tokens >= limits.tokens:
                yield Done("approval" if history.waiting else "tokens", said)
                return

            steps, retries = steps + 1, retries + had_faults
            is_last = steps >= limits.steps or retries > limits.retries
            async with aclosing(self._ask(calls, may_call=not is_last)) as events:
                async for event in events:
                    yield event
            reply = cast(Replied, event)
            said, tokens = reply.text, tokens + reply.usage.total
            if is_last and reply.calls:
                await history.withdraw("Not run: the turn ran out of steps.")
                yield Done("steps", said)
                return
            if reply.cut and not reply.calls:
                yield Done("length", said)
                return
        yield Done("answered", said)

    async def _ask(self, calls: Calls, *, may_call: bool) -> AsyncGenerator[Event]:
        """Stream one reply into the history. Of an unfinished one, the words shown are kept."""
        shown: list[str] = []
        stream = self.model.stream(self._prompt(may_call), self.host, calls.deadline, calls.trace)
        names = {FIND_TOOLS, *(tool.name for tool in self.toolbox)}
        try:
            async with aclosing(screened(stream, names)) as events:
                async for event in events:
                    if isinstance(event, Text):
                        shown.append(event.delta)
                    else:
                        shown.clear()
                    if not isinstance(event, Text | Retrying):
                        self._make_ids_unique(event)
                        await self.history.add(event.message)
                    yield event
        except (asyncio.CancelledError, GeneratorExit, TimeoutError):
            if shown:
                await self.history.add(AssistantMessage(role="assistant", text="".join(shown)))
            raise

    def _prompt(self, may_call: bool) -> Prompt:
        tools, note = offer.offered(self.toolbox, self.history)
        parts = (INSTRUCTIONS, note, self.instructions.strip())
        messages = window(
            self.history.messages,
            turns=self.limits.turns,
            limit=self.limits.history_bytes,
            older=self.limits.older_bytes,
        )
        return Prompt("\n".join(filter(None, parts)), messages, tools, may_call)

    def _make_ids_unique(self, reply: Replied) -> None:
        # Some servers send no ids, and some count from zero in every reply.
        taken = self.history.call_ids(self.limits.turns) if reply.calls else set()
        for call in reply.calls:
            if not call["id"] or call["id"] in taken:
                call["id"] = new_call_id()
            taken.add(call["id"])


def _within(limits: Limits, context: int | None, instructions: int) -> Limits:
    """Limits that keep a request inside a small context, which the server would cut silently."""
    if context is None:
        return limits
    # A quarter is left for the reply, and a token is taken to be three and a half bytes.
    room = max(context * 21 // 8 - instructions - len(INSTRUCTIONS) - 700, 2_000)
    return replace(
        limits,
        tool_bytes=min(limits.tool_bytes, room * 3 // 10),
        tool_growth=min(limits.tool_growth, max(1.5, room * 0.45 / limits.tool_bytes)),
        history_bytes=min(limits.history_bytes, room * 11 // 20),
        result_bytes=min(limits.result_bytes, room * 3 // 10),
    )
