"""One streamed request through the `openai` SDK, with its errors as ours."""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from functools import partial
from typing import Any, cast

import httpx2
import openai

from agentcore.errors import ModelBusy, ModelError, ModelSilent, Unreachable
from agentcore.loop_local import LoopLocal
from agentcore.models.faults import classify
from agentcore.models.wire import DONE
from agentcore.openapi.sending import origin

_CONNECT_SECONDS = 10
# Not compressed, so that `_Body` sees what the SDK does.
_HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
_DONE_LINE = re.compile(rb"[\r\n]data: ?\[DONE\]")


class Connection:
    def __init__(self, base_url: str, api_key: str | None, most_bytes: int) -> None:
        self._origin, self._key = origin(base_url), api_key

        async def bound(response: httpx2.Response) -> None:
            body = _Body(cast(httpx2.AsyncByteStream, response.stream), most_bytes)
            response.stream = response.extensions["body"] = body

        self._client = LoopLocal(
            # With no key of its own, the SDK would send the environment's to this address.
            lambda: openai.AsyncOpenAI(
                base_url=base_url,
                api_key=api_key or "none",
                max_retries=0,
                timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
                http_client=openai.DefaultAsyncHttpxClient(event_hooks={"response": [bound]}),
            ),
            lambda client: client.close(),
        )

    async def stream(
        self, path: str, content: bytes, due: Callable[[], float]
    ) -> AsyncGenerator[Any]:
        """The decoded chunks. Raises `ModelSilent` if the next is not there when it is `due`."""
        try:
            async with asyncio.timeout_at(due()):
                stream = await self._open(path, content)
            async with stream:
                if (
                    "html" in (kind := stream.response.headers.get("content-type", ""))
                    or "/json" in kind
                ):
                    raise Unreachable(
                        f"{self._origin} does not stream as a model API. Check OPENAI_BASE_URL."
                    )
                while True:
                    async with asyncio.timeout_at(due()):
                        chunk = await anext(stream, self)
                    if chunk is self:
                        break
                    yield chunk
            if stream.response.extensions["body"].is_done:
                yield DONE
        except TimeoutError:
            raise ModelSilent("The model did not answer in time.") from None
        except openai.APIConnectionError as error:
            if not _is_unheard(error):
                raise ModelBusy("The connection to the model was cut.") from None
            raise Unreachable(
                f"Nothing answers at {self._origin}. Check OPENAI_BASE_URL."
            ) from None
        except openai.APIError as error:
            raise self._classified(error) from None
        except ValueError:
            raise ModelBusy("The model's reply was not JSON.") from None

    async def _open(self, path: str, content: bytes) -> openai.AsyncStream[object]:
        # Plain JSON both ways: the SDK's typed `create` costs half as much CPU again.
        post = partial(
            (await self._client.get()).post,
            path,
            content=content,
            options={"headers": _HEADERS},
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        try:
            stream = await post()
        except openai.APIConnectionError as error:
            if _is_unheard(error):
                raise
            # llama.cpp closes a connection after a stream, having said that it would keep it.
            stream = await post()
        return cast("openai.AsyncStream[object]", stream)

    def _classified(self, error: openai.APIError) -> ModelError:
        response = getattr(error, "response", None)
        fault = classify(response.status_code if response else None, error.body or error.message)
        if self._key and len(self._key) > 8:
            fault.args = (str(fault).replace(self._key, "[key]"),)
        if isinstance(fault, ModelBusy) and response:
            wait = response.headers.get("retry-after", "")
            fault.retry_after = float(wait) if wait.replace(".", "", 1).isdecimal() else None
        return fault


class _Body(httpx2.AsyncByteStream):
    """Bounds a body, which the SDK would hold without end, and sees the `[DONE]` that it drops."""

    def __init__(self, body: httpx2.AsyncByteStream, most_bytes: int) -> None:
        self._body, self._room = body, most_bytes
        self.is_done = False

    async def __aiter__(self) -> AsyncIterator[bytes]:
        seen = b"\n"
        async for part in self._body:
            self._room -= len(part)
            if self._room < 0:
                raise ModelError("The provider's response had no end.")
            seen = seen[-16:] + part
            self.is_done = self.is_done or bool(_DONE_LINE.search(seen))
            yield part

    async def aclose(self) -> None:
        await self._body.aclose()


def _is_unheard(error: openai.APIConnectionError) -> bool:
    return isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
