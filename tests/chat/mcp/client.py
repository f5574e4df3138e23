"""The official SDK's client for tests that are not async, and a person at the approval page."""

import contextlib
import json
import re

import httpx2
import mcp
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client


class Assistant:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def attempt(self, name, /, **arguments):
        return self.portal.call(self.client.call_tool, name, arguments)

    def call(self, name, /, **arguments):
        reply = self.attempt(name, **arguments)
        assert not reply.is_error, reply.content
        return json.loads(reply.content[0].text)

    def refusal(self, name, /, **arguments):
        reply = self.attempt(name, **arguments)
        assert reply.is_error, reply.content
        return reply.content[0].text

    def status(self, asked, **options):
        return self.call("approval_status", approval=asked["approval"], **options)


@contextlib.contextmanager
def connected(url, token=None, mode="auto", path="/mcp", auth=None):
    @contextlib.asynccontextmanager
    async def client():
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with httpx2.AsyncClient(
            headers=headers, auth=auth, trust_env=False, timeout=60
        ) as http:
            transport = streamable_http_client(f"{url}{path}", http_client=http)
            async with mcp.Client(transport, mode=mode) as opened:
                yield opened

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client()) as opened:
        yield Assistant(portal, opened)


class Browser(httpx2.Client):
    def form(self, url):
        page = self.get(url)
        return dict(re.findall(r'name="(csrfmiddlewaretoken|card)" value="([^"]+)"', page.text))

    def answer(self, url, verdict="approve", form=None):
        data = {**(form or self.form(url)), "verdict": verdict}
        return self.post(url, data=data, follow_redirects=True)
