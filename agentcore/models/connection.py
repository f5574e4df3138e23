"""One streamed request through a provider's SDK, with its errors as ours."""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any, cast

import httpx2

from agentcore.errors import ModelBusy, ModelError, ModelSilent, Unreachable
from agentcore.loop_local import LoopLocal
from agentcore.models.faults import classify
from agentcore.models.providers import ANTHROPIC, Provider
from agentcore.models.wire import DONE
from agentcore.openapi.sending import origin

_CONNECT_SECONDS = 10
# Not compressed, so that `_Body` sees what the SDK does.
_HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
_DONE_LINE = re.compile(rb"[\r\n]data: ?\[DONE\]")


class Connection:
    """The two SDKs come from one generator, and have the same names for all that is used here."""

    def __init__(
        self,
        provider: Provider,
        base_url: str,
        api_key: str | None,
        headers: Mapping[str, str],
        most_bytes: int,
    ) -> None:
        try:
            self._sdk = sdk = import_module(provider.sdk)
        except ModuleNotFoundError:
            raise ModelError(
                f"This model needs the extra shopclerk[{provider.sdk}]: install it from the "
                f'checkout with `pip install ".[{provider.sdk}]"`.'
            ) from None
        if provider is ANTHROPIC:
            base_url = base_url.rstrip("/").removesuffix("/v1")  # It is written both ways.
        self._provider, self._origin = provider, origin(base_url)
        self._secrets = [each for each in (api_key or "", *headers.values()) if len(each) > 8]

        async def bound(response: httpx2.Response) -> None:
            body = _Body(cast(httpx2.AsyncByteStream, response.stream), most_bytes)
            response.stream = response.extensions["body"] = body

        self._client = LoopLocal(
            # With no key of its own, the SDK would send the environment's to this address.
            lambda: getattr(sdk, provider.client)(
                base_url=base_url,
                api_key=api_key or "none",
                default_headers=headers,
                max_retries=0,
                timeout=sdk.Timeout(None, connect=_CONNECT_SECONDS),
                http_client=sdk.DefaultAsyncHttpxClient(event_hooks={"response": [bound]}),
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
                        f"{self._origin} does not stream as a model API. "
                        f"Check {self._provider.address}."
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
        except self._sdk.APIConnectionError as error:
            if not _is_unheard(error):
                raise ModelBusy("The connection to the model was cut.") from None
            raise Unreachable(
                f"Nothing answers at {self._origin}. Check {self._provider.address}."
            ) from None
        except self._sdk.APIError as error:
            raise self._classified(error) from None
        except ValueError:
            raise ModelBusy("The model's reply was not JSON.") from None

    async def _open(self, path: str, content: bytes) -> Any:
        # Plain JSON both ways: the SDK's typed `create` costs half as much CPU again.
        post = partial(
            (await self._client.get()).post,
            path,
            content=content,
            options={"headers": _HEADERS},
            cast_to=object,
            stream=True,
            stream_cls=self._sdk.AsyncStream[object],
        )
        try:
            return await post()
        except self._sdk.APIConnectionError as error:
            if _is_unheard(error):
                raise
            # llama.cpp closes a connection after a stream, having said that it would keep it.
            return await post()

    def _classified(self, error: Any) -> ModelError:
        response = getattr(error, "response", None)
        status = response.status_code if response and not response.is_success else None
        fault = classify(status, error.body or error.message, self._provider)
        for secret in self._secrets:
            fault.args = (str(fault).replace(secret, "[key]"),)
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


def _is_unheard(error: Exception) -> bool:
    return isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
