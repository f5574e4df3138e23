"""The websocket: it admits a visitor, queues their frames, and answers each in turn."""

import asyncio
import contextlib
import logging
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.http import QueryDict
from django.utils import translation
from django.utils.translation import gettext as _

from agentcore import dumps
from agentcore.drf import Caller, IdentityChanged, MiddlewareRefused
from chat import conversations
from chat.budgets import rates
from chat.conf import config
from chat.conversations import Frame
from chat.core import broadcast, runtime, visitors
from chat.core.errors import Busy, Gone, Refusal
from chat.core.visitors import Visitor
from chat.turns import admission, dispatch, frames
from chat.turns.session import ChatSession
from chat.websocket import capacity, housekeeping, parsing

logger = logging.getLogger(__name__)

CLOSE_CODES = {"sign_in": 4401, "not_found": 4404, "rate": 4429}
FORBIDDEN = 4403
AUTH_SECONDS = 10
# A page that is left and a network that drops may be back in a moment. A plain close will not.
MAY_RETURN = (1001, 1005, 1006, 1011)
# What need not wait for a slow model.
MayPass = frames.Call | frames.Verdict | frames.Housekeeping | frames.Auth


@dataclass(eq=False)
class Job:
    work: frames.Incoming | parsing.BadFrame | None
    """None catches up with the conversation, and finishes what a crash has left."""
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    dropped: bool = False

    @property
    def owed_done(self) -> bool:
        if isinstance(self.work, parsing.BadFrame):
            return self.work.owed_done
        return self.work is not None and self.work.type in parsing.ANSWERED


PING = frames.Signal(type="ping")


