"""The one type that every source makes and the loop calls."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from agentcore.arguments import Checker
from agentcore.errors import Fault, InvalidCall
from agentcore.http import Sender
from agentcore.jsontext import dumps
from agentcore.openapi.operation import Operation
from agentcore.paging import Page
from agentcore.redaction import HIDDEN, mask, mask_answer, names_a_secret
from agentcore.schemas import Schema
from agentcore.schemas.folding import for_model, for_reader

Arguments = dict[str, Any]

_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"?')


class Effect(StrEnum):
    """What a call does to the world. Only `CONFIRM` waits for a person."""

    READ = "read"
    REVERSIBLE = "reversible"
    CONFIRM = "confirm"


@dataclass(frozen=True, slots=True)
class Result:
    """What a call gave. An API's 4xx or a script's non-zero exit is a result that is not `ok`."""

    ok: bool
    data: Any = None
    """JSON: the decoded body, the text if it was not JSON, or None if it was empty."""
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Response headers, by lower-case name. The model never sees them."""
    page: Page | None = field(default=None, repr=False)
    """For a list that can be taken up at any row: how it goes on."""


Runner = Callable[[Arguments, Sender | None, Mapping[str, str]], Awaitable[Result]]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Tool:
    """Something a model can call. It holds no user's state, so one serves a whole process.

    Schemas and the validator are built on first use. `dataclasses.replace` makes a variant.
    """

    name: str
    description: str
    run: Runner
    """Does the work, given checked arguments. Use `call`."""
    load_schema: Callable[[], Schema]
    load_returns: Callable[[], Schema | None] = lambda: None
    title: str = ""
    """A few words for a button or heading."""
    group: str = ""
    effect: Effect = Effect.CONFIRM
    pinned: bool = False
    """Offered on every turn."""
    listed: bool = True
    """If not, it can be called and be a preview, but is never offered or found."""
    examples: tuple[str, ...] = ()
    """Phrases that help selection. The model never sees them."""
    preview: str | None = None
    """The name of a read that takes the same arguments and shows what this call would do."""
    card: str | None = None
    """The host's template for the result."""
    text: str | None = None
    """The argument that takes the user's own words when no model is answering."""
    omit: frozenset[str] = frozenset()
    """Names of result fields, at any depth, that are left out of the model's copy."""
    secret: frozenset[str] = frozenset()
    """Names of fields that are masked for everyone, besides those that look secret."""
    reveal: frozenset[str] = frozenset()
    """Names that look secret, and are not."""
    hints: Mapping[str, Any] = field(default_factory=dict)
    """All that `x-agent` says, for keys that the host defines."""
    operation: Operation | None = None
    """For a tool made from OpenAPI: its method, path and conditional headers."""

    def __repr__(self) -> str:
        return f"<Tool {self.name} ({self.effect})>"

    @cached_property
    def schema(self) -> Schema:
        """The whole JSON Schema that arguments are held to, with its `$defs`."""
        return self.load_schema()

    @cached_property
    def parameters(self) -> Schema:
        """The JSON Schema that a model gets: no references, and folded if it is large."""
        return for_model(self.schema)

    @cached_property
    def inputs(self) -> Schema:
        """The JSON Schema of the arguments for a person's form: no references, and not folded."""
        return for_reader(self.schema)

    @cached_property
    def returns(self) -> Schema | None:
        """The JSON Schema of a successful result, with no references, if the source has one."""
        schema = self.load_returns()
        return None if schema is None else for_reader(schema)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.schema, self.parameters)

    def check(self, arguments: object) -> Arguments:
        """Repair what has one reading, and validate. Takes a mapping, or a model's JSON text.

        Raises `InvalidCall` with every fault.
        """
        try:
            checked = self._checker.check(arguments)
        except InvalidCall as invalid:
            raise InvalidCall([self._unquoted(fault) for fault in invalid.faults]) from None
        for name, value in checked.items():
            # Sent back with the rest of a record, the mask would overwrite the secret.
            if dumps(HIDDEN) in dumps(value):
                problem = f"{HIDDEN} stands for a secret. Give the real value, or leave it out."
                raise InvalidCall([Fault(name, problem)])
        return checked

    def _unquoted(self, fault: Fault) -> Fault:
        if not self.is_secret(fault.path.rpartition(".")[2]):
            return fault
        return Fault(fault.path, _QUOTED.sub(HIDDEN, fault.message, count=1))

    def is_secret(self, name: str) -> bool:
        return name in self.secret or (names_a_secret(name) and name not in self.reveal)

    def hide_secrets(self, arguments: Arguments) -> Arguments:
        """The arguments as they may be kept, or shown to anyone but the API."""
        hidden: Arguments = mask(arguments, self.is_secret)
        return hidden

    def masked(self, result: Result, arguments: Arguments) -> Result:
        """Without its own secrets, or those of the call that it answers."""
        refused = result.status in (400, 422)
        data = mask_answer(result.data, self.is_secret, arguments, refused=refused)
        return replace(result, data=data)

    async def call(
        self,
        arguments: Mapping[str, Any] | None = None,
        *,
        send: Sender | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Result:
        """Check the arguments and run, with no approval: that is the agent's job.

        For an OpenAPI tool, `send` carries the request instead of the source's own sender, and
        `headers` (such as `Idempotency-Key`) are added to it. Other tools ignore both.
        """
        checked = self.check(arguments)
        return self.masked(await self.run(checked, send, headers or {}), checked)