class ChatConsumer(AsyncWebsocketConsumer):
    def __init__(self) -> None:
        super().__init__()
        self.session: ChatSession | None = None
        self.open = False
        self.jobs: deque[Job] = deque()
        self.worker: asyncio.Task[None] | None = None
        self.may_pass = False
        self.passing: asyncio.Task[None] | None = None
        self.auth_timer: asyncio.Task[None] | None = None
        self.places = contextlib.ExitStack()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        with self.places:
            await super().__call__(scope, receive, send)

    async def dispatch(self, message: dict[str, Any]) -> None:
        # A socket has its own news already, and Channels visits a thread for all that it hands on.
        if message["type"] != "chat.changed" or message["sender"] != self.channel_name:
            await super().dispatch(message)

    async def connect(self) -> None:
        self.caller = Caller.from_scope(self.scope)
        self.query = QueryDict(self.scope["query_string"].decode("latin-1"))
        origin = dict(self.scope["headers"]).get(b"origin")
        try:
            self.places.enter_context(capacity.place_for(self.caller.address))
        except Refusal:
            await self.close(CLOSE_CODES["rate"])
            return
        if not visitors.origin_is_trusted(self.caller, origin and origin.decode("latin-1")):
            await self.close(FORBIDDEN)
        elif self.query.get("auth") == "frame":
            await self.begin()
            self.auth_timer = asyncio.create_task(self.close_unless_signed_in())
        else:
            await self.admit()

    async def begin(self) -> None:
        if not self.open:
            await self.accept()
            self.open = True

    async def close_unless_signed_in(self) -> None:
        await asyncio.sleep(AUTH_SECONDS)
        await self.end(CLOSE_CODES["sign_in"])

    async def admit(self) -> None:
        resumed = self.query.get("conversation", "")
        try:
            visitor = await runtime.records.run(
                admission.identify, self.caller, starting=not resumed
            )
            translation.activate(visitor.language)
            self.places.enter_context(capacity.place_of(visitor, self.caller.address))
            await self.begin()
            await self.open_session(visitor, resumed)
        except MiddlewareRefused as error:
            logger.warning("A chat was refused. %s", error)
            await self.close(FORBIDDEN)
        except Refusal as refusal:
            await self.say(refusal.as_frame())
            self.open = False
            await self.close(CLOSE_CODES.get(refusal.code, FORBIDDEN))

    async def open_session(self, visitor: Visitor, resumed: str) -> None:
        conversation = await runtime.records.run(
            admission.enter, self.caller, visitor, resumed, self.query.get("staff") == "1"
        )
        self.session = ChatSession(
            self.caller, visitor, conversation, self.say, let_pass=self.let_pass
        )
        self.session.live_html = self.query.get("html") == "live"
        if self.channel_layer:
            self.session.channel = self.channel_name
            others = await runtime.records.run(conversations.awaited, visitor, conversation)
            for each in (conversation, *others):
                self.groups.append(await broadcast.join(each, self.channel_name))
        after = self.query.get("after", "")
        if await self.session.greet(int(after) if after.isdecimal() and len(after) < 19 else 0):
            self.enqueue(Job(None))

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self.open:
            return
        try:
            job = Job(parsing.parse(text_data))
        except parsing.BadFrame as fault:
            job = Job(fault)
        if self.session is None:
            await self.authenticate(job.work)
        elif isinstance(job.work, frames.Signal) and job.work.type == "cancel":
            for each in self.jobs:
                each.stop.set()
                each.dropped |= each.owed_done and each is not self.jobs[0]
            await runtime.records.run(self.session.stop_answer)
        elif len(self.jobs) > config().limits.queued_frames:
            await self.say(Busy(_("Too much at once. Please wait for the answer.")).as_frame())
            if job.owed_done:
                await self.say({"type": "done"})
        else:
            self.enqueue(job)

    async def authenticate(self, first: object) -> None:
        if self.auth_timer:
            self.auth_timer.cancel()
        if isinstance(first, frames.Auth):
            self.caller.use_token(first.token, config().token_scheme)
            await self.admit()
        else:
            await self.end(CLOSE_CODES["sign_in"], _("The first frame must carry your token."))

    async def chat_changed(self, event: dict[str, Any]) -> None:
        # The first job may have read the database already, so it does not count as a look.
        due = any(job.work is PING for job in list(self.jobs)[1:])
        if self.session and self.open and not due:
            self.enqueue(Job(PING))

    def enqueue(self, job: Job) -> None:
        """Jobs run in a task of their own, so that the socket still hears `cancel`."""
        self.jobs.append(job)
        if len(self.jobs) == 1:
            self.worker = asyncio.create_task(self.work())
        self.let_pass(self.may_pass)

    async def work(self) -> None:
        while self.jobs:
            job = self.jobs[0]
            await self.answer(job)
            while self.passing and not self.passing.done():
                await self.passing
            self.may_pass = False
            if job.owed_done:
                await self.say({"type": "done"})
            self.jobs.popleft()

    def let_pass(self, may_pass: bool) -> None:
        self.may_pass = may_pass
        if may_pass and (self.passing is None or self.passing.done()):
            self.passing = asyncio.create_task(self.work_ahead())

    async def work_ahead(self) -> None:
        """Answer the buttons that are queued behind a turn which only waits for the model."""
        while self.may_pass and (behind := self.may_go_ahead()):
            job, kind = behind[0]
            await self.answer(job)
            if job.owed_done:
                await self.say({"type": "done", "ahead": kind})
            self.jobs.remove(job)

    def may_go_ahead(self) -> list[tuple[Job, str]]:
        behind = list(self.jobs)[1:]
        return [(job, job.work.type) for job in behind if isinstance(job.work, MayPass)]

    async def answer(self, job: Job) -> None:
        try:
            if not job.dropped:
                await self.do(job)
        except IdentityChanged:
            message = _("You have signed in or out since this chat opened. Please connect again.")
            await self.expel({"type": "error", "code": "identity", "message": message}, "sign_in")
        except Gone as gone:
            await self.expel({**gone.as_frame(), "code": "gone"}, gone.code)
        except Refusal as refusal:
            # A frame that was stopped while it waited its turn is dropped, as a queued one is.
            if not (isinstance(refusal, Busy) and job.stop.is_set()):
                await self.say(refusal.as_frame())
        except Exception:
            logger.exception("A chat turn failed.")
            message = _("Something went wrong on our side. Please try again.")
            await self.say({"type": "error", "code": "server", "message": message})

    async def do(self, job: Job) -> None:
        assert self.session
        match job.work:
            case parsing.BadFrame():
                raise job.work
            case frames.Auth(token=token) if self.caller.has_token:
                self.session.visitor = await runtime.records.run(
                    admission.renew, self.caller, self.session.visitor, token
                )
            case frames.Auth():
                raise Refusal(_("This socket is already signed in."))
            case frames.Signal(type="ping"):
                if job.work is not PING:
                    await runtime.records.run(rates.count_action, self.session.visitor)
                await self.session.catch_up()
            case frame if isinstance(frame, frames.Housekeeping):
                await housekeeping.do(self.session, frame)
            case frame:
                await dispatch.take(self.session, frame, job.stop)

    async def expel(self, error: Frame, reason: str) -> None:
        await self.say(error)
        for each in list(self.jobs):
            each.dropped = True
            each.stop.set()
            if each.owed_done:
                await self.say({"type": "done"})
        await self.end(CLOSE_CODES[reason])

    async def say(self, frame: Frame) -> None:
        if self.open:
            try:
                await self.send(dumps(frame))
            except (OSError, RuntimeError):
                # The client has gone, and the server has not told us yet. The turn goes on.
                self.open = False

    async def end(self, code: int, message: str = "") -> None:
        if message:
            await self.say({"type": "error", "code": "sign_in", "message": message})
        if self.open:
            self.open = False
            await self.close(code)

    async def disconnect(self, code: int) -> None:
        """Stop the model unless the visitor may come back, and does. A write always finishes."""
        self.open = False
        if self.auth_timer:
            self.auth_timer.cancel()
        if not (self.session and self.worker and self.jobs):
            return
        if not (code in MAY_RETURN and await self.returns()):
            for job in self.jobs:
                job.stop.set()
        await self.worker

    async def returns(self) -> bool:
        assert self.session and self.worker
        grace = config().limits.reconnect_seconds
        await asyncio.wait([self.worker], timeout=grace)
        since = self.session.since
        return await runtime.records.run(
            conversations.reopened_since, self.session.conversation, since
        )
